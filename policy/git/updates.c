#include "policy/git/updates.h"

#include <limits.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/git/config_change.h"
#include "policy/git/dirs.h"
#include "policy/git/judgement.h"
#include "policy/paths/anchor.h"
#include "policy/paths/git_layout.h"

#define MAX_POINTER (1 << 20)

static void judgement_free(struct judgement *judgement)
{
    free(judgement->folder);
    strv_free(&judgement->remotes);
    strv_free(&judgement->work_trees);
}

static bool covers_git_directory(const struct rule *rule)
{
    return rule && (rule->effect == EFFECT_GIT_DIRECTORY || rule->subject == SUBJECT_GIT);
}

enum guarded_kind guarded_kind_of(const struct ruling *ruling, const char *path)
{
    static const enum guarded_kind by_part[] = {
        [GIT_PART_HOOK] = GUARDED_HOOK,
        [GIT_PART_CONFIG] = GUARDED_CONFIG,
        [GIT_PART_COMMONDIR] = GUARDED_COMMONDIR,
        [GIT_PART_GITDIR] = GUARDED_GITDIR,
        [GIT_PART_OTHER_CONTROL] = GUARDED_OTHER_CONTROL,
    };
    const struct rule *rule = ruling->rule;

    if (ruling->cause != CAUSE_RULE || rule->origin != ORIGIN_DEFAULT)
        return GUARDED_NONE;
    if (covers_git_directory(rule))
        return by_part[git_part_of(text_or(path_below(path, rule->path), ""))];
    if (rule->subject == SUBJECT_GIT_POINTER && text_equal(path, rule->path))
        return GUARDED_POINTER;
    /* A repository among the settings could not work with its files held back. */
    if (strstr(path, "/.git/") || ends_with(path, "/.git"))
        return GUARDED_NONE;
    if (rule->subject == SUBJECT_GIT_HOOKS || rule->subject == SUBJECT_TOOL_SETTINGS)
        return GUARDED_TRACKED;
    return GUARDED_NONE;
}

bool is_husky_wrapper(const struct ruling *ruling, const char *path)
{
    const char *name = path_name(path);

    if (ruling->cause != CAUSE_RULE || ruling->rule->subject != SUBJECT_GIT_HOOKS)
        return false;
    return ends_with(path, "/_") || text_equal(name, ".husky") || (name - path > 3 && after_prefix(name - 3, "/_/"));
}

static bool may_write(const struct judgement *judgement, const char *folder, const char *name)
{
    auto_free char *path = path_join(folder, name);

    return !path || policy_allows(judgement->policy, path, NEED_CONTENT);
}

char *resolve_firmly(const struct judgement *judgement, const char *folder, const char *path)
{
    const char *rest = path;
    auto_free char *resolved = NULL;
    auto_strv links = { 0 };

    while (after_prefix(rest, "../") || after_prefix(rest, "./"))
        rest = strchr(rest, '/') + 1;
    if (strstr(rest, "/../") || ends_with(rest, "/.."))
        return NULL;
    if (resolve_links(judgement->world, folder, path, &links, &resolved) < 0)
        return NULL;
    for (size_t i = 0; i < links.count; i++)
        if (policy_allows(judgement->policy, links.items[i], NEED_MAKE_TREE) || path_within(links.items[i], "/proc"))
            return NULL;
    return take_pointer(&resolved);
}

static bool has_only_sample_hooks(const struct world *world, const char *folder)
{
    auto_free char *hooks = path_join(folder, "hooks");
    auto_strv names = { 0 };
    char target[PATH_MAX];
    int r;

    if (!hooks || world->read_link(hooks, target, sizeof(target)) == 0)
        return false;
    r = world->list(hooks, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!ends_with(names.items[i], ".sample"))
            return false;
    return r == 0 || r == -ENOENT;
}

static bool accept_any(void *context, const char *path)
{
    (void)context, (void)path;
    return true;
}

/* Where its own remotes lie makes no difference to a push that it receives. */
static bool has_harmless_config(const struct world *world, const char *folder, const char *name)
{
    auto_free char *file = path_join(folder, name);
    auto_buf text = { 0 }, none = { 0 }, why = { 0 };
    struct git_config_change change = {
        .before = &none, .after = &text, .may_be_bare = true, .is_harmless_repository = accept_any, .git_dir = folder
    };
    char target[PATH_MAX];
    int r;

    if (!file || world->read_link(file, target, sizeof(target)) == 0)
        return false;
    r = world->read_file(file, MAX_COMPARED, &text);
    return r == -ENOENT || (r == 0 && git_config_judge(&change, &why) != GIT_CONFIG_NEEDS_ANSWER);
}

