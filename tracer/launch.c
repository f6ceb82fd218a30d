#include "tracer/launch.h"

#include <stdint.h>

#include "base/status.h"

void launch_exec(const struct launch *launch, const char *program, char *const *argv)
{
    uint64_t go;

    if (launch->gate && read(*launch->gate, &go, sizeof(go)) != sizeof(go))
        _exit(STATUS_FAILURE);
    launch->prepare(launch->context);
    execvp(program, argv);
    launch->report->exec_error = errno;
    _exit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUN);
}

pid_t launch_unconfined(const struct launch *launch, struct error *error)
{
    pid_t pid = fork();

    if (pid == 0)
        launch_exec(launch, launch->program, launch->argv);
    if (pid < 0)
        return fail_with_cause(error, last_error(), "cannot fork");
    return pid;
}
