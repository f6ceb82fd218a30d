/* The tree of --mode container: a read-only toolchain, the session's own folders, and the project. */
#include <limits.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/host.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/pattern.h"
#include "supervisor/isolate/environment.h"
#include "supervisor/isolate/lend.h"
#include "supervisor/isolate/lend_leftovers.h"
#include "supervisor/isolate/other_work_trees.h"
#include "supervisor/isolate/toolchain.h"

static const char *const devices[] = {
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"
};

static const struct {
    const char *path, *target;
} links[] = {
    { "dev/fd", "/proc/self/fd" },       { "dev/stdin", "/proc/self/fd/0" }, { "dev/stdout", "/proc/self/fd/1" },
    { "dev/stderr", "/proc/self/fd/2" }, { "dev/ptmx", "pts/ptmx" },
};

static const struct {
    const char *type, *path;
    unsigned long flags;
    const char *options;
} fresh_mounts[] = {
    { "proc", "/proc", MS_NODEV | MS_NOEXEC },
    { "devpts", "/dev/pts", MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620" },
};

/* The container has terminals of its own in /dev/pts, so the caller's needs another name, where ttyname() looks too. */
static int show_terminal(struct mount_tree *tree)
{
    char name[PATH_MAX];

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (ttyname_r(fd, name, sizeof(name)) != 0)
            continue;
        tree->policy->has_own_console = true;
        return mount_tree_show(tree, name, "/dev/console");
    }
    return 0;
}

/* For `stile ps` and `stile stop`, wherever it is installed. */
static int show_stile(struct mount_tree *tree)
{
    auto_free char *program = own_program();

    if (!program)
        return 0;
    return mount_tree_show(tree, program, STILE_FOLDER "/stile");
}

static int add_shared_memory(struct mount_tree *tree)
{
    int r = mount_tree_make_folder(tree, "/dev/shm");

    if (r < 0)
        return r;
    r = mount_tree_share_memory(tree, "shm", "/dev/shm");
    if (r < 0)
        return r;
    return mount_tree_add_rule(tree, EFFECT_READ_WRITE, SUBJECT_SHARED_TEMPORARY, "temporary files", "/dev/shm");
}

static int add_kernel_folders(struct mount_tree *tree)
{
    int r = 0;

    for (size_t i = 0; r == 0 && i < COUNT(devices); i++)
        r = mount_tree_show(tree, devices[i], devices[i]);
    for (size_t i = 0; r == 0 && i < COUNT(links); i++)
        r = mount_tree_make_link(tree, links[i].path, links[i].target);
    for (size_t i = 0; r == 0 && i < COUNT(fresh_mounts); i++) {
        r = mount_tree_make_folder(tree, fresh_mounts[i].path);
        if (r < 0)
            return r;
        r = mount_tree_mount(tree, fresh_mounts[i].type, fresh_mounts[i].path, fresh_mounts[i].flags,
                             fresh_mounts[i].options);
    }
    return r;
}

static int add_own_folder(struct mount_tree *tree, const char *name, const char *path, enum subject subject)
{
    auto_free char *source = path_join(tree->session->path, name);
    int r;

    if (!source)
        return -ENOMEM;
    r = mount_tree_make_folder(tree, path);
    if (r < 0)
        return r;
    if (mkdirat(tree->store, name, 0700) == 0 && subject == SUBJECT_SHARED_TEMPORARY)
        r = or_errno(fchmodat(tree->store, name, 01777, 0));
    if (r < 0)
        return r;
    r = mount_tree_bind(tree, source, path, MOUNT_ATTR_NODEV);
    if (r < 0)
        return r;
    return mount_tree_add_rule(tree, EFFECT_READ_WRITE, subject, "the session's own", path);
}

static int add_project(struct mount_tree *tree, const char *project)
{
    const struct strv *projects = &tree->setup->policy.projects;
    int r;

    for (size_t i = 0; i < projects->count; i++)
        if (!text_equal(project, projects->items[i]) && path_within(project, projects->items[i]))
            return 0;
    r = mount_tree_make_folder(tree, project);
    if (r < 0)
        return r;
    return mount_tree_overlay(tree, project);
}

