#include "supervisor/limits/cgroup_parent.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_CGROUP_FILE (1 << 20)

/* systemd gives every unit a pids.max against fork bombs. A lower one than this is taken for a budget. */
#define LOWEST_ROUTINE_TASKS 4096

/* Each file is absent or empty, or starts with "max", unless it limits its cgroup. */
static const char *const limit_files[] = {
    "memory.max", "memory.high", "memory.swap.max", "memory.swap.high", "memory.zswap.max",
    "cpu.max",    "io.max",      "cpuset.cpus",     "cpuset.mems",
};

static int read_attribute(const char *cgroup, const char *name, struct buf *out)
{
    auto_free char *path = path_join(cgroup, name);
    int r;

    if (!path)
        return -ENOMEM;
    r = read_file_at(AT_FDCWD, path, MAX_CGROUP_FILE, out);
    if (r < 0)
        return r;
    for (char *at = out->data; at && (at = strchr(at, '\n'));)
        *at = ' ';
    return 0;
}

static bool attribute_has_word(const char *cgroup, const char *name, const char *word)
{
    auto_buf text = { 0 };

    return read_attribute(cgroup, name, &text) == 0 && word_in_list(word, buf_text(&text));
}

static bool may_access(const char *cgroup, const char *name, int mode)
{
    auto_free char *path = path_join(cgroup, name);

    return path && faccessat(AT_FDCWD, path, mode, AT_EACCESS) == 0;
}

/* One with processes of its own cannot, but for the root. So the run's cgroup is mostly a sibling of the caller's. */
static bool hands_down_controllers(const char *cgroup)
{
    return attribute_has_word(cgroup, "cgroup.subtree_control", "memory") &&
           attribute_has_word(cgroup, "cgroup.subtree_control", "pids");
}

/* What cannot be read may be a limit. */
static bool is_limited_by(const char *cgroup, const char *name, struct buf *value)
{
    int r = read_attribute(cgroup, name, value);

    if (r < 0)
        return r != -ENOENT;
    return buf_text(value)[strspn(buf_text(value), " ")] && !after_prefix(buf_text(value), "max");
}

static int refuse_to_leave(const char *cgroup, const char *name, struct error *why)
{
    return fail(why, -EPERM, "a run's own cgroup would not be under the %s of %.500s", name, cgroup);
}

static int check_leaving(const char *cgroup, uint64_t *max_tasks, struct error *why)
{
    auto_buf tasks = { 0 };
    uint64_t count;

    for (size_t i = 0; i < COUNT(limit_files); i++) {
        auto_buf value = { 0 };

        if (is_limited_by(cgroup, limit_files[i], &value))
            return refuse_to_leave(cgroup, limit_files[i], why);
    }
    if (!is_limited_by(cgroup, "pids.max", &tasks))
        return 0;
    count = strtoull(buf_text(&tasks), NULL, 10);
    if (count < LOWEST_ROUTINE_TASKS)
        return refuse_to_leave(cgroup, "pids.max", why);
    *max_tasks = SMALLER(*max_tasks, count);
    return 0;
}

static bool is_marked_by_systemd(const char *cgroup)
{
    static const char *const marks[] = { "user.delegate", "trusted.delegate" };

    for (size_t i = 0; i < COUNT(marks); i++) {
        char value;

        if (getxattr(cgroup, marks[i], &value, 1) == 1 && value == '1')
            return true;
    }
    return false;
}

/* Root can write every cgroup, so that says nothing. */
static bool is_delegated_to_root(const struct cgroup_position *position, const char *cgroup)
{
    /* The machine's own root has no type; the top of a container's view has. */
    bool is_in_container = may_access(position->mount, "cgroup.type", F_OK);
    char level[PATH_MAX];

    if (!position->has_systemd && (is_in_container || text_equal(cgroup, position->own)))
        return true;
    copy_text(level, sizeof(level), cgroup);
    for (; !text_equal(level, position->mount); path_cut_name(level))
        if (is_marked_by_systemd(level))
            return true;
    return false;
}

static bool is_delegated(const struct cgroup_position *position, const char *cgroup)
{
    /* To move a process takes the second, in the common ancestor of both cgroups. */
    if (!may_access(cgroup, ".", W_OK) || !may_access(cgroup, "cgroup.procs", W_OK))
        return false;
    return position->user != 0 || is_delegated_to_root(position, cgroup);
}

int cgroup_parent_choose(const struct cgroup_position *position, struct cgroup_parent *ret, struct error *why)
{
    struct cgroup_parent parent = { .max_tasks = UNLIMITED_TASKS };
    char left[PATH_MAX];

    if (!path_within(position->own, position->mount) || !copy_text(parent.path, sizeof(parent.path), position->own))
        return fail(why, -EINVAL, "stile's own cgroup cannot be found in %s", position->mount);
    copy_text(left, sizeof(left), position->own);
    for (; !hands_down_controllers(parent.path); path_cut_name(parent.path))
        if (text_equal(parent.path, position->mount))
            return fail(why, -ENOTSUP, "no cgroup from %.500s upwards hands down the memory and pids controllers",
                        position->own);
    if (!is_delegated(position, parent.path))
        return fail(why, -EACCES, "%.500s is not delegated to this user", parent.path);
    for (; !text_equal(left, parent.path); path_cut_name(left)) {
        int r = check_leaving(left, &parent.max_tasks, why);

        if (r < 0)
            return r;
    }
    *ret = parent;
    return 0;
}

/* NULL if /proc names none, or if the mount shows another part of the hierarchy than the one that /proc starts at. */
static char *find_own_cgroup(void)
{
    static const char label[] = "\n0::";
    auto_buf lines = { 0 };
    auto_free char *folder = NULL;
    char pid[16];
    char *path;

    buf_add_char(&lines, '\n');
    if (process_read(getpid(), "cgroup", &lines) < 0)
        return NULL;
    path = strstr(buf_text(&lines), label);
    if (!path)
        return NULL;
    path += strlen(label);
    path[strcspn(path, "\n")] = '\0';
    if (path_within(path, "/.."))
        return NULL;
    if (text_equal(path, "/"))
        *path = '\0';
    folder = format_text(CGROUP_MOUNT "%s", path);
    snprintf(pid, sizeof(pid), "%d", getpid());
    if (!folder || !attribute_has_word(folder, "cgroup.procs", pid))
        return NULL;
    return take_pointer(&folder);
}

int cgroup_parent_find(struct cgroup_parent *ret, struct error *why)
{
    struct cgroup_position position = { .mount = CGROUP_MOUNT };
    auto_free char *own = NULL;
    struct statfs fs;

    if (statfs(CGROUP_MOUNT, &fs) < 0 || fs.f_type != CGROUP2_SUPER_MAGIC)
        return fail(why, -ENOTSUP, "cgroup v2 is not mounted at " CGROUP_MOUNT);
    own = find_own_cgroup();
    position.own = text_or(own, "");
    position.user = geteuid();
    position.has_systemd = access("/run/systemd/system", F_OK) == 0;
    return cgroup_parent_choose(&position, ret, why);
}