/* A bundle, for one, is not. git reads no pointer of over a mebibyte. */
static bool may_be_pointer(const struct world *world, const char *file)
{
    auto_buf text = { 0 };
    int r = world->read_file(file, MAX_POINTER, &text);

    return r != -EFBIG && (r < 0 || after_prefix(buf_text(&text), "gitdir: "));
}

/* Whether a push to it would run nothing that a sandboxed command could have put there. */
static bool is_harmless_git_directory(const struct judgement *judgement, const char *folder)
{
    const struct world *world = judgement->world;
    auto_free char *commondir = path_join(folder, "commondir");
    char target[PATH_MAX];

    if (!may_write(judgement, folder, "config") && !may_write(judgement, folder, "hooks/update"))
        return true;
    if (!commondir || world->read_link(folder, target, sizeof(target)) == 0)
        return false;
    if (world->kind(folder) == FILE_PLAIN)
        return !may_be_pointer(world, folder);
    if (world->kind(folder) == FILE_ABSENT || is_only_work_tree(world, folder))
        return true;
    if (world->read_link(commondir, target, sizeof(target)) != -ENOENT)
        return false;
    return has_only_sample_hooks(world, folder) && has_harmless_config(world, folder, "config") &&
           has_harmless_config(world, folder, "config.worktree");
}

/* git takes a relative URL from the top of the work tree. NULL without memory. */
static char *top_of_work_tree(const struct judgement *judgement)
{
    if (text_equal(path_name(judgement->folder), ".git"))
        return path_parent(judgement->folder);
    return strdup(text_or(policy_project_of(judgement->policy, judgement->folder), judgement->folder));
}

static bool is_harmless_repository(void *context, const char *url)
{
    struct judgement *judgement = context;
    auto_free char *top = top_of_work_tree(judgement), *given = NULL, *path = NULL;
    auto_strv folders = { 0 };

    /* A relative path stays so, for its leading dots. */
    if (top)
        given = *url == '.' ? strdup(url) : git_config_path(judgement->world, top, url);
    if (given)
        path = resolve_firmly(judgement, top, given);
    if (!path)
        return false;
    if (list_local_git_directories(path, &folders) < 0)
        return false;
    for (size_t i = 0; i < folders.count; i++)
        if (!is_harmless_git_directory(judgement, folders.items[i]))
            return false;
    return strv_add(&judgement->remotes, path) == 0;
}

static bool is_of_submodule(const struct guarded_update *update)
{
    const char *inside = text_or(path_below(update->path, update->rule->path), "");
    const char *work_tree = after_prefix(inside, "worktrees/");

    if (work_tree)
        inside = work_tree + strcspn(work_tree, "/") + (strchr(work_tree, '/') != NULL);
    return after_prefix(inside, "modules/");
}

/* git writes a submodule's `.git` before it names the work tree. */
static bool leads_back(const struct judgement *judgement, const char *top)
{
    auto_free char *dot_git = path_join(top, ".git"), *own = NULL, *common = NULL;

    if (dot_git && judgement->world->kind(dot_git) == FILE_PLAIN)
        locate_git_directories(judgement->world, top, &own, &common);
    return own && text_equal(own, judgement->folder);
}

/* A checkout that runs outside the sandbox writes there. */
static bool is_harmless_work_tree(void *context, const char *value)
{
    struct judgement *judgement = context;
    const struct policy *policy = judgement->policy;
    auto_free char *top = NULL;

    if (is_of_submodule(judgement->update))
        top = resolve_firmly(judgement, judgement->folder, value);
    if (!top || !policy_allows(policy, top, NEED_CONTENT) || policy_within_git_directory(policy, top))
        return false;
    if (path_holds_any(top, &policy->projects))
        return false;
    return leads_back(judgement, top) && strv_add(&judgement->work_trees, top) == 0;
}

static int protect_named_places(const struct judgement *judgement)
{
    auto_free char *top = top_of_work_tree(judgement);
    const struct git_site site = { .policy = judgement->policy,
                                   .reach = judgement->policy,
                                   .world = judgement->world,
                                   .top = top,
                                   .is_removable = true };
    int r = top ? 0 : -ENOMEM;

    for (size_t i = 0; r == 0 && i < judgement->remotes.count; i++)
        r = protect_local_remote(&site, judgement->remotes.items[i]);
    for (size_t i = 0; r == 0 && i < judgement->work_trees.count; i++)
        r = protect_git_pointer(&site, judgement->work_trees.items[i]);
    return r;
}

