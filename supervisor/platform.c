#include "supervisor/platform.h"

bool platform_is(enum ability ability)
{
    return backend.abilities & ability;
}

int platform_refuse(const char *name, struct error *error)
{
    return fail(error, -ENOTSUP, "%s is not available on %s, so nothing was done", name, backend.system_name);
}

int platform_admit(const struct settings *settings, struct error *error)
{
    const struct {
        bool asked;
        enum ability ability;
        const char *name;
    } rows[] = {
        { settings->on_deny == ON_DENY_ASK, ABLE_TO_PAUSE, "--on-deny ask (onDeny in the settings)" },
        { settings->audit != AUDIT_DECISIONS, ABLE_TO_AUDIT, "--audit writes or all (audit in the settings)" },
        { settings->stacks, ABLE_TO_UNWIND, "--stacks (stacks in the settings)" },
        { settings->mode != MODE_LOCAL, ABLE_TO_ISOLATE, "--mode quarantine or container (mode in the settings)" },
        { settings->session, ABLE_TO_ISOLATE, "--session (session in the settings)" },
        { settings->image, ABLE_TO_ISOLATE, "--image (image in the settings)" },
        { settings->shares_project, ABLE_TO_ISOLATE, "--share-project (shareProject in the settings)" },
        { settings->lent.count, ABLE_TO_ISOLATE, "--lend (lend in the settings)" },
        { settings->max_memory > 0, ABLE_TO_LIMIT, "--max-memory (maxMemory in the settings)" },
        { settings->max_processes > 0, ABLE_TO_LIMIT, "--max-processes (maxProcesses in the settings)" },
        { settings->backend != BACKEND_AUTO, ABLE_TO_CHOOSE_BACKEND,
          "--backend notify or ptrace (backend in the settings)" },
    };

    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].asked && !platform_is(rows[i].ability))
            return platform_refuse(rows[i].name, error);
    return 0;
}

bool inside_sandbox(void)
{
    return backend.is_inside();
}

int require_outside(const char *action, struct error *error)
{
    if (inside_sandbox())
        return fail(error, -EPERM, "cannot %s from inside a stile run", action);
    return 0;
}

int platform_intercept(char **argv)
{
    if (!backend.intercept)
        return -1;
    return backend.intercept(argv);
}

int find_helper_program(const char *name, char **ret, struct error *error)
{
    return helper_find(name, ret, error);
}

bool platform_is_usual_device(const char *path)
{
    return backend.is_usual_device(path);
}

const char *const *platform_usual_devices(void)
{
    return backend.usual_devices;
}
