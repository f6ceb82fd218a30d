#include "policy/git/dirs.h"

#include <limits.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/git/config.h"
#include "policy/paths/anchor.h"
#include "policy/paths/pattern.h"

#define MAX_MODULE_DEPTH 16

static const char sensitive[] = "hooks config config* commondir gitdir info/attributes objects/info/alternates";

/* The same, for git directories that a run might add. The price is that `git worktree add` cannot work. */
static const char sensitive_nested[] =
    "worktrees/*/hooks worktrees/*/config* worktrees/*/commondir "
    "worktrees/*/gitdir worktrees/*/info/attributes worktrees/*/objects/info/alternates "
    "modules/*/hooks modules/*/config modules/*/commondir";

static const struct rule closed = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_GIT, "the git directory" };
static const struct rule protection = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_OTHER, "it decides what git runs" };
static const struct rule opening = { EFFECT_OPENING, ORIGIN_DEFAULT, SUBJECT_OTHER, "--git" };
static const struct rule grant = { EFFECT_READ_WRITE, ORIGIN_DEFAULT, SUBJECT_OTHER, "--git" };

struct repository {
    struct policy *policy;
    const struct world *world;
    const char *project;
    char *own;    /* this work tree's git directory, with its links resolved */
    char *common; /* the one it shares with other work trees, or NULL */
};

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

/* The path that follows `prefix` in a one-line file, or NULL. */
static char *read_pointer(const struct world *world, const char *folder, const char *name, const char *prefix)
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
    auto_free char *own = read_pointer(world, work_tree, ".git", "gitdir: ");
    auto_free char *common = NULL;

    *ret_own = *ret_common = NULL;
    if (resolve_links(world, work_tree, text_or(own, ".git"), NULL, ret_own) < 0)
        return;
    common = read_pointer(world, *ret_own, "commondir", "");
    if (common)
        resolve_links(world, *ret_own, common, NULL, ret_common);
}

/* Protects `path`, and says where it leads. */
static int close_off(const struct repository *repo, const char *folder, const char *path, char **ret_resolved)
{
    int r = anchor_path(repo->policy, repo->world, &closed, folder, path);

    if (r < 0)
        return r;
    return resolve_links(repo->world, folder, path, NULL, ret_resolved);
}

static int close_all(struct repository *repo)
{
    auto_free char *own = read_pointer(repo->world, repo->project, ".git", "gitdir: ");
    auto_free char *common = NULL;
    int r = anchor_path(repo->policy, repo->world, &closed, repo->project, ".git");

    if (r < 0)
        return r;
    r = close_off(repo, repo->project, text_or(own, ".git"), &repo->own);
    if (r < 0)
        return r;
    common = read_pointer(repo->world, repo->own, "commondir", "");
    if (common)
        r = close_off(repo, repo->own, common, &repo->common);
    if (r < 0)
        return r;
    return anchor_link_targets(repo->policy, repo->world, &protection, text_or(repo->common, repo->own),
                               "hooks config hooks/*");
}

static bool leads_to(const struct repository *repo, const char *path, const char *wanted)
{
    auto_free char *resolved = NULL;

    return path && resolve_links(repo->world, repo->own, path, NULL, &resolved) == 0 && text_equal(resolved, wanted);
}

/* A linked work tree's directory lies in its repository and names our `.git`; a submodule's names our top. */
static bool points_back(const struct repository *repo)
{
    auto_free char *back = read_pointer(repo->world, repo->own, "gitdir", "");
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
        return name && !strchr(name, '/') && leads_to(repo, top, repo->project) &&
               holds(repo->world, repo->common, "HEAD") && holds(repo->world, repo->common, "objects");
    }
    return config && git_config_values(repo->world, config, "core.worktree", &tops, NULL) == 0 && tops.count &&
           leads_to(repo, tops.items[tops.count - 1], repo->project);
}

