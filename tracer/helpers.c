#include "tracer/helpers.h"

#include <sys/stat.h>

#include "base/buf.h"
#include "base/os/host.h"
#include "base/path.h"
#include "base/text.h"

#define INSTALLED_NAME "/bin/stile"

bool helper_is_relocated(const char *program)
{
    return ends_with(program, INSTALLED_NAME) && !text_equal(program, STILE_BINDIR "/stile");
}

int helper_list_paths(const char *program, const char *name, struct strv *paths)
{
    auto_free char *folder = path_parent(program);
    int r;

    if (!folder)
        return -ENOMEM;
    r = strv_adopt(paths, path_join(folder, name));
    if (r == 0 && helper_is_relocated(program)) {
        int prefix_length = (int)(strlen(program) - strlen(INSTALLED_NAME));

        r = strv_adopt(paths, format_text("%.*s/libexec/%s", prefix_length, program, name));
    }
    if (r < 0)
        return r;
    return strv_adopt(paths, path_join(STILE_LIBEXEC, name));
}

static bool is_executable_file(const char *path)
{
    struct stat st;

    return stat(path, &st) == 0 && S_ISREG(st.st_mode) && access(path, X_OK) == 0;
}

int helper_find(const char *name, char **ret, struct error *error)
{
    auto_free char *program = own_program();
    auto_strv paths = { 0 };
    int r;

    if (!program)
        return fail(error, -ENOENT, "cannot find stile's own program, and so not %s either", name);
    r = helper_list_paths(program, name, &paths);
    if (r < 0)
        return fail_with_cause(error, r, "cannot look for %s", name);
    for (size_t i = 0; i < paths.count; i++) {
        if (is_executable_file(paths.items[i])) {
            *ret = take_pointer(&paths.items[i]);
            return 0;
        }
    }
    return fail(error, -ENOENT, "cannot find %s: there is no such program at %s or %s", name, paths.items[0],
                paths.items[1]);
}
