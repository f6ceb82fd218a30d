#include "supervisor/setup/debug_output.h"

#include <fcntl.h>

#include "base/debug.h"
#include "base/os/host.h"
#include "base/output.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/secrets/env_files.h"

#define VARIABLE "STILE_DEBUG"

static int open_file(const struct setup *setup, const char *name, struct error *error)
{
    int flags = O_WRONLY | O_APPEND | O_CREAT | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;
    auto_free char *path = NULL;
    auto_strv links = { 0 };
    int r;

    if (!trusted_variable(&setup->world, VARIABLE))
        return fail(error, -EPERM, "a sandboxed command could have set it, through a .env file");
    r = resolve_links(&setup->world, text_or(setup->world.cwd, "/"), name, &links, &path);
    if (r < 0)
        return fail_with_cause(error, r, "cannot resolve %.500s", name);
    for (size_t i = 0; i < links.count; i++)
        if (policy_allows(&setup->policy, links.items[i], NEED_REMOVE))
            return fail(error, -EPERM, "a sandboxed command could have made the link %.500s", links.items[i]);
    r = open_without_links(path, flags, 0600);
    if (r < 0)
        return fail_with_cause(error, r, "cannot open %.500s", path);
    return r;
}

static void describe_setup(const struct setup *setup)
{
    log_debug("stile " STILE_VERSION ", process %d, in %s, with %zu rules", getpid(), text_or(setup->world.cwd, "?"),
              (size_t)setup->policy.count);
    for (size_t i = 0; i < setup->policy.projects.count; i++)
        log_debug("project %s", setup->policy.projects.items[i]);
    for (const struct key *key = settings_keys; key->name; key++) {
        const char *source = settings_source(&setup->settings, key)->name;

        if (source)
            log_debug("setting %s is from %s", key->name, source);
    }
}

void debug_output_start(const struct setup *setup)
{
    const char *value = setup->world.variable(VARIABLE);
    struct error error;
    int fd = STDERR_FILENO;

    if (!value || !*value || word_in_list(value, "0 false no off"))
        return;
    if (!word_in_list(value, "1 true yes on /dev/stderr"))
        fd = open_file(setup, value, &error);
    if (fd < 0) {
        log_notice("$" VARIABLE " is ignored: %s", error.text);
        return;
    }
    debug_fd = fd;
    describe_setup(setup);
}
