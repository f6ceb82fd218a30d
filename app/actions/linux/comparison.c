#include "app/actions/linux/comparison.h"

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

static void collect(const char *line, size_t length, void *context)
{
    struct comparison *comparison = context;
    struct buf *out = &comparison->text;

    comparison->is_cut |= comparison->limit && out->length + length > comparison->limit;
    if (comparison->is_cut)
        return;
    /* A binary file's diff has no NUL, and one further on must not cut the text short. */
    for (const char *nul; (nul = memchr(line, '\0', length)); length -= (size_t)(nul + 1 - line), line = nul + 1)
        buf_printf(out, "%s\\x00", line);
    buf_add(out, line, length);
    buf_add_char(out, '\n');
}

void comparison_free(struct comparison *comparison)
{
    buf_free(&comparison->text);
}

int compare_files(struct comparison *comparison, int old, const char *old_name, int new, const char *new_name)
{
    auto_free char *old_label = format_text("a/%s", old_name), *new_label = format_text("b/%s", new_name);
    diff_line_handler *each_line = print_escaped;
    int r;

    if (!old_label || !new_label)
        return -ENOMEM;
    if (!comparison->prints)
        each_line = collect;
    r = unified_diff(comparison->program, (struct diff_side){ old, old_label }, (struct diff_side){ new, new_label },
                     each_line, comparison);
    if (r < 0)
        return r;
    return buf_status(&comparison->text);
}
