#include "store/agents/hook_state.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>

#include "base/io.h"
#include "base/os/sha256.h"
#include "base/path.h"
#include "store/layout.h"

#define VERSION 1
#define MAX_RECORD (8 << 20)
#define DAY ((time_t)86400)

struct record_folder {
    const char *name;
    time_t lifetime;
};

static const struct record_folder pins = { AGENTS_FOLDER "/projects", 30 * DAY },
                                  tickets = { AGENTS_FOLDER "/approvals", DAY }, cwds = { AGENTS_FOLDER "/cwd", DAY };

static int open_records(const struct world *world, const struct record_folder *kind)
{
    return state_open_folder(world, kind->name, true);
}

/* Opens a folder of records, less those that have expired. */
static int open_and_expire(const struct world *world, const struct record_folder *kind)
{
    int folder = open_records(world, kind);
    auto_strv names = { 0 };
    struct stat st;

    if (folder >= 0)
        list_folder_at(folder, ".", &names);
    for (size_t i = 0; i < names.count; i++)
        if (fstatat(folder, names.items[i], &st, AT_SYMLINK_NOFOLLOW) == 0 && time(NULL) - st.st_mtime > kind->lifetime)
            unlinkat(folder, names.items[i], 0);
    return folder;
}

static int save_record(const struct world *world, const struct record_folder *kind, const char *name, json_t *record)
{
    auto_close int folder = open_and_expire(world, kind);
    auto_buf text = { 0 };
    int r;

    if (json_object_set_new(record, "version", json_integer(VERSION)) < 0)
        r = -ENOMEM;
    else
        r = json_add_line(&text, record);
    if (folder < 0)
        return folder;
    if (r < 0)
        return r;
    return replace_file_at(folder, name, text.data, text.length, 0600);
}

static int load_record(int folder, const char *name, json_t **ret)
{
    auto_json *record = NULL;
    auto_buf text = { 0 };
    int r;

    if (folder < 0)
        return folder;
    r = read_file_at(folder, name, MAX_RECORD, &text);
    if (r < 0)
        return r;
    record = json_loadb(buf_text(&text), text.length, 0, NULL);
    if (json_integer_value(json_object_get(record, "version")) != VERSION)
        return -EBADMSG;
    *ret = json_incref(record);
    return 0;
}

static int make_token(char token[TOKEN_SIZE])
{
    unsigned char bytes[TOKEN_SIZE / 2];

    if (getentropy(bytes, sizeof(bytes)) < 0)
        return last_error();
    for (size_t i = 0; i < sizeof(bytes); i++)
        snprintf(token + 2 * i, 3, "%02x", bytes[i]);
    return 0;
}

int pinned_projects_load(const struct world *world, const char *session, struct strv *projects)
{
    auto_close int folder = open_records(world, &pins);
    auto_json *record = NULL;
    char name[HASH_SIZE];
    int r;

    sha256_hex("", session, strlen(session), name);
    r = load_record(folder, name, &record);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    utimensat(folder, name, NULL, 0);
    r = json_to_words(json_object_get(record, "projects"), projects);
    if (r < 0)
        return r;
    return 1;
}

int pinned_projects_save(const struct world *world, const char *session, const struct strv *projects)
{
    auto_json *record = json_pack("{so}", "projects", json_strv(projects));
    char name[HASH_SIZE];

    sha256_hex("", session, strlen(session), name);
    return save_record(world, &pins, name, record);
}

int ticket_issue(const struct world *world, json_t *ticket, char token[TOKEN_SIZE])
{
    int r = make_token(token);

    if (r < 0)
        return r;
    return save_record(world, &tickets, token, ticket);
}

int ticket_redeem(const struct world *world, const char *token, json_t **ret)
{
    auto_close int folder = open_and_expire(world, &tickets);
    auto_json *ticket = NULL;
    int r;

    if (!*token || token[strspn(token, "0123456789abcdef")])
        return -ENOENT;
    r = load_record(folder, token, &ticket);
    if (r < 0)
        return r;
    r = or_errno(unlinkat(folder, token, 0));
    if (r == 0)
        *ret = json_incref(ticket);
    return r;
}

int cwd_file_name(const struct world *world, char **ret)
{
    auto_free char *path = state_file_path(world, cwds.name);
    auto_close int folder = open_and_expire(world, &cwds);
    char token[TOKEN_SIZE];
    int r;

    if (folder < 0)
        return folder;
    r = make_token(token);
    if (r < 0)
        return r;
    if (path)
        *ret = format_text("%s/%.12s", path, token);
    else
        *ret = NULL;
    if (!*ret)
        return -ENOMEM;
    return 0;
}