static int protect_paths(const struct repository *repo, const char *folder, const struct strv *values)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < values->count; i++) {
        auto_free char *path = git_config_path(repo->world, folder, values->items[i]);

        if (!path)
            return -ENOMEM;
        if (!text_equal(path, "/dev/null"))
            r = anchor_path(repo->policy, repo->world, &protection, "/", path);
    }
    return r;
}

/* Protects the files that a configuration includes and, with the work tree `top`, the hooks folders that it names. */
static int protect_configured(const struct repository *repo, const char *folder, const char *name, const char *top)
{
    auto_free char *file = path_join(folder, name);
    auto_strv hooks = { 0 }, includes = { 0 };
    int r;

    if (!file)
        return -ENOMEM;
    r = git_config_values(repo->world, file, "core.hookspath", &hooks, &includes);
    if (r < 0)
        return r;
    r = protect_paths(repo, "/", &includes);
    if (r < 0 || !top)
        return r;
    return protect_paths(repo, top, &hooks);
}

static int open_module(const struct repository *repo, const char *folder, int depth);

/* Visits the submodules' git directories. A name may hold slashes, so each is known by its HEAD and config. */
static int visit_modules(const struct repository *repo, const char *folder, const char *name, int depth,
                         int (*visit)(const struct repository *repo, const char *folder, int depth))
{
    auto_free char *path = path_join(folder, name);
    auto_strv names = { 0 };
    char target[PATH_MAX];
    int r = 0;

    if (!path)
        return -ENOMEM;
    if (depth > MAX_MODULE_DEPTH || repo->world->read_link(path, target, sizeof(target)) != -EINVAL)
        return 0;
    if (holds(repo->world, path, "HEAD") && holds(repo->world, path, "config"))
        return visit(repo, path, depth);
    repo->world->list(path, &names);
    for (size_t i = 0; r == 0 && i < names.count; i++)
        r = visit_modules(repo, path, names.items[i], depth + 1, visit);
    return r;
}

/* An included file can set all that the configuration itself can, and often lies in the work tree. */
static int protect_includes(const struct repository *repo, const char *folder, int depth)
{
    int r = protect_configured(repo, folder, "config", NULL);

    if (r < 0)
        return r;
    r = protect_configured(repo, folder, "config.worktree", NULL);
    if (r < 0)
        return r;
    return visit_modules(repo, folder, "modules", depth + 1, protect_includes);
}

static int open_git_directory(const struct repository *repo, const char *folder, const char *top, int depth)
{
    int r = anchor_each(repo->policy, repo->world, &protection, folder, sensitive);

    if (r < 0)
        return r;
    r = anchor_link_targets(repo->policy, repo->world, &protection, folder, "hooks/*");
    if (r < 0)
        return r;
    if (top)
        r = protect_configured(repo, folder, "config", top);
    if (r < 0)
        return r;
    if (top)
        r = protect_configured(repo, folder, "config.worktree", top);
    if (r < 0)
        return r;
    r = visit_modules(repo, folder, "modules", depth + 1, open_module);
    /* Last, as an answer may open git while the command runs. */
    if (r < 0)
        return r;
    return anchor_literally(repo->policy, &opening, folder);
}

static int open_module(const struct repository *repo, const char *folder, int depth)
{
    auto_free char *config = path_join(folder, "config"), *top = NULL;
    auto_strv tops = { 0 };
    int r;

    if (!config)
        return -ENOMEM;
    r = git_config_values(repo->world, config, "core.worktree", &tops, NULL);
    if (r < 0)
        return r;
    if (tops.count)
        r = resolve_links(repo->world, folder, tops.items[tops.count - 1], NULL, &top);
    if (r < 0)
        return r;
    return open_git_directory(repo, folder, top, depth);
}

