#include "supervisor/isolate/environment.h"

#include "base/buf.h"
#include "base/strv.h"
#include "base/text.h"

#define PASSED "TERM COLORTERM NO_COLOR COLUMNS LINES LANG LANGUAGE TZ CI"
#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static bool passes(const char *name, const struct entries *kept)
{
    for (size_t i = 0; i < kept->count; i++)
        if (text_equal(kept->items[i].text, name))
            return true;
    return word_in_list(name, PASSED) || after_prefix(name, "LC_");
}

int reduce_environment(const char *home, const char *first_folders, const struct entries *kept)
{
    const char *user = geteuid() == 0 ? "root" : "user";
    auto_free char *path = format_text("%s/.local/bin:%s" SYSTEM_PATH ":" STILE_FOLDER, home, first_folders);
    const char *const given[][2] = { { "HOME", home }, { "USER", user }, { "LOGNAME", user }, { "PATH", path } };
    auto_strv names = { 0 };
    int r = 0;

    if (!path)
        r = -ENOMEM;
    for (char **entry = environ; r == 0 && *entry; entry++)
        r = strv_adopt(&names, strndup(*entry, strcspn(*entry, "=")));
    for (size_t i = 0; r == 0 && i < names.count; i++)
        if (*names.items[i] && !passes(names.items[i], kept))
            r = or_errno(unsetenv(names.items[i]));
    for (size_t i = 0; r == 0 && i < COUNT(given); i++)
        r = or_errno(setenv(given[i][0], given[i][1], text_equal(given[i][0], "HOME")));
    return r;
}
