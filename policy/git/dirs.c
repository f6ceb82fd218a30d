#include "policy/git/dirs.h"

#include <limits.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"

#define MAX_MODULE_DEPTH 16

static const struct rule opening = { EFFECT_OPENING, ORIGIN_DEFAULT, SUBJECT_OTHER, "--git" };
static const struct rule grant = { EFFECT_READ_WRITE, ORIGIN_DEFAULT, SUBJECT_OTHER, "--git" };

struct repository {
    struct git_site site;
    char *own;    /* this work tree's git directory, with its links resolved */
    char *common; /* the one it shares with other work trees, or NULL */
};

#define auto_repository CLEANUP(repository_free) struct repository

static void repository_free(struct repository *repo)
{
    free(repo->own);
    free(repo->common);
}

static bool holds(const struct world *world, const char *folder, const char *name)
{
    auto_free char *path = path_join(folder, name);

    return path && world->kind(path) != FILE_ABSENT;
}

char *git_read_pointer(const struct world *world, const char *folder, const char *name, const char *prefix)
{
    auto_free char *file = path_join(folder, name);
    auto_buf text = { 0 };
    const char *target;

    if (!file || world->read_file(file, PATH_MAX, &text) < 0)
        return NULL;
    while (text.length && strchr("\r\n", text.data[text.length - 1]))
        buf_cut(&text, text.length - 1);
    target = after_prefix(buf_text(&text), prefix);
    if (!target || !*target)
        return NULL;
    return strdup(target);
}

void locate_git_directories(const struct world *world, const char *work_tree, char **ret_own, char **ret_common)
{
    auto_free char *own = git_read_pointer(world, work_tree, ".git", "gitdir: ");
    auto_free char *common = NULL;

    *ret_own = *ret_common = NULL;
    if (resolve_links(world, work_tree, text_or(own, ".git"), NULL, ret_own) < 0)
        return;
    common = git_read_pointer(world, *ret_own, "commondir", "");
    if (common)
        resolve_links(world, *ret_own, common, NULL, ret_common);
}

char *locate_shared_git_directory(const struct world *world, const char *work_tree)
{
    char *own, *common;

    locate_git_directories(world, work_tree, &own, &common);
    if (!common)
        return own;
    free(own);
    return common;
}

static int locate(struct repository *repo)
{
    locate_git_directories(repo->site.world, repo->site.top, &repo->own, &repo->common);
    if (!repo->own)
        return -ENOMEM;
    return 0;
}

static const char *shared_directory(const struct repository *repo)
{
    return text_or(repo->common, repo->own);
}

/* Each pointer is protected as it is written, so that the links on its way stay too. */
static int close_all(const struct repository *repo)
{
    const struct git_site *site = &repo->site;
    const struct rule closed = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_GIT, "the git directory",
                                 .project = site->top };
    auto_free char *own = git_read_pointer(site->world, site->top, ".git", "gitdir: "), *common = NULL;
    int r = anchor_path(site->policy, site->world, &closed, site->top, ".git");

    if (r < 0)
        return r;
    if (own)
        r = anchor_path(site->policy, site->world, &closed, site->top, own);
    if (r < 0 || !repo->common)
        return r;
    common = git_read_pointer(site->world, repo->own, "commondir", "");
    return anchor_path(site->policy, site->world, &closed, repo->own, text_or(common, repo->common));
}

static bool leads_to(const struct repository *repo, const char *path, const char *wanted)
{
    auto_free char *resolved = NULL;

    return path && resolve_links(repo->site.world, repo->own, path, NULL, &resolved) == 0 &&
           text_equal(resolved, wanted);
}

/* A linked work tree's directory lies in its repository and names our `.git`; a submodule's names our top. */
static bool points_back(const struct repository *repo)
{
    auto_free char *back = git_read_pointer(repo->site.world, repo->own, "gitdir", "");
    auto_free char *config = path_join(repo->own, "config");
    auto_strv tops = { 0 };

    if (repo->common) {
        const char *place = path_below(repo->own, repo->common);
        const char *name = NULL;

        /* By the folder, not by the file: our .git could be a link to another work tree's. */
        auto_free char *top = NULL;

        if (place)
            name = after_prefix(place, "worktrees/");
        if (back && text_equal(path_name(back), ".git"))
            top = path_parent(back);
        return name && !strchr(name, '/') && leads_to(repo, top, repo->site.top) &&
               holds(repo->site.world, repo->common, "HEAD") && holds(repo->site.world, repo->common, "objects");
    }
    return config && git_config_values(repo->site.world, config, "core.worktree", &tops, NULL) == 0 && tops.count &&
           leads_to(repo, tops.items[tops.count - 1], repo->site.top);
}

typedef int module_visitor(const struct git_site *parent, const char *folder, int depth);

/* Visits the submodules' git directories. A name may hold slashes, so each is known by its HEAD and config. */
static int visit_modules(const struct git_site *site, const char *folder, const char *name, int depth,
                         module_visitor *visit)
{
    auto_free char *path = path_join(folder, name);
    auto_strv names = { 0 };
    char target[PATH_MAX];
    int r = 0;

    if (!path)
        return -ENOMEM;
    if (depth > MAX_MODULE_DEPTH || site->world->read_link(path, target, sizeof(target)) != -EINVAL)
        return 0;
    if (holds(site->world, path, "HEAD") && holds(site->world, path, "config"))
        return visit(site, path, depth);
    site->world->list(path, &names);
    for (size_t i = 0; r == 0 && i < names.count; i++)
        r = visit_modules(site, path, names.items[i], depth + 1, visit);
    return r;
}

