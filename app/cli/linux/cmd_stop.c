/* stile stop. */
#include "app/cli/linux/commands.h"

int cmd_stop(const struct arguments *arguments, struct error *error)
{
    (void)arguments;
    return fail(error, -ENOSYS, "stile stop is not built yet");
}
