/* The system as the Seatbelt back end sees it in the tests. Only this program lets variables say what it is. */
#include "tracer/macos/system.h"

#include "base/cleanup.h"
#include "base/text.h"

const char *sandbox_exec_path(void)
{
    const char *path = getenv("STAND_IN_PROGRAM");

    return path ? path : "/usr/bin/sandbox-exec";
}

int system_build(char *name, size_t size)
{
    const char *build = getenv("STAND_IN_BUILD");

    return build && copy_text(name, size, build) ? 0 : -ENOENT;
}

bool seatbelt_holds_process(void)
{
    return getenv("STAND_IN_HOLDS");
}
