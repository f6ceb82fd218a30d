/* What the tracer can do. */
#include "supervisor/platform/platform.h"
#include "tracer/linux/devices.h"
#include "tracer/linux/unwind/launch.h"

static const char *const usual_devices[] = { "/dev/null",    "/dev/zero", "/dev/full", "/dev/random",
                                             "/dev/urandom", "/dev/tty",  "/dev/ptmx", NULL };

static bool is_usual_device(const char *path)
{
    struct stat st;
    enum device kind = stat(path, &st) == 0 ? device_kind(&st) : DEVICE_OTHER;

    return kind != DEVICE_OTHER && kind != DEVICE_PSEUDO_TERMINAL;
}

const struct platform platform = {
    "Linux", SYSTEM_LINUX, ABLE_TO_DO_ALL, unwinder_paths, NULL, is_usual_device, usual_devices,
};
