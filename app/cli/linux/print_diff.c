#include "app/cli/linux/print_diff.h"

#include "base/escape.h"
#include "base/os/unified_diff.h"

/* Tabs stay as they are. */
static void print_escaped(const char *line, size_t length, void *context)
{
    const char *end = line + length, *tab;
    auto_buf text = { 0 };

    (void)context;
    while ((tab = memchr(line, '\t', (size_t)(end - line)))) {
        escape_for_terminal(&text, line, (size_t)(tab - line));
        buf_add_char(&text, '\t');
        line = tab + 1;
    }
    escape_for_terminal(&text, line, (size_t)(end - line));
    puts(buf_text(&text));
}

static void collect(const char *line, size_t length, void *out)
{
    /* A binary file's diff has no NUL, and one further on must not cut the text short. */
    for (const char *nul; (nul = memchr(line, '\0', length)); length -= (size_t)(nul + 1 - line), line = nul + 1)
        buf_printf(out, "%s\\x00", line);
    buf_add(out, line, length);
    buf_add_char(out, '\n');
}

static int compare(const char *program, struct diff_side old, struct diff_side new, diff_line_handler *each_line,
                   void *context)
{
    auto_free char *old_label = format_text("a/%s", old.label), *new_label = format_text("b/%s", new.label);

    if (!old_label || !new_label)
        return -ENOMEM;
    old.label = old_label;
    new.label = new_label;
    return unified_diff(program, old, new, each_line, context);
}

int print_diff(const char *program, int old, const char *old_name, int new, const char *new_name)
{
    return compare(program, (struct diff_side){ old, old_name }, (struct diff_side){ new, new_name }, print_escaped,
                   NULL);
}

int collect_diff(const char *program, int old, const char *old_name, int new, const char *new_name, struct buf *out)
{
    int r = compare(program, (struct diff_side){ old, old_name }, (struct diff_side){ new, new_name }, collect, out);

    if (r < 0)
        return r;
    return buf_status(out);
}
