#include "store/agents/hook_state.h"

static int open_and_expire(const struct world *world, enum agent_folder which)
{
    int folder = agent_folder_open(world, which);

    if (folder >= 0)
        agent_folder_expire(folder, which);
    return folder;
}

static bool is_token(const char *text)
{
    return *text && !text[strspn(text, "0123456789abcdef")];
}

int ticket_issue(const struct world *world, json_t *ticket, char token[RANDOM_TOKEN_SIZE])
{
    auto_close int folder = open_and_expire(world, AGENT_FOLDER_APPROVALS);
    int r;

    if (folder < 0)
        return folder;
    r = random_token(token);
    if (r < 0)
        return r;
    return agent_record_save(folder, token, ticket);
}

int ticket_read(const struct world *world, const char *token, json_t **ret)
{
    auto_close int folder = -1;

    if (!is_token(token))
        return -ENOENT;
    folder = open_and_expire(world, AGENT_FOLDER_APPROVALS);
    if (folder < 0)
        return folder;
    return agent_record_load(folder, token, ret);
}

int ticket_discard(const struct world *world, const char *token)
{
    auto_close int folder = -1;

    if (!is_token(token))
        return -ENOENT;
    folder = agent_folder_open(world, AGENT_FOLDER_APPROVALS);
    if (folder < 0)
        return folder;
    return or_errno(unlinkat(folder, token, 0));
}

int ticket_redeem(const struct world *world, const char *token, json_t **ret)
{
    auto_json *ticket = NULL;
    int r = ticket_read(world, token, &ticket);

    if (r < 0)
        return r;
    r = ticket_discard(world, token);
    if (r < 0)
        return r;
    *ret = json_incref(ticket);
    return 0;
}

int cwd_file_name(const struct world *world, char **ret)
{
    auto_free char *folder_path = agent_folder_path(world, AGENT_FOLDER_CWDS);
    auto_close int folder = open_and_expire(world, AGENT_FOLDER_CWDS);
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
