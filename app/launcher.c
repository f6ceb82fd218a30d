#include "app/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"
#include "base/cleanup.h"
#include "base/text.h"

/* Entries that each end with a NUL, as `od -An -v -tx1` prints them, in parts numbered from 1. */
#define CARRIER "STILE_LAUNCHER_VARIABLES_"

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

static bool take_part(unsigned number, struct buf *entries)
{
    char name[sizeof(CARRIER) + 16];
    const char *text;

    snprintf(name, sizeof(name), CARRIER "%u", number);
    text = getenv(name);
    if (!text)
        return false;
    for (char *end;; text = end) {
        unsigned long byte = strtoul(text, &end, 16);

        if (end == text)
            break;
        buf_add_char(entries, (char)byte);
    }
    unsetenv(name);
    return true;
}

int launcher_restore_variables(void)
{
    auto_buf entries = { 0 };
    int r = 0;

    for (unsigned number = 1; take_part(number, &entries);)
        number++;
    if (entries.failed)
        return -ENOMEM;
    for (size_t at = 0, length; r == 0 && at < entries.length; at += length + 1) {
        length = strlen(entries.data + at);
        r = restore(entries.data + at);
    }
    return r;
}
