#include "app/mcp/result.h"

#include "base/text.h"

#define MAX_LISTED 20
#define MAX_LIST_BYTES 8192

static const char refusal_note[] =
    "Options and settings of stile are the user's to change; do not work around a refusal, or ask again after a no. If "
    "the step is needed and the user has not been asked, tell them, or call run with outside=true.";

static json_t *compose(const struct buf *text, bool failed, json_t *structured)
{
    return json_pack("{s[{ss ss%}] sb so*}", "content", "type", "text", "text", text->failed ? NULL : buf_text(text),
                     text->length, "isError", failed, "structuredContent", structured);
}

static void end_line(struct buf *text)
{
    if (text->length && text->data[text->length - 1] != '\n')
        buf_add_char(text, '\n');
}

json_t *result_refusal(const char *why)
{
    auto_free char *text = format_text("stile: %s", why);

    return json_pack("{s[{ss so}] sb}", "content", "type", "text", "text", json_bytes(text), "isError", true);
}

json_t *result_printed(const struct capture streams[2], int status)
{
    auto_buf text = { 0 };

    capture_text(&streams[0], &text);
    end_line(&text);
    capture_text(&streams[1], &text);
    return compose(&text, status != 0, NULL);
}

static void add_stream(json_t *facts, struct buf *text, const char *name, const struct capture *stream)
{
    auto_buf kept = { 0 };
    uint64_t omitted = capture_text(stream, &kept);
    char key[32];

    snprintf(key, sizeof(key), "%sOmitted", name);
    json_object_set_new(facts, name, json_stringn(buf_text(&kept), kept.length));
    json_object_set_new(facts, key, json_integer((json_int_t)omitted));
    if (kept.length) {
        buf_printf(text, "[%s]\n", name);
        buf_add(text, kept.data, kept.length);
        end_line(text);
    }
    text->failed |= kept.failed;
}

/* Cuts one of the report's lists short, and counts what goes. Returns whether it had anything. */
static bool shorten(json_t *facts, const char *name, const char *count_name)
{
    json_t *list = json_object_get(facts, name);
    size_t count = json_array_size(list), kept = 0, bytes = 0;
    json_int_t omitted = json_integer_value(json_object_get(facts, count_name));

    while (kept < count && kept < MAX_LISTED &&
           (bytes += json_dumpb(json_array_get(list, kept), NULL, 0, JSON_COMPACT)) <= MAX_LIST_BYTES)
        kept++;
    for (size_t i = count; i-- > kept;) {
        const json_t *calls = json_object_get(json_array_get(list, i), "count");

        omitted += calls ? json_integer_value(calls) : 1;
        json_array_remove(list, i);
    }
    json_object_set_new(facts, count_name, json_integer(omitted));
    return count;
}

json_t *result_of_run(const struct capture streams[2], int status, const char *report_path)
{
    json_t *facts = json_load_file(report_path, 0, NULL);
    auto_buf text = { 0 };
    bool refused;

    if (!facts)
        facts = json_pack("{si ss ss}", "status", status, "outcome", "error", "error", "stile left no report");
    refused = shorten(facts, "denials", "denialsOmitted");
    refused |= shorten(facts, "skipped", "skippedOmitted");
    buf_printf(&text, "status %d (%s)", status, json_text(facts, "outcome"));
    if (*json_text(facts, "run"))
        buf_printf(&text, ", run %s", json_text(facts, "run"));
    buf_add_text(&text, text_equal(json_text(facts, "where"), "outside") ? ", outside the sandbox\n" : "\n");
    add_stream(facts, &text, "stdout", &streams[0]);
    add_stream(facts, &text, "stderr", &streams[1]);
    if (refused) {
        json_object_set_new(facts, "note", json_string(refusal_note));
        buf_printf(&text, "[note]\n%s\n", refusal_note);
    }
    return compose(&text, status != 0 || text_equal(json_text(facts, "outcome"), "error"), facts);
}
