#include "store/agents/hook_state.h"

#include "store/layout.h"

#define TICKETS_FOLDER "approvals"
#define CWDS_FOLDER "cwd"

static int open_and_expire(const struct world *world, const char *name)
{
    int folder = agent_folder_open(world, name);

    if (folder >= 0)
        agent_folder_expire(folder, ONE_DAY);
    return folder;
}

int ticket_issue(const struct world *world, json_t *ticket, char token[RANDOM_TOKEN_SIZE])
{
    auto_close int folder = open_and_expire(world, TICKETS_FOLDER);
    int r;

    if (folder < 0)
        return folder;
    r = random_token(token);
    if (r < 0)
        return r;
    return agent_record_save(folder, token, ticket);
}

int ticket_redeem(const struct world *world, const char *token, json_t **ret)
{
    auto_close int folder = open_and_expire(world, TICKETS_FOLDER);
    auto_json *ticket = NULL;
    int r;

    if (folder < 0)
        return folder;
    if (!*token || token[strspn(token, "0123456789abcdef")])
        return -ENOENT;
    r = agent_record_load(folder, token, &ticket);
    if (r < 0)
        return r;
    r = or_errno(unlinkat(folder, token, 0));
    if (r == 0)
        *ret = json_incref(ticket);
    return r;
}

int cwd_file_name(const struct world *world, char **ret)
{
    auto_free char *folder_path = state_file_path(world, AGENTS_FOLDER "/" CWDS_FOLDER);
    auto_close int folder = open_and_expire(world, CWDS_FOLDER);
    char token[RANDOM_TOKEN_SIZE], *path = NULL;
    int r;

    if (folder < 0)
        return folder;
    r = random_token(token);
    if (r < 0)
        return r;
    if (folder_path)
        path = format_text("%s/%.12s", folder_path, token);
    if (!path)
        return -ENOMEM;
    *ret = path;
    return 0;
}
