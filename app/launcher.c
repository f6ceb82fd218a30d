#include "app/launcher.h"

#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "base/cleanup.h"
#include "base/text.h"

/* Entries that each end with a NUL, as `od -An -v -tx1` prints them. */
#define CARRIER "STILE_LAUNCHER_VARIABLES"

/* Any other could bring one of those that stile goes by past its check of where they come from. */
static bool is_dropped_by_shells(const char *name)
{
    return name[strspn(name, NAME_CHARACTERS)] || (*name >= '0' && *name <= '9');
}

static int restore(char *entry)
{
    char *name = strsep(&entry, "=");

    if (!entry || !is_dropped_by_shells(name))
        return 0;
    return or_errno(setenv(name, entry, 0));
}

int launcher_restore_variables(void)
{
    const char *text = getenv(CARRIER);
    auto_buf entries = { 0 };
    int r = 0;

    if (!text)
        return 0;
    for (char *end;; text = end) {
        unsigned long byte = strtoul(text, &end, 16);

        if (end == text)
            break;
        buf_add_char(&entries, (char)byte);
    }
    if (entries.failed)
        return -ENOMEM;
    for (size_t at = 0, length; r == 0 && at < entries.length; at += length + 1) {
        length = strlen(entries.data + at);
        r = restore(entries.data + at);
    }
    if (r < 0)
        return r;
    return or_errno(unsetenv(CARRIER));
}
