#include "supervisor/setup/diff_program.h"

#include "base/path.h"
#include "base/text.h"
#include "supervisor/setup/load.h"

#define SYSTEM_FOLDERS "/usr/bin:/bin"

/* With a NULL `setup`, all of the folders are trusted. */
static char *search(const char *folders, const struct setup *setup)
{
    auto_free char *listed = strdup(text_or(folders, ""));

    for (char *rest = listed, *folder; (folder = strsep(&rest, ":"));) {
        auto_free char *path = path_join(folder, "diff");

        if (path && access(path, X_OK) == 0 &&
            (!setup || (!sandbox_can_write(setup, folder) && !sandbox_can_write(setup, path))))
            return take_pointer(&path);
    }
    return NULL;
}

int find_diff_program(char **ret, struct error *error)
{
    auto_setup setup = { 0 };
    char *found = search(SYSTEM_FOLDERS, NULL);

    if (!found && setup_load(&setup, &(struct setup_request){ 0 }, error) == 0)
        found = search(getenv("PATH"), &setup);
    if (!found)
        return fail(
            error, -ENOENT,
            "found no diff program in a folder that is read-only in the sandbox; install diffutils, or use --stat");
    *ret = found;
    return 0;
}
