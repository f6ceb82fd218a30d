/* The exit statuses that are stile's own. All others are the command's. */
#pragma once

#include <sys/wait.h>

#define STATUS_TIMEOUT 124
#define STATUS_FAILURE 125
#define STATUS_NOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_LIMIT 137 /* as for SIGKILL, which is how containers report a lack of memory */

/* What a shell makes of a status from waitpid(). */
static inline int shell_status_of(int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return 128 + WTERMSIG(wait_status);
    return WEXITSTATUS(wait_status);
}