/* git's own files outside any repository: at their usual places, and where variables move them. */
static int list_user_files(const struct world *world, struct strv *files)
{
    static const struct {
        const char *variable, *name;
    } moved[] = { { "GIT_CONFIG_SYSTEM", "" }, { "GIT_CONFIG_GLOBAL", "" }, { "XDG_CONFIG_HOME", "/git/config" } };
    int r = strv_add_all(files, (char *[]){ "/etc/gitconfig", ".config/git/config", ".gitconfig", NULL });

    for (size_t i = 0; r == 0 && i < COUNT(moved); i++) {
        const char *value = world->variable(moved[i].variable);

        if (value && *value == '/' && !text_equal(value, "/dev/null"))
            r = strv_adopt(files, format_text("%s%s", value, moved[i].name));
    }
    return r;
}

static int protect_user_hooks(const struct repository *repo)
{
    auto_strv files = { 0 };
    int r = list_user_files(repo->world, &files);

    for (size_t i = 0; r == 0 && i < files.count; i++)
        r = protect_configured(repo, repo->world->home, files.items[i], repo->project);
    return r;
}

/* A rule costs time at each call, so a file gets one only if it is in reach, as in a repository of dotfiles. */
static int protect_user_file(const struct repository *repo, const char *file)
{
    auto_free char *resolved = NULL;
    int r = resolve_links(repo->world, repo->world->home, file, NULL, &resolved);

    if (r < 0)
        return r;
    if (policy_allows(repo->policy, resolved, NEED_CONTENT))
        r = anchor_path(repo->policy, repo->world, &protection, repo->world->home, file);
    if (r < 0)
        return r;
    return protect_configured(repo, repo->world->home, file, NULL);
}

int add_user_git_rules(struct policy *policy, const struct world *world)
{
    struct repository none = { policy, world };
    auto_strv files = { 0 };
    int r = list_user_files(world, &files);

    for (size_t i = 0; r == 0 && i < files.count; i++)
        r = protect_user_file(&none, files.items[i]);
    return r;
}

/* Whether `folder` is the project's own `.git`, or lies where the command could write anyway. */
static bool only_git_closes(const struct repository *repo, const char *folder)
{
    auto_free char *parent = path_parent(folder);
    const struct rule *rule = policy_judge(repo->policy, folder, NEED_CONTENT).rule;

    return parent && rule && rule->subject == SUBJECT_GIT && policy_allows(repo->policy, parent, NEED_CONTENT);
}

static int open_all(const struct repository *repo)
{
    const char *shared = text_or(repo->common, repo->own);
    bool ours = points_back(repo);
    int r;

    /* An opening lifts whatever default rule it lies in, so a stray pointer must not get one. */
    if (!ours && !only_git_closes(repo, shared) && !policy_allows(repo->policy, shared, NEED_CONTENT)) {
        repo->world->warn("--git leaves %s read-only, as it does not point back to this project; add --write %s",
                          shared, shared);
        return 0;
    }
    r = anchor_each(repo->policy, repo->world, &protection, shared, sensitive_nested);
    if (r < 0)
        return r;
    r = protect_user_hooks(repo);
    if (r < 0)
        return r;
    if (repo->common && path_within(repo->own, shared))
        r = open_git_directory(repo, repo->own, repo->project, 0);
    if (r < 0)
        return r;
    r = open_git_directory(repo, shared, repo->project, 0);
    if (r < 0 || !ours)
        return r;
    return anchor_literally(repo->policy, &grant, shared);
}

int add_git_rules(struct policy *policy, const struct world *world, const char *project, bool writable)
{
    CLEANUP(repository_free) struct repository repo = { policy, world, project };
    int r = close_all(&repo);

    if (r < 0)
        return r;
    r = protect_includes(&repo, repo.own, 0);
    if (r < 0)
        return r;
    if (repo.common)
        r = protect_includes(&repo, repo.common, 0);
    if (r < 0 || !writable)
        return r;
    return open_all(&repo);
}

bool git_would_open(const struct world *world, const char *folder, const char *path)
{
    auto_free char *names = strdup(sensitive);
    const char *inside = path_below(path, folder);

    if (!names || !inside || !*inside || world->kind(folder) != FILE_FOLDER)
        return false;
    for (char *rest = names, *name; (name = strsep(&rest, " "));)
        if (pattern_relate(name, inside, false) >= SAME)
            return false;
    return true;
}