static enum update_verdict judge_config(struct judgement *judgement, struct buf *why)
{
    const struct guarded_update *update = judgement->update;
    /* In a work tree's repository, it would move a relative core.hooksPath into the git directory. */
    bool may_be_bare =
        update->rule->is_removable && !ends_with(update->rule->path, "/.git") && !is_of_submodule(update);
    struct git_config_change change = { .before = update->before,
                                        .after = update->after,
                                        .may_be_bare = may_be_bare,
                                        .context = judgement,
                                        .is_harmless_repository = is_harmless_repository,
                                        .is_harmless_work_tree = is_harmless_work_tree,
                                        .git_dir = judgement->folder };
    enum git_config_verdict verdict = git_config_judge(&change, why);

    if (verdict == GIT_CONFIG_SAME)
        return UPDATE_CHANGES_NOTHING;
    if (verdict == GIT_CONFIG_HARMLESS && protect_named_places(judgement) == 0)
        return UPDATE_IS_HARMLESS;
    return UPDATE_NEEDS_ANSWER;
}

/* Where the file's one line leads, after `prefix`; or NULL. */
static char *read_target(const struct judgement *judgement, const char *prefix)
{
    const struct buf *text = judgement->update->after;
    const char *start = after_prefix(buf_text(text), prefix);
    auto_free char *written = NULL;

    if (!start || strcspn(buf_text(text), "\r\n") + 1 != text->length || !ends_with(start, "\n"))
        return NULL;
    written = strndup(start, strlen(start) - 1);
    if (!written)
        return NULL;
    return resolve_firmly(judgement, judgement->folder, written);
}

static bool is_of_linked_work_tree(const struct judgement *judgement)
{
    auto_free char *above = path_parent(judgement->folder);

    return above && text_equal(path_name(above), "worktrees");
}

/* `git worktree remove` deletes the folder that it names. */
static bool names_writable_work_tree(const struct judgement *judgement)
{
    auto_free char *top = read_target(judgement, "");

    if (!top || !text_equal(path_name(top), ".git") || !is_of_linked_work_tree(judgement))
        return false;
    path_cut_name(top);
    return policy_allows(judgement->policy, top, NEED_CONTENT) && !strv_contains(&judgement->policy->projects, top);
}

/* Only where a configuration is judged too. */
static bool points_to_protected_directory(const struct judgement *judgement)
{
    auto_free char *folder = read_target(judgement, "gitdir: "), *config = NULL;
    struct ruling ruling;

    if (folder)
        config = path_join(folder, "config");
    if (!config)
        return false;
    ruling = policy_judge(judgement->policy, config, NEED_CONTENT);
    return ruling.verdict == VERDICT_DENY && covers_git_directory(ruling.rule) &&
           guarded_kind_of(&ruling, config) == GUARDED_CONFIG;
}

static bool is_harmless(const struct judgement *judgement)
{
    const struct guarded_update *update = judgement->update;

    if (update->kind == GUARDED_TRACKED)
        return is_as_in_main_work_tree(judgement);
    if (update->kind == GUARDED_HOOK || update->kind == GUARDED_OTHER_CONTROL)
        return !update->before->length && is_from_template(judgement);
    if (update->is_link)
        return false;
    if (update->kind == GUARDED_COMMONDIR)
        return is_of_linked_work_tree(judgement) && update->after->length == strlen(USUAL_COMMONDIR) &&
               text_equal(buf_text(update->after), USUAL_COMMONDIR);
    if (update->kind == GUARDED_GITDIR)
        return names_writable_work_tree(judgement);
    return update->kind == GUARDED_POINTER && points_to_protected_directory(judgement);
}

enum update_verdict judge_guarded_update(struct policy *policy, const struct world *world,
                                         const struct guarded_update *update, struct buf *why)
{
    CLEANUP(judgement_free)
    struct judgement judgement = {
        .policy = policy, .world = world, .update = update, .folder = path_parent(update->path)
    };

    if (!judgement.folder)
        return UPDATE_NEEDS_ANSWER;
    if (update->kind == GUARDED_CONFIG && !update->is_link)
        return judge_config(&judgement, why);
    if (is_harmless(&judgement))
        return UPDATE_IS_HARMLESS;
    return UPDATE_NEEDS_ANSWER;
}
