#include "supervisor/isolate/mode.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/os/linux/pin.h"
#include "base/os/signals.h"
#include "base/output.h"
#include "base/path.h"
#include "base/status.h"
#include "base/text.h"
#include "store/queue/queue.h"
#include "store/sessions/changes.h"

#define LOCK_POLL_MS 20

static const char *mode_name(int mode)
{
    return mode == MODE_CONTAINER ? "container" : "quarantine";
}

static bool image_has(const char *image, const char *path)
{
    auto_close int pin = pin_in_image(image, path);

    return pin >= 0;
}

static int settle_image(struct setup *setup, const char *sessions, struct error *error)
{
    const struct settings *settings = &setup->settings;
    auto_free char *real = realpath(settings->image, NULL);

    if (!real)
        return fail_with_cause(error, last_error(), "cannot use the image %s", settings->image);
    if (text_equal(real, "/") || (!image_has(real, "bin") && !image_has(real, "usr")))
        return fail(error, -EINVAL, "%s is no image: --image takes a root file system of its own, with bin or usr",
                    real);
    if (path_within(sessions, real) || path_within(real, sessions))
        return fail(error, -EINVAL, "the image %s overlaps stile's sessions, which a container hides; move it", real);
    if (!settings->shell && !image_has(real, "bin/bash") && !image_has(real, "usr/bin/bash") &&
        setup_imply(setup, "shell", (struct value){ .text = "/bin/sh", .source = "the image" }, error) < 0)
        return -ENOMEM;
    return setup_imply(setup, "image", (struct value){ .text = real, .source = "the image's real path" }, error);
}

/* The settings file may serve local mode too, but an option that cannot take effect is a mistake. */
static int check_options(const struct policy *policy, struct error *error)
{
    for (size_t i = 0; i < policy->count; i++) {
        const struct rule *rule = &policy->rules[i];

        if (rule->origin != ORIGIN_USER || !word_in_list(rule->why, "--write --socket") || rule->effect == EFFECT_FIXED)
            continue;
        if (rule->effect == EFFECT_SOCKET && rule->path[1] != '@')
            return fail(error, -EINVAL, "--socket cannot bring %.500s into a container; use --mode quarantine",
                        rule->path);
        if (rule->effect != EFFECT_SOCKET && !policy_project_of(policy, rule->path))
            return fail(
                error, -EINVAL,
                "--write cannot bring %.500s into a container; use --mode quarantine, or --project for a copy of it",
                rule->path);
    }
    return 0;
}

static int settle_container(struct setup *setup, struct error *error)
{
    auto_free char *sessions = sessions_path(&setup->world);
    const char *project = NULL;
    int r;

    if (sessions)
        project = policy_project_of(&setup->policy, sessions);
    if (!sessions)
        return fail(error, -ENOMEM, "cannot find stile's state folder");
    r = check_options(&setup->policy, error);
    if (r < 0)
        return r;
    if (!project)
        project = policy_project_of(&setup->policy, setup->world.home);
    if (project)
        return fail(error, -EINVAL, "the project %s holds the home folder or stile's state, which a container hides",
                    project);
    if (text_equal(setup->world.home, "/"))
        return fail(error, -EINVAL, "a container needs a home folder other than /; set $HOME");
    /* Without it, the command could reach the host through the supervisor's descriptors in /proc. */
    if (!backend.has_floor())
        return fail(error, -ENOSYS, "--mode container needs Landlock, which this kernel lacks; add it to lsm= at boot");
    r = setup_imply(setup, "undo", (struct value){ .number = false, .source = "the mode" }, error);
    if (r < 0 || !setup->settings.image)
        return r;
    return settle_image(setup, sessions, error);
}

/* A helper of the supervisor's is not confined, so nothing that loads with it may be the session's or an image's. */
static bool can_trust_loader(const struct settings *settings)
{
    if (getenv("LD_LIBRARY_PATH") || getenv("LD_PRELOAD") || getenv("LD_AUDIT"))
        return false;
    if (settings->mode == MODE_CONTAINER)
        return !settings->image;
    return access("/etc", W_OK) < 0;
}

static bool is_from_option(const struct settings *settings, const char *key)
{
    return settings_source(settings, settings_key(key))->layer == LAYER_OPTION;
}

