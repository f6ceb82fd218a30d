#include "app/hook/added_folders.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"

#define TRANSCRIPT_KEY "additionalWorkingDirectories"

/* A relative path starts at `start`, which may be NULL. */
static int add_paths(struct strv *folders, const json_t *list, const char *start, const char *home)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *path = text_or(json_string_value(json_array_get(list, i)), ""), *base = start;

        if (after_prefix(path, "~/")) {
            path += 2;
            base = home;
        }
        if (*path && (base || *path == '/') && strv_adopt(folders, path_join(text_or(base, "/"), path)) < 0)
            return -ENOMEM;
    }
    return 0;
}

/* What a command printed stands in strings there, and cannot pass for an entry. */
static void read_entry(const char *line, size_t length, json_t *reading)
{
    auto_json *entry = NULL;
    json_t *list;

    if (!memmem(line, length, TRANSCRIPT_KEY, strlen(TRANSCRIPT_KEY)))
        return;
    entry = json_loadb(line, length, 0, NULL);
    list = json_at(entry, "attachment.snapshot." TRANSCRIPT_KEY);
    if (list && text_equal(json_text(entry, "type"), "attachment") &&
        text_equal(json_text(json_object_get(entry, "attachment"), "type"), "environment"))
        json_object_set(reading, "folders", list);
}

/* Claude Code notes the folders in its transcript whenever they change, by an option, a setting or /add-dir. */
static void read_transcript(const char *path, json_t *reading)
{
    json_int_t offset = json_integer_value(json_object_get(reading, "offset"));
    auto_fclose FILE *file = NULL;
    auto_free char *line = NULL;
    size_t size = 0;
    struct stat st;

    if (stat(path, &st) == 0 && S_ISREG(st.st_mode))
        file = fopen(path, "re");
    if (!file)
        return;
    if (!text_equal(json_text(reading, "path"), path) || offset > st.st_size || fseeko(file, offset, SEEK_SET) < 0)
        offset = 0;
    for (ssize_t length; (length = getline(&line, &size, file)) > 0 && line[length - 1] == '\n'; offset += length)
        read_entry(line, (size_t)length, reading);
    json_object_update_new(reading, json_pack("{ss sI}", "path", path, "offset", offset));
}

int list_added_folders(struct conversation *conversation, const struct tool_call *call, const struct world *world,
                       struct strv *folders)
{
    const struct agent_settings *settings = &conversation->settings;
    const char *start = conversation->starts.count ? conversation->starts.items[0] : NULL;
    const struct agent *agent = call->agent;
    json_t *record = conversation->record;
    int r = 0;

    for (size_t i = 0; r == 0 && agent->added_folders_key && i < settings->count; i++)
        if (settings->files[i].owner != OWNER_PROJECT)
            r = add_paths(folders, json_at(settings->files[i].root, agent->added_folders_key), start, world->home);
    if (r < 0 || !agent->is_claude)
        return r;
    if (!json_object_get(record, "transcript"))
        json_object_set_new(record, "transcript", json_object());
    read_transcript(json_text(call->event, "transcript_path"), json_object_get(record, "transcript"));
    return add_paths(folders, json_at(record, "transcript.folders"), NULL, world->home);
}
