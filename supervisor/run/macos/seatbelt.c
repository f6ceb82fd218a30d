/* The macOS back end. Seatbelt enforces the policy in the kernel, and tells stile nothing of what the command does. */
#include "base/text.h"
#include "supervisor/platform/platform.h"
#include "tracer/macos/entry.h"
#include "supervisor/run/macos/launch.h"
#include "supervisor/run/macos/proof.h"

static const char *const usual_devices[] = { "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom",
                                             "/dev/tty",  "/dev/ptmx", NULL };

static bool is_usual_device(const char *path)
{
    for (const char *const *device = usual_devices; *device; device++)
        if (equal(path, *device))
            return true;
    return after_prefix(path, "/dev/ttys");
}

const struct platform platform = { "macOS", SYSTEM_MACOS, 0, NULL, entry_main, is_usual_device, usual_devices };

static int spell_command(const struct run *run, struct strv *words)
{
    int r = 0;

    /* macOS takes these from the environment of its own programs, sandbox-exec among them. */
    for (char **variable = environ; r == 0 && variable && *variable; variable++)
        if (after_prefix(*variable, "DYLD_"))
            r = strv_add(words, *variable);
    if (r == 0)
        r = strv_add_all(words, (char *[]){ "--", (char *)run->program, NULL });
    return r < 0 ? r : strv_add_all(words, run->argv);
}

int run_command(struct run *run, struct error *error)
{
    auto_strv words = { 0 };
    int r;

    if (run->outside)
        return launch_outside(run, error);
    r = proof_require(run, error);
    if (r < 0)
        return r;
    if (spell_command(run, &words) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot read the command");
    copy_text(run->board->backend, sizeof(run->board->backend), "seatbelt");
    return launch_confined(run, ENTRY_EXEC, words.items, error);
}