/* An image or a session in the settings is for the mode there, and gives way to a --mode that has no use for it. */
static void drop_unused_settings(struct settings *settings)
{
    if (!is_from_option(settings, "mode"))
        return;
    if (settings->mode != MODE_CONTAINER && !is_from_option(settings, "image"))
        settings_unset(settings, settings_key("image"));
    if (settings->mode == MODE_LOCAL && !is_from_option(settings, "session"))
        settings_unset(settings, settings_key("session"));
}

static int settle_isolation(struct setup *setup, struct error *error)
{
    const struct settings *settings = &setup->settings;
    int r = setup_imply(setup, "retry", (struct value){ .text = "never", .source = "the mode" }, error);

    if (r < 0)
        return r;
    setup->helpers_off = !can_trust_loader(settings);
    if (settings->stacks && (setup->helpers_off || settings->mode == MODE_CONTAINER)) {
        log_notice("this run records no stacks, as the unwinder cannot run safely in its session");
        r = setup_imply(setup, "stacks", (struct value){ .number = false, .source = "the mode" }, error);
    }
    if (r < 0 || settings->mode != MODE_CONTAINER)
        return r;
    return settle_container(setup, error);
}

int mode_settle(struct setup *setup, bool wants_outside, struct error *error)
{
    const struct settings *settings = &setup->settings;

    drop_unused_settings(&setup->settings);
    if (settings->image && settings->mode != MODE_CONTAINER)
        return fail(error, -EINVAL, "--image needs --mode container");
    if (settings->mode == MODE_LOCAL && settings->session)
        return fail(error, -EINVAL, "--session needs --mode quarantine or container");
    if (settings->mode == MODE_LOCAL)
        return 0;
    if (wants_outside)
        return fail(error, -EINVAL, "nothing runs outside in --mode %s, so --outside cannot be given",
                    mode_name(settings->mode));
    return settle_isolation(setup, error);
}

/* -ESTALE if the session was removed meanwhile. It stays unlocked if a signal or --timeout sets `result`. */
static int await_session(const struct run *run, struct run_result *result)
{
    double timeout = run->setup->settings.timeout;
    int64_t deadline = deadline_in(timeout);
    int r = session_lock(run->session), signal;

    if (r == -EWOULDBLOCK)
        log_notice("waiting for another run of the session %s, or its background jobs", session_name(run->session));
    for (; r == -EWOULDBLOCK; r = session_lock(run->session)) {
        if (ms_until(deadline) == 0) {
            log_notice("nothing was run: the session was still in use after %g s (--timeout)", timeout);
            *result = RESULT_TIMED_OUT;
            return 0;
        }
        poll(NULL, 0, LOCK_POLL_MS);
        if (!signal_take_interrupt(&signal))
            continue;
        if (signal != SIGTSTP) {
            *result = result_of_wait(W_EXITCODE(0, signal));
            return 0;
        }
        signal_take_default_action(SIGTSTP);
    }
    return r;
}

int mode_enter_session(const struct run *run, struct run_result *result, struct error *error)
{
    const struct setup *setup = run->setup;
    const char *name = text_or(setup->settings.session, run->record->id);
    int r;

    do {
        session_close(run->session);
        r = session_open(run->session, &setup->world, name, true, error);
        if (r < 0)
            return r;
        r = await_session(run, result);
    } while (r == -ESTALE);
    if (r < 0)
        return fail_with_cause(error, r, "cannot lock the session %s", name);
    if (result->outcome != OUTCOME_ERROR)
        return 0;
    run->asker->queue = queue_open(&setup->world, true);
    return session_claim(run->session, mode_name(setup->settings.mode), &setup->policy.projects, error);
}

static bool has_no_changes(const struct session *session)
{
    auto_session_changes changes = { 0 };
    struct error ignored;

    return session_changes_find(&changes, session, &ignored) == 0 && !changes.count;
}

void mode_leave_session(const struct run *run, bool has_background_jobs)
{
    bool is_named = run->setup->settings.session;

    if (run->session->record && !is_named && !has_background_jobs && has_no_changes(run->session)) {
        session_remove(run->session);
    } else if (run->session->record) {
        session_outwait_baselines(run->session);
        if (!is_named)
            log_notice("what this run wrote is kept in a session; to see it, run: stile session diff %s",
                       run->record->id);
    }
    session_close(run->session);
}
