#include "base/os/host.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"

static bool is_file(const char *path)
{
    struct stat st;

    return stat(path, &st) == 0 && !S_ISDIR(st.st_mode);
}

char *find_program(const char *name)
{
    auto_free char *folders = NULL;

    if (!*name)
        return NULL;
    if (strchr(name, '/')) {
        if (!is_file(name))
            return NULL;
        return strdup(name);
    }
    folders = strdup(text_or(getenv("PATH"), "/bin:/usr/bin"));
    for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
        auto_free char *path = path_join(*folder ? folder : ".", name);

        if (path && is_file(path) && access(path, X_OK) == 0)
            return take_pointer(&path);
    }
    return NULL;
}
