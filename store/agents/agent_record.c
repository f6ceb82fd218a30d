#include "store/agents/agent_record.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/os/file_tree.h"
#include "store/layout.h"

#define VERSION 1
#define MAX_RECORD (8 << 20)

/* Lifetimes are in seconds since the last change. */
static const struct {
    const char *name;
    time_t file_lifetime, folder_lifetime;
} folders[] = {
    [AGENT_FOLDER_APPROVALS] = { .name = AGENTS_FOLDER "/approvals", .file_lifetime = DAY_SECONDS },
    [AGENT_FOLDER_CONVERSATIONS] = { .name = AGENTS_FOLDER "/conversations", .folder_lifetime = 30 * DAY_SECONDS },
    [AGENT_FOLDER_CWDS] = { .name = AGENTS_FOLDER "/cwd", .file_lifetime = DAY_SECONDS },
    /* A permission prompt may stay open over a weekend. A file marks an edit that has just been stored. */
    [AGENT_FOLDER_EDITS] = { .name = AGENTS_FOLDER "/edits", .file_lifetime = 60, .folder_lifetime = 4 * DAY_SECONDS },
    [AGENT_FOLDER_GIT] = { .name = AGENTS_FOLDER "/git", .file_lifetime = 30 * DAY_SECONDS },
    [AGENT_FOLDER_HOSTS] = { .name = AGENTS_FOLDER "/hosts", .file_lifetime = 30 * DAY_SECONDS },
};

int agent_folder_open(const struct world *world, enum agent_folder which)
{
    return state_open_folder(world, folders[which].name, true);
}

char *agent_folder_path(const struct world *world, enum agent_folder which)
{
    return state_file_path(world, folders[which].name);
}

void agent_folder_expire(int folder, enum agent_folder which)
{
    auto_strv names = { 0 };

    list_folder_at(folder, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        struct stat st;
        time_t lifetime;

        if (fstatat(folder, names.items[i], &st, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        lifetime = S_ISDIR(st.st_mode) ? folders[which].folder_lifetime : folders[which].file_lifetime;
        if (time(NULL) - st.st_mtime > lifetime)
            remove_tree(folder, names.items[i]);
    }
}

void agent_folders_expire(const struct world *world)
{
    for (enum agent_folder which = 0; which < COUNT(folders); which++) {
        auto_close int folder = state_open_folder(world, folders[which].name, false);

        if (folder >= 0)
            agent_folder_expire(folder, which);
    }
}

int agent_record_save(int folder, const char *name, json_t *record)
{
    auto_buf text = { 0 };
    int r;

    if (json_object_set_new(record, "version", json_integer(VERSION)) < 0)
        return -ENOMEM;
    r = json_add_line(&text, record);
    if (r < 0)
        return r;
    return replace_file_at(folder, name, text.data, text.length, 0600);
}

int agent_record_load(int folder, const char *name, json_t **ret)
{
    auto_json *record = NULL;
    auto_buf text = { 0 };
    int r = read_file_at(folder, name, MAX_RECORD, &text);

    if (r < 0)
        return r;
    record = json_loadb(buf_text(&text), text.length, 0, NULL);
    if (json_integer_value(json_object_get(record, "version")) != VERSION)
        return -EBADMSG;
    *ret = json_incref(record);
    return 0;
}
