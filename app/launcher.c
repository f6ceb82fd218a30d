#include "app/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"
#include "base/cleanup.h"
#include "base/strv.h"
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

static bool take_part(unsigned number, struct buf *packed)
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
        buf_add_char(packed, (char)byte);
    }
    unsetenv(name);
    return true;
}

int launcher_restore_variables(void)
{
    auto_strv entries = { 0 };
    auto_buf packed = { 0 };
    unsigned number = 1;
    int r;

    while (take_part(number, &packed))
        number++;
    if (packed.failed)
        return -ENOMEM;
    r = strv_add_packed(&entries, &packed);
    for (size_t i = 0; r == 0 && i < entries.count; i++)
        r = restore(entries.items[i]);
    return r;
}