/* Leaves NULL for a submodule that is not checked out. */
static int find_module_top(const struct world *world, const char *folder, char **ret)
{
    auto_free char *config = path_join(folder, "config");
    auto_strv tops = { 0 };
    int r;

    if (!config)
        return -ENOMEM;
    r = git_config_values(world, config, "core.worktree", &tops, NULL);
    if (r < 0 || !tops.count)
        return r;
    return resolve_links(world, folder, tops.items[tops.count - 1], NULL, ret);
}

static int protect_named_by(const struct git_site *site, const char *folder)
{
    int r = protect_link_targets(site, folder);

    if (r < 0)
        return r;
    r = protect_configured(site, folder);
    if (r < 0)
        return r;
    return protect_user_configured(site);
}

static int protect_module(const struct git_site *parent, const char *folder, int depth)
{
    struct git_site site = *parent;
    auto_free char *top = NULL, *pointer = NULL;
    int r = find_module_top(site.world, folder, &top);

    if (r < 0)
        return r;
    site.top = top;
    site.is_removable = true;
    r = protect_named_by(&site, folder);
    if (r < 0)
        return r;
    if (top)
        pointer = path_join(top, ".git");
    /* A repository that has taken the submodule's place is a nested one. */
    if (pointer && site.world->kind(pointer) < FILE_FOLDER)
        r = protect_git_pointer(&site, top);
    if (r < 0)
        return r;
    return visit_modules(&site, folder, "modules", depth + 1, protect_module);
}

static int protect_what_git_runs(const struct repository *repo)
{
    const struct git_site *site = &repo->site;
    int r = protect_named_by(site, shared_directory(repo));

    if (r < 0)
        return r;
    if (repo->common)
        r = protect_configured(site, repo->own);
    if (r < 0)
        return r;
    if (repo->common)
        r = visit_modules(site, repo->common, "modules", 1, protect_module);
    if (r < 0)
        return r;
    return visit_modules(site, repo->own, "modules", 1, protect_module);
}

static int protect_project(struct policy *policy, const struct world *world, const struct git_settings *user,
                           const char *project)
{
    auto_repository repo = { .site = {
                                 .policy = policy, .reach = policy, .world = world, .user = user, .top = project } };
    int r = locate(&repo);

    if (r < 0)
        return r;
    r = close_all(&repo);
    if (r < 0)
        return r;
    return protect_what_git_runs(&repo);
}

int add_git_rules(struct policy *policy, const struct world *world)
{
    auto_git_settings user = { 0 };
    int r = read_user_git_settings(world, policy, &user);

    for (size_t i = 0; r == 0 && i < policy->projects.count; i++)
        r = protect_project(policy, world, &user, policy->projects.items[i]);
    return r;
}

static int protect_module_directory(const struct git_site *parent, const char *folder, int depth)
{
    struct git_site site = *parent;
    int r;

    site.is_removable = true;
    r = protect_git_directory(&site, folder);
    if (r < 0)
        return r;
    return visit_modules(&site, folder, "modules", depth + 1, protect_module_directory);
}

static int protect_directories(const struct repository *repo)
{
    const char *folders[] = { repo->own, repo->common };
    int r = 0;

    for (size_t i = 0; r == 0 && i < COUNT(folders) && folders[i]; i++) {
        r = protect_git_directory(&repo->site, folders[i]);
        if (r == 0)
            r = visit_modules(&repo->site, folders[i], "modules", 1, protect_module_directory);
    }
    return r;
}

int add_nested_git_rules(const struct git_site *site)
{
    auto_repository repo = { .site = *site };
    auto_free char *dot_git = path_join(site->top, ".git");
    int r = locate(&repo);

    if (r < 0)
        return r;
    if (!dot_git)
        return -ENOMEM;
    if (!text_equal(dot_git, repo.own) || site->world->kind(dot_git) < FILE_FOLDER)
        r = protect_git_pointer(site, site->top);
    if (r < 0)
        return r;
    r = protect_directories(&repo);
    if (r < 0)
        return r;
    return protect_what_git_runs(&repo);
}

/* Whether `folder` is the project's own `.git`, or lies where the command could write anyway. */
static bool only_git_closes(const struct policy *policy, const char *folder)
{
    auto_free char *parent = path_parent(folder);
    const struct rule *rule = policy_judge(policy, folder, NEED_ATTRIBUTES).rule;

    return parent && rule && rule->subject == SUBJECT_GIT && policy_allows(policy, parent, NEED_CONTENT);
}

int open_git_directories(struct policy *policy, const struct world *world, const char *project)
{
    auto_repository repo = { .site = { .policy = policy, .world = world, .top = project } };
    const char *shared;
    bool ours;
    int r = locate(&repo);

    if (r < 0)
        return r;
    shared = shared_directory(&repo);
    ours = points_back(&repo);
    if (world->kind(shared) == FILE_PLAIN)
        return 0;
    /* An opening lifts whatever default rule it lies in, so a stray pointer must not get one. */
    if (!ours && !only_git_closes(policy, shared) && !policy_allows(policy, shared, NEED_ATTRIBUTES)) {
        world->warn("--git leaves %s read-only, as it does not point back to this project; add --write %s", shared,
                    shared);
        return 0;
    }
    r = protect_directories(&repo);
    if (r < 0)
        return r;
    /* The openings come last, as an answer may open git while the command runs. */
    if (repo.common && path_within(repo.own, shared))
        r = anchor_literally(policy, &opening, repo.own);
    if (r < 0)
        return r;
    r = anchor_literally(policy, &opening, shared);
    if (r < 0 || !ours)
        return r;
    return anchor_literally(policy, &grant, shared);
}
