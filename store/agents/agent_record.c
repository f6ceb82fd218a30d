#include "store/agents/agent_record.h"

#include <sys/stat.h>

#include "base/io.h"
#include "base/os/file_tree.h"
#include "store/layout.h"

#define VERSION 1
#define MAX_RECORD (8 << 20)

int agent_folder_open(const struct world *world, const char *name)
{
    auto_free char *path = format_text(AGENTS_FOLDER "/%s", name);

    if (!path)
        return -ENOMEM;
    return state_open_folder(world, path, true);
}

void agent_folder_expire(int folder, time_t lifetime)
{
    auto_strv names = { 0 };
    struct stat st;

    list_folder_at(folder, ".", &names);
    for (size_t i = 0; i < names.count; i++)
        if (fstatat(folder, names.items[i], &st, AT_SYMLINK_NOFOLLOW) == 0 && time(NULL) - st.st_mtime > lifetime)
            remove_tree(folder, names.items[i]);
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
