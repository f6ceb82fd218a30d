#include "base/os/linux/daemon.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/io.h"
#include "base/text.h"

#define MAX_COMMAND_LINE (8 << 20)

/* The kernel shows the memory in which the words came. */
static int replace_command_line(const char *name)
{
    auto_buf line = { 0 };
    int r = read_file_at(AT_FDCWD, "/proc/self/cmdline", MAX_COMMAND_LINE, &line);

    if (r < 0)
        return r;
    memset(program_invocation_name, 0, line.length);
    copy_text(program_invocation_name, line.length, name);
    return or_errno(prctl(PR_SET_NAME, name, 0, 0, 0));
}

int process_become_daemon(const char *name, int kept)
{
    if (setsid() < 0 || chdir("/") < 0)
        return last_error();
    if (kept > 0 && close_range(0, (unsigned)kept - 1, 0) < 0)
        return last_error();
    closefrom(kept + 1);
    return replace_command_line(name);
}
