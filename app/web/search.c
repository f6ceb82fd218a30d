#include "app/web/search.h"

#include "store/log/records.h"
#include "store/runs/run_changes.h"

/* What JSON or a shell line may spell in another way, or between two words. */
#define RESPELLED " '\"\\\t"

static bool member_mentions(const json_t *record, const char *name, const char *text)
{
    auto_free char *value = json_to_bytes(json_object_get(record, name));

    return value && strcasestr(value, text);
}

/* The words count as they were given, and as the page shows them. */
static bool record_mentions(const json_t *record, const char *text)
{
    auto_buf plain = { 0 }, quoted = { 0 };
    auto_strv words = { 0 };

    json_to_words(json_object_get(record, "argv"), &words);
    for (size_t i = 0; i < words.count; i++)
        buf_printf(&plain, "%s ", words.items[i]);
    record_command_line(&quoted, record);
    return strcasestr(buf_text(&plain), text) || strcasestr(buf_text(&quoted), text) ||
           member_mentions(record, "path", text) || member_mentions(record, "to", text) ||
           member_mentions(record, "host", text);
}

/* The longest part of the text that a matching line of the log has as it stands. Newly allocated, or NULL. */
static char *plain_part(const char *text)
{
    const char *best = text;
    size_t longest = 0;

    while (*text) {
        size_t length = strcspn(text, RESPELLED);

        if (length > longest) {
            best = text;
            longest = length;
        }
        text += length + strspn(text + length, RESPELLED);
    }
    return strndup(best, longest);
}

static bool log_mentions(const struct world *world, const char *id, const char *text)
{
    auto_close int folder = store_open_run(world, id);
    auto_log_reader reader = { .fd = -1 };
    auto_free char *part = plain_part(text);
    auto_buf line = { 0 };
    struct error unused;

    if (!part || log_reader_open(&reader, folder, id, &unused) < 0)
        return false;
    while (log_reader_next(&reader) > 0) {
        auto_json *record = NULL;

        buf_cut(&line, 0);
        buf_add(&line, reader.line, reader.length);
        if (!strcasestr(buf_text(&line), part))
            continue;
        record = log_reader_record(&reader);
        if (record_mentions(record, text))
            return true;
    }
    return false;
}

static int path_mentions(void *text, const char *path, bool is_moved)
{
    (void)is_moved;
    return strcasestr(path, text) != NULL;
}

bool run_mentions(const struct world *world, const struct run_facts *facts, const char *text)
{
    struct run_changes changes = { .take_path = path_mentions, .context = (char *)text };

    if (strstr(facts->id, text) || strcasestr(run_text(facts, RUN_TASK), text) || log_mentions(world, facts->id, text))
        return true;
    return (facts->flags & RUN_HAS_CHANGES) && run_changes_read(world, facts->id, &changes) > 0;
}
