/* stile task. */
#include "app/cli/commands.h"

int cmd_task(const struct arguments *arguments, struct error *error)
{
    (void)arguments;
    return fail(error, -ENOSYS, "stile task is not built yet");
}