static int add_git_folder(struct mount_tree *tree, const char *path)
{
    int r = mount_tree_make_folder(tree, path);

    if (r < 0)
        return r;
    r = mount_tree_overlay(tree, path);
    if (r < 0)
        return r;
    return mount_tree_add_rule(tree, EFFECT_READ_WRITE, SUBJECT_OTHER, "the session's own", path);
}

/* A pattern may start above the project, and reach into it by a wildcard. */
static bool reaches_a_project(const struct policy *policy, const struct rule *rule)
{
    for (size_t i = 0; pattern_wildcard(rule->pattern) && i < policy->projects.count; i++)
        if (pattern_relate(rule->pattern, policy->projects.items[i], policy->ignore_case) != UNRELATED)
            return true;
    return false;
}

/* As a read-only folder above one does. */
static bool guards_a_project(const struct policy *policy, const struct rule *rule)
{
    for (size_t i = 0; rule->origin != ORIGIN_DEFAULT && i < policy->projects.count; i++)
        if (path_within(policy->projects.items[i], rule->path))
            return true;
    return reaches_a_project(policy, rule);
}

/* A copy is the session's own, protected names and all: they are held back when it is applied. */
static bool still_applies(const struct mount_tree *tree, const struct rule *rule)
{
    if (tree->setup->settings.shares_project)
        return mount_tree_is_project(tree, rule->path) ||
               (rule->effect != EFFECT_READ_WRITE && guards_a_project(tree->policy, rule));
    if (rule->effect == EFFECT_READ_WRITE)
        return rule->subject == SUBJECT_PROJECT;
    if (rule->origin != ORIGIN_USER)
        return false;
    return mount_tree_is_project(tree, rule->path) || reaches_a_project(tree->policy, rule);
}

static int add_copied_projects(struct mount_tree *tree)
{
    const struct strv *projects = &tree->setup->policy.projects;
    int r = 0;

    policy_forget_nested(tree->policy);
    for (size_t i = 0; r == 0 && i < tree->git_folders.count; i++)
        r = add_git_folder(tree, tree->git_folders.items[i]);
    for (size_t i = 0; r == 0 && i < projects->count; i++)
        r = add_project(tree, projects->items[i]);
    return r;
}

static int add_projects(struct mount_tree *tree)
{
    const struct strv *projects = &tree->setup->policy.projects;
    int r = 0;

    if (!tree->setup->settings.shares_project)
        return add_copied_projects(tree);
    for (size_t i = 0; r == 0 && i < tree->git_folders.count; i++)
        r = mount_tree_make_folder(tree, tree->git_folders.items[i]);
    for (size_t i = 0; r == 0 && i < projects->count; i++)
        r = mount_tree_make_folder(tree, projects->items[i]);
    if (r < 0)
        return r;
    return mount_tree_bind_projects(tree);
}

static int add_own_folders(struct mount_tree *tree)
{
    int r = add_own_folder(tree, "tmp", "/tmp", SUBJECT_SHARED_TEMPORARY);

    if (r < 0)
        return r;
    r = add_own_folder(tree, "var-tmp", "/var/tmp", SUBJECT_SHARED_TEMPORARY);
    if (r < 0)
        return r;
    return add_own_folder(tree, "home", tree->setup->world.home, SUBJECT_OTHER);
}

int build_container(struct mount_tree *tree)
{
    /* A later one may lie inside an earlier one. */
    static int (*const steps[])(struct mount_tree *) = {
        toolchain_add,   add_kernel_folders,   add_shared_memory,    show_terminal, show_stile,
        add_own_folders, lend_clear_leftovers, other_work_trees_add, lend_add,      add_projects,
    };
    const struct setup *setup = tree->setup;
    auto_buf lent_programs = { 0 };
    int r = lend_find(tree);

    if (r < 0)
        return r;
    lend_list_program_folders(tree, &lent_programs);
    r = reduce_environment(setup->world.home, buf_text(&lent_programs), &setup->settings.keep_env);
    if (r < 0)
        return r;
    r = mount_tree_mount(tree, "tmpfs", "/", MS_NODEV, "mode=755");
    mount_tree_sift_rules(tree, still_applies);
    for (size_t i = 0; r == 0 && i < COUNT(steps); i++)
        r = steps[i](tree);
    if (r < 0)
        return r;
    return or_errno(mount(NULL, PIN_PATH(tree->root), NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL));
}
