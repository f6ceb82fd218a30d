#include "policy/settings/build.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"
#include "policy/paths/anchor.h"
#include "policy/paths/defaults.h"
#include "policy/paths/expand.h"
#include "policy/paths/pattern.h"
#include "policy/paths/secret_places.h"

static int add_own_files(struct policy *policy, const struct world *world, const struct strv *own_files)
{
    static const struct rule kind = { EFFECT_READ_ONLY, ORIGIN_ALWAYS, SUBJECT_OTHER,
                                      "stile's own settings, state and program" };
    auto_free char *settings = settings_path(world), *state = state_path(world);
    auto_free char *folder = path_parent(text_or(settings, ""));
    /* The usual places too: a later run may not have this one's variables. */
    const char *paths[] = {
        folder, settings, state, ".config/stile", ".config/stile/config.json", ".local/state/stile"
    };
    int r = 0;

    if (!settings || !folder || !state)
        return -ENOMEM;
    for (size_t i = 0; r == 0 && i < COUNT(paths); i++)
        r = anchor_path(policy, world, &kind, world->home, paths[i]);
    if (r < 0)
        return r;
    if (world->other_settings)
        r = anchor_path(policy, world, &kind, world->home, world->other_settings);
    for (size_t i = 0; r == 0 && i < own_files->count; i++)
        r = anchor_path(policy, world, &kind, text_or(world->cwd, "/"), own_files->items[i]);
    return r;
}

/* Earlier runs' kept copies and logs may hold what this one hides. */
static int hide_state(struct policy *policy, const struct world *world)
{
    static const struct rule kind = { EFFECT_HIDDEN, ORIGIN_ALWAYS, SUBJECT_OTHER,
                                      "stile's state, which may hold copies of hidden files" };
    const char *named = world->variable("XDG_STATE_HOME");
    auto_free char *moved = named && *named == '/' ? path_join(named, "stile") : NULL;
    int r = anchor_path(policy, world, &kind, world->home, ".local/state/stile");

    if (r < 0 || !named || *named != '/')
        return r;
    if (!moved)
        return -ENOMEM;
    return anchor_path(policy, world, &kind, "/", moved);
}

static int describe(struct error *error, int r)
{
    if (r == -E2BIG)
        return fail(error, r, "the policy has more than %d rules", MAX_RULES);
    if (r < 0)
        return fail_with_cause(error, r, "cannot build the policy");
    return 0;
}

/* An earlier run may have planted the link. */
static bool links_to_home(const struct world *world, const char *folder, const char *path)
{
    auto_free char *target = NULL;
    auto_strv links = { 0 };

    return resolve_links(world, folder, path, &links, &target) == 0 && links.count &&
           path_within(world->home, target) && !text_equal(path, text_or(world->variable("HOME"), ""));
}

/* A relative path starts at the working directory in an option, and at the project in a file. */
static int add_entry(struct policy *policy, const struct world *world, enum effect effect, const struct entry *entry,
                     const char *project, struct error *error)
{
    struct rule kind = { effect, ORIGIN_USER, SUBJECT_OTHER, entry->source };
    const char *folder = entry->layer == LAYER_OPTION ? world->cwd : project;
    auto_buf pattern = { 0 };
    struct error cause;
    int r = 0;

    if (effect == EFFECT_SOCKET && *entry->text == '@')
        folder = "/";
    /* The shell has expanded an option already, and a name that exists may hold a `$` or a `*`. */
    if (entry->layer == LAYER_OPTION && world->kind(entry->text) != FILE_ABSENT)
        pattern_quote(&pattern, entry->text);
    else
        r = expand_path(world, project, entry->text, &pattern, &cause);
    if (r == -ESRCH)
        return 0;
    if (r < 0)
        return fail(error, r, "%s: \"%.200s\": %.300s", entry->source, entry->text, cause.text);
    if (pattern.failed)
        return describe(error, -ENOMEM);
    if (*buf_text(&pattern) != '/' && !folder)
        return 0;
    if (effect == EFFECT_READ_WRITE && links_to_home(world, folder, buf_text(&pattern)))
        return fail(error, -EPERM,
                    "%s: \"%.200s\" is a link to the home folder or one above it; name that folder itself",
                    entry->source, entry->text);
    return describe(error, anchor_pattern(policy, world, &kind, folder, buf_text(&pattern)));
}

static int add_entries(struct policy *policy, const struct world *world, enum effect effect,
                       const struct entries *entries, struct error *error)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];

        if (entry->project || !policy->projects.count)
            r = add_entry(policy, world, effect, entry, entry->project, error);
        for (size_t j = 0; r == 0 && !entry->project && j < policy->projects.count; j++)
            r = add_entry(policy, world, effect, entry, policy->projects.items[j], error);
    }
    return r;
}

int policy_build(struct policy *policy, const struct world *world, const struct settings *settings,
                 const struct strv *own_files, struct error *error)
{
    const struct strv *projects = &policy->projects;
    int r = 0;

    for (size_t i = 0; r == 0 && i < projects->count; i++) {
        policy->ignore_case |= world->ignores_case(projects->items[i]);
        r = add_project_rules(policy, world, projects->items[i]);
    }
    if (r == 0)
        r = add_default_places(policy, world);
    if (r == 0)
        r = add_own_files(policy, world, own_files);
    if (r < 0)
        return describe(error, r);
    r = add_entries(policy, world, EFFECT_READ_WRITE, &settings->read_write, error);
    if (r == 0)
        r = add_entries(policy, world, EFFECT_READ_ONLY, &settings->read_only, error);
    if (r == 0)
        r = add_entries(policy, world, EFFECT_HIDDEN, &settings->hide, error);
    if (r == 0)
        r = add_entries(policy, world, EFFECT_SOCKET, &settings->sockets, error);
    if (r == 0 && settings->hide_secrets)
        r = describe(error, add_secret_rules(policy, world));
    if (r == 0 && settings->hide_secrets)
        r = describe(error, add_system_secrets(policy, world));
    if (r == 0 && policy->hides)
        r = describe(error, hide_state(policy, world));
    if (r == 0)
        warn_of_untrusted_places(policy, world);
    if (r == 0)
        r = describe(error, add_git_rules(policy, world));
    policy->network = (enum network)settings->net;
    /* Last, as what a git pointer may open depends on what is writable anyway. */
    for (size_t i = 0; r == 0 && i < projects->count; i++)
        if (settings_open_git(settings, projects->items[i]))
            r = describe(error, open_git_directories(policy, world, projects->items[i]));
    return r;
}
