#include "app/mcp/advice.h"

#include "app/options/options.h"
#include "base/escape.h"
#include "base/text.h"

#define NOTICE "stile: "
#define SET_HERE "stile config set --here "
#define WITH_OPTION "run again with --"

static const struct {
    const char *said, *meant;
    bool needs_forms;
} phrases[] = {
    { WITH_OPTION "outside", "call run again with outside=true" },
    { "add it to risk.run in the settings, or " WITH_OPTION "risky run", "or add it to risk.run in the settings" },
    { WITH_OPTION "git; for good: ", "the user can run: " },
    { "run again without ", "the user can do without " },
    { "or with --on-deny ask", "or put ask under \"onDeny\" in stile's settings" },
    { "use --no-undo", "put false under \"undo\" in stile's settings" },
    { ": stile undo ", ": call undo with run=" },
    { "; --force ", "; the user's own `stile undo --force` " },
    { "or undo what it has done so far with --force", "or have the user force an undo of what it has done so far" },
    { " s (--timeout)", " s (timeout)" },
    { "; see stile log list", "; call log with list=true" },
    { "or use --stat", "or call diff with stat=true" },
    { "say where it is now with --project DIR", "the user can say where it is now, with stile undo --project DIR" },
    { "answer in `stile watch`", "answer the question", .needs_forms = true },
    { "at a terminal or in `stile watch`", "by answering the question", .needs_forms = true },
};

static bool starts_with(const char *text, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

/* Each of these three returns how much of `text` it has reworded. */
static size_t reword_phrase(struct buf *out, const char *text, size_t length, struct advice_context context)
{
    for (size_t i = 0; i < COUNT(phrases); i++)
        if ((context.has_forms || !phrases[i].needs_forms) && starts_with(text, length, phrases[i].said)) {
            buf_add_text(out, phrases[i].meant);
            return strlen(phrases[i].said);
        }
    return 0;
}

/* The server reads the settings for each call, so a setting works at once, where an option would take a restart. */
static size_t reword_option(struct buf *out, const char *text, size_t length)
{
    const char *name = text + strlen(WITH_OPTION), *end = text + length;

    for (const struct option_row *row = option_rows; row->name; row++) {
        size_t name_length = strlen(row->name), rest = (size_t)(end - name);

        if (!row->key || !starts_with(name, rest, row->name) || (rest > name_length && name[name_length] != ' '))
            continue;
        buf_add_text(out, "the user can put");
        if (row->value)
            buf_add(out, name + name_length, rest - name_length);
        else
            buf_add_text(out, " true");
        buf_printf(out, " under \"%s\" in stile's settings", row->key);
        if (!row->value)
            buf_add(out, name + name_length, rest - name_length);
        return length;
    }
    return 0;
}

/* The user's terminal may be anywhere. */
static size_t name_project(struct buf *out, const char *text, size_t length, const char *project)
{
    auto_buf quoted = { 0 };

    if (!project || !starts_with(text, length, SET_HERE) || starts_with(text, length, SET_HERE "--project "))
        return 0;
    buf_add_text(out, SET_HERE "--project ");
    quote_for_shell(&quoted, project);
    escape_for_terminal(out, buf_text(&quoted), quoted.length);
    buf_add_char(out, ' ');
    return strlen(SET_HERE);
}

void advice_reword(struct buf *out, const char *advice, size_t length, struct advice_context context)
{
    for (size_t at = 0; at < length;) {
        size_t taken = reword_phrase(out, advice + at, length - at, context);

        if (!taken && starts_with(advice + at, length - at, WITH_OPTION))
            taken = reword_option(out, advice + at, length - at);
        if (!taken)
            taken = name_project(out, advice + at, length - at, context.project);
        if (!taken)
            buf_add_char(out, advice[at++]);
        at += taken;
    }
}

void advice_reword_notices(struct buf *out, const char *text, size_t length, struct advice_context context)
{
    for (const char *line = text, *end = text + length; line < end;) {
        const char *line_end = memchr(line, '\n', (size_t)(end - line));
        size_t line_length = (size_t)(text_or(line_end, end) - line);

        if (starts_with(line, line_length, NOTICE))
            advice_reword(out, line, line_length, context);
        else
            buf_add(out, line, line_length);
        if (!line_end)
            return;
        buf_add_char(out, '\n');
        line = line_end + 1;
    }
}
