#include "supervisor/isolate/mode.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "store/queue/queue.h"
#include "store/sessions/changes.h"
#include "base/os/linux/pin.h"
#include "supervisor/run/run.h"
#include "base/os/signals.h"
#include "tracer/linux/floor.h"
#include "base/status.h"
#include "base/output.h"

#define LOCK_POLL_MS 20

static const char *mode_name(int mode)
{
    return mode == MODE_CONTAINER ? "container" : "quarantine";
}

static bool image_has(const struct setup *setup, const char *path)
{
    auto_close int pin = pin_in_image(setup->settings.image, path);

    return pin >= 0;
}

static int settle_image(struct setup *setup, const char *sessions, struct error *error)
{
    struct settings *settings = &setup->settings;
    char *real = realpath(settings->image, NULL);

    if (!real)
        return fail_with_cause(error, last_error(), "cannot use the image %s", settings->image);
    free(settings->image);
    settings->image = real;
    if (equal(real, "/") || (!image_has(setup, "bin") && !image_has(setup, "usr")))
        return fail(error, -EINVAL, "%s is no image: --image takes a root file system of its own, with bin or usr",
                    real);
    if (path_within(sessions, real) || path_within(real, sessions))
        return fail(error, -EINVAL, "the image %s overlaps stile's sessions, which a container hides; move it", real);
    if (!settings->shell && !image_has(setup, "bin/bash") && !image_has(setup, "usr/bin/bash"))
        settings->shell = strdup("/bin/sh");
    return 0;
}

/* Standing settings may serve local mode too, but an option that cannot take effect is a mistake. */
static int check_options(const struct policy *policy, struct error *error)
{
    for (size_t i = 0; i < policy->count; i++) {
        const struct rule *rule = &policy->rules[i];

        if (rule->origin != ORIGIN_USER || !among(rule->why, "--write --socket") || rule->effect == EFFECT_FIXED)
            continue;
        if (rule->effect == EFFECT_SOCKET ? rule->path[1] != '@' : !policy_project_of(policy, rule->path))
            return fail(error, -EINVAL, "%s cannot bring %.500s into a container; use --mode quarantine%s", rule->why,
                        rule->path, rule->effect == EFFECT_SOCKET ? "" : ", or --project for a copy of it");
    }
    return 0;
}

static int settle_container(struct setup *setup, struct error *error)
{
    auto_free char *sessions = sessions_path(&setup->world);
    const char *project = sessions ? policy_project_of(&setup->policy, sessions) : NULL;
    int r = sessions ? check_options(&setup->policy, error) : fail(error, -ENOMEM, "cannot find stile's state folder");

    if (r < 0)
        return r;
    if (!project)
        project = policy_project_of(&setup->policy, setup->world.home);
    if (project)
        return fail(error, -EINVAL, "the project %s holds the home folder or stile's state, which a container hides",
                    project);
    if (equal(setup->world.home, "/"))
        return fail(error, -EINVAL, "a container needs a home folder other than /; set $HOME");
    /* Without it, the command could reach the host through the supervisor's descriptors in /proc. */
    if (!floor_abi())
        return fail(error, -ENOSYS, "--mode container needs Landlock, which this kernel lacks; add it to lsm= at boot");
    setup->settings.undo = false;
    return setup->settings.image ? settle_image(setup, sessions, error) : 0;
}

/* A helper of the supervisor's is not confined, so nothing that loads with it may be the session's or an image's. */
static bool can_trust_loader(const struct settings *settings)
{
    if (getenv("LD_LIBRARY_PATH") || getenv("LD_PRELOAD") || getenv("LD_AUDIT"))
        return false;
    return settings->mode == MODE_CONTAINER ? !settings->image : access("/etc", W_OK) < 0;
}

/* A standing image or session is for the standing mode, and gives way to a --mode that has no use for it. */
static void drop_standing(struct settings *settings, const struct arguments *arguments)
{
    if (settings->mode != MODE_CONTAINER && !argument(arguments, "image"))
        free(take_pointer(&settings->image));
    if (settings->mode == MODE_LOCAL && !argument(arguments, "session"))
        free(take_pointer(&settings->session));
}

int mode_settle(struct setup *setup, const struct arguments *arguments, struct error *error)
{
    struct settings *settings = &setup->settings;

    if (argument(arguments, "mode"))
        drop_standing(settings, arguments);
    if (settings->image && settings->mode != MODE_CONTAINER)
        return fail(error, -EINVAL, "--image needs --mode container");
    if (settings->mode == MODE_LOCAL)
        return settings->session ? fail(error, -EINVAL, "--session needs --mode quarantine or container") : 0;
    if (argument(arguments, "outside"))
        return fail(error, -EINVAL, "nothing runs outside in --mode %s, so --outside cannot be given",
                    mode_name(settings->mode));
    settings->retry = RETRY_NEVER;
    setup->helpers_off = !can_trust_loader(settings);
    if (settings->stacks && (setup->helpers_off || settings->mode == MODE_CONTAINER)) {
        log_notice("this run records no stacks, as the unwinder cannot run safely in its session");
        settings->stacks = false;
    }
    return settings->mode == MODE_CONTAINER ? settle_container(setup, error) : 0;
}

/* -ESTALE if the session was removed meanwhile; 1 if a signal or --timeout has ended the run. */
static int await_session(struct run *run)
{
    int64_t deadline = deadline_in(run->setup->settings.timeout);
    int r = session_lock(&run->session), signal;

    if (r == -EWOULDBLOCK)
        log_notice("waiting for another run of the session %s, or its background jobs", session_name(&run->session));
    for (; r == -EWOULDBLOCK; r = session_lock(&run->session)) {
        if (ms_until(deadline) == 0) {
            log_notice("nothing was run: the session was still in use after %g s (--timeout)", run->setup->settings.timeout);
            run->outcome = OUTCOME_TIMEOUT;
            run->status = STATUS_TIMEOUT;
            return 1;
        }
        poll(NULL, 0, LOCK_POLL_MS);
        if (!signal_take_interrupt(&signal))
            continue;
        if (signal != SIGTSTP) {
            run_ended(run, W_EXITCODE(0, signal));
            return 1;
        }
        signal_take_default_action(SIGTSTP);
    }
    return r;
}

int mode_begin(struct run *run, struct error *error)
{
    const struct setup *setup = run->setup;
    const char *name = setup->settings.session ? setup->settings.session : run->id;
    int r;

    if (setup->settings.mode == MODE_LOCAL)
        return 0;
    /* The host's PATH means nothing in there. */
    run->program = run->argv[0];
    do {
        session_close(&run->session);
        r = session_open(&run->session, &setup->world, name, true, error);
        if (r < 0)
            return r;
        r = await_session(run);
    } while (r == -ESTALE);
    if (r != 0)
        return r < 0 ? fail_with_cause(error, r, "cannot lock the session %s", name) : 0;
    run->asker.queue = queue_open(&setup->world, true);
    return session_claim(&run->session, mode_name(setup->settings.mode), &setup->policy.projects, error);
}

void mode_end(struct run *run)
{
    auto_changes changes = { 0 };
    struct error ignored;
    bool named = run->setup->settings.session;

    if (!run->session.record)
        return;
    if (!named && !run->lingers && changes_find(&changes, &run->session, &ignored) == 0 && !changes.count) {
        session_remove(&run->session);
        return;
    }
    session_outwait_baselines(&run->session);
    if (!named)
        log_notice("what this run wrote is kept in a session; to see it, run: stile session diff %s", run->id);
}
