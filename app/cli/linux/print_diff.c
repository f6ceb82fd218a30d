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

int print_diff(const char *program, int old, const char *old_name, int new, const char *new_name)
{
    auto_free char *old_label = format_text("a/%s", old_name), *new_label = format_text("b/%s", new_name);

    if (!old_label || !new_label)
        return -ENOMEM;
    return unified_diff(program, (struct diff_side){ .fd = old, .label = old_label },
                        (struct diff_side){ .fd = new, .label = new_label }, print_escaped, NULL);
}
