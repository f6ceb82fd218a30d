#include "supervisor/isolate/mode.h"

#include <sys/auxv.h>

#include "base/os/linux/pin.h"
#include "base/output.h"
#include "base/path.h"
#include "base/text.h"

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
            return fail(error, -EINVAL,
                        "--write cannot bring %.500s into a container; use --lend to read it, --project for a copy, or "
                        "--mode quarantine",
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
    if (settings_copy_project(&setup->settings))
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

/* A stile that is linked statically loads nothing, and what it starts is confined. But that may read hidden files. */
static bool can_start_helpers(const struct setup *setup)
{
    bool can_replace_git = setup->settings.mode == MODE_QUARANTINE && access("/etc", W_OK) == 0;

    if (can_trust_loader(&setup->settings))
        return true;
    return getauxval(AT_BASE) == 0 && !(setup->policy.hides && can_replace_git);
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
    setup->helpers_off = !can_start_helpers(setup);
    if (settings->stacks && (!can_trust_loader(settings) || settings->mode == MODE_CONTAINER)) {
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
    if (settings->mode != MODE_CONTAINER && settings->shares_project && is_from_option(settings, "shareProject"))
        return fail(error, -EINVAL, "--share-project needs --mode container");
    if (settings->mode != MODE_CONTAINER && settings->lent.count && is_from_option(settings, "lend"))
        return fail(error, -EINVAL, "--lend needs --mode container");
    if (settings->mode == MODE_LOCAL && settings->session)
        return fail(error, -EINVAL, "--session needs --mode quarantine or container");
    if (settings->mode == MODE_LOCAL)
        return 0;
    if (wants_outside)
        return fail(error, -EINVAL, "nothing runs outside in --mode %s, so --outside cannot be given",
                    mode_name(settings->mode));
    return settle_isolation(setup, error);
}
