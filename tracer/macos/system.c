#include "tracer/macos/system.h"

#include <sys/sysctl.h>

#include "base/cleanup.h"

/* libSystem exports it, but no public header declares it. With no operation it says whether `pid` is confined. */
int sandbox_check(pid_t pid, const char *operation, int filter, ...);

/* Never looked up in PATH, whose folders a run may be able to write. */
const char *sandbox_exec_path(void)
{
    return "/usr/bin/sandbox-exec";
}

int system_build(char *name, size_t size)
{
    return or_errno(sysctlbyname("kern.osversion", name, &size, NULL, 0));
}

/* Any program's Seatbelt sandbox counts, as they cannot be told apart. */
bool seatbelt_holds_process(void)
{
    return sandbox_check(getpid(), NULL, 0) == 1;
}
