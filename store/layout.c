#include "store/layout.h"

#include <string.h>

#include "base/io.h"
#include "policy/paths/expand.h"

char *state_file_path(const struct world *world, const char *name)
{
    auto_free char *state = world->pinned_state ? strdup(world->pinned_state) : state_path(world);

    if (!state || !*name)
        return take_pointer(&state);
    return format_text("%s/%s", state, name);
}

int state_open_folder(const struct world *world, const char *name, bool create)
{
    auto_free char *path = state_file_path(world, name);

    if (!path)
        return -ENOMEM;
    if (create) {
        int r = make_folders(path, 0700);

        if (r < 0)
            return r;
    }
    return or_errno(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}
