#include "supervisor/isolate/new_namespaces.h"

#include <sched.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/text.h"
#include "policy/settings/settings.h"
#include "supervisor/isolate/loopback.h"

#define CONTAINER_NAMESPACES (CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWNET)

/* Why a user namespace, or a mount in one, may be refused. */
static const struct {
    const char *file, *value, *remedy;
} restrictions[] = {
    { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n",
      "AppArmor restricts user namespaces here; load stile's profile, as docs/modes.md shows" },
    { "/proc/sys/kernel/unprivileged_userns_clone", "0\n", "set the sysctl kernel.unprivileged_userns_clone to 1" },
    { "/proc/sys/user/max_user_namespaces", "0\n", "raise the sysctl user.max_user_namespaces" },
};

int namespaces_refused(struct error *error, int code, const char *what)
{
    const char *remedy = "in a container, its seccomp and AppArmor profiles must allow unshare and mount; or use "
                         "--mode local, which needs neither";

    for (size_t i = 0; i < COUNT(restrictions); i++) {
        auto_buf text = { 0 };

        if (read_file_at(AT_FDCWD, restrictions[i].file, 16, &text) == 0 &&
            text_equal(buf_text(&text), restrictions[i].value))
            remedy = restrictions[i].remedy;
    }
    return fail(error, code, "cannot %s: %s; %s", what, strerror(-code), remedy);
}

static int write_own(const char *name, const char *text)
{
    auto_close int fd = process_open(getpid(), name, O_WRONLY);

    if (fd < 0)
        return fd;
    return write_all(fd, text, strlen(text));
}

/* As under `unshare -r`, where the system's files belong to nobody that this root knows. */
static bool is_ordinary_user_mapped_to_root(void)
{
    auto_buf map = { 0 };
    char *rest;
    unsigned long outer, count;

    if (process_read(getpid(), "uid_map", &map) < 0 || strtoul(buf_text(&map), &rest, 10) != 0)
        return false;
    outer = strtoul(rest, &rest, 10);
    count = strtoul(rest, &rest, 10);
    return outer != 0 && count == 1;
}

static int namespaces_for(int mode)
{
    return mode == MODE_CONTAINER ? CONTAINER_NAMESPACES : 0;
}

/* Root does without a user namespace where it can, so that files keep their owners. */
static int unshare_all(int flags, struct error *error)
{
    char users[64], groups[64];
    int r;

    if (geteuid() == 0 && unshare(flags) == 0)
        return is_ordinary_user_mapped_to_root();
    snprintf(users, sizeof(users), "%u %u 1", geteuid(), geteuid());
    snprintf(groups, sizeof(groups), "%u %u 1", getegid(), getegid());
    r = or_errno(unshare(CLONE_NEWUSER | flags));
    if (r == 0)
        r = write_own("setgroups", "deny");
    if (r == 0)
        r = write_own("uid_map", users);
    if (r == 0)
        r = write_own("gid_map", groups);
    if (r >= 0)
        return true;
    return namespaces_refused(error, r, "make a user namespace");
}

int namespaces_make(int mode, struct error *error)
{
    int owns_one_id = unshare_all(CLONE_NEWNS | namespaces_for(mode), error), r;

    if (owns_one_id < 0 || mode != MODE_CONTAINER)
        return owns_one_id;
    r = loopback_bring_up();
    if (r < 0)
        return fail_with_cause(error, r, "cannot bring up the container's loopback");
    return owns_one_id;
}

static int stat_in_proc(pid_t pid, const char *name, struct stat *ret)
{
    auto_close int fd = process_open(pid, name, O_PATH);

    if (fd < 0)
        return fd;
    return or_errno(fstat(fd, ret));
}

int namespaces_join(int mode, pid_t keeper, int keeper_pidfd, struct error *error)
{
    struct stat owner, ours, theirs;
    int flags = namespaces_for(mode), r = stat_in_proc(keeper, ".", &owner);

    if (r == 0 && (owner.st_uid != geteuid() || owner.st_gid != getegid()))
        return fail(error, -EPERM, "the session's live runs have another user or group; see stile ps");
    if (r == 0)
        r = stat_in_proc(getpid(), "ns/user", &ours);
    if (r == 0)
        r = stat_in_proc(keeper, "ns/user", &theirs);
    if (r == 0 && ours.st_ino != theirs.st_ino)
        flags |= CLONE_NEWUSER;
    if (r == 0 && flags)
        r = or_errno(setns(keeper_pidfd, flags));
    if (r == 0)
        r = or_errno(unshare(CLONE_NEWNS));
    if (r < 0)
        return fail_with_cause(error, r, "cannot join the session's namespaces");
    return (flags & CLONE_NEWUSER) || is_ordinary_user_mapped_to_root();
}
