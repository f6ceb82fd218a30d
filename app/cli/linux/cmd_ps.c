/* stile ps. */
#include "app/cli/linux/commands.h"

int cmd_ps(const struct arguments *arguments, struct error *error)
{
    (void)arguments;
    return fail(error, -ENOSYS, "stile ps is not built yet");
}
