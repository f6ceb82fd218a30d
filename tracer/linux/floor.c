#include "tracer/linux/floor.h"

#include <linux/landlock.h>
#include <sys/prctl.h>

#include "policy/paths/pattern.h"
#include "tracer/linux/abi/kernel.h"

#define CHANGES                                                                                       \
    (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | \
     LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |       \
     LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK |    \
     LANDLOCK_ACCESS_FS_MAKE_SYM)

int floor_abi(void)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

    if (abi < 0)
        return 0;
    return (int)abi;
}

/*
 * Truncation is left to the broker. Were that right handled here, the kernel would walk from every file that is opened,
 * even for reading, up to the root.
 */
static int new_ruleset(int abi)
{
    uint64_t handled = CHANGES | (abi >= 2 ? FLOOR_ACCESS_REFER : 0);

    return or_errno(syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0));
}

static int grant(int ruleset, int fd, uint64_t access)
{
    struct landlock_path_beneath_attr rule = { .allowed_access = access, .parent_fd = fd };

    return or_errno(syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0));
}

/* What is absent needs no grant. */
static int grant_path(int ruleset, const char *path, int flags, uint64_t access)
{
    auto_close int fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC | flags);

    if (fd < 0)
        return 0;
    return grant(ruleset, fd, access);
}

int floor_lay(int abi, const struct policy *policy, bool binds_continue)
{
    static const char *const devices[] = { "/dev/null", "/dev/tty", "/dev/pts" };
    auto_close int ruleset = new_ruleset(abi);
    int r = 0;

    if (ruleset < 0)
        r = ruleset;
    for (size_t i = 0; r == 0 && i < COUNT(devices); i++)
        r = grant_path(ruleset, devices[i], 0, LANDLOCK_ACCESS_FS_WRITE_FILE);
    if (r == 0 && policy->has_own_console)
        r = grant_path(ruleset, "/dev/console", 0, LANDLOCK_ACCESS_FS_WRITE_FILE);
    for (size_t i = 0; r == 0 && binds_continue && i < policy->count; i++)
        if (policy->rules[i].effect == EFFECT_READ_WRITE && !pattern_wildcard(policy->rules[i].pattern))
            r = grant_path(ruleset, policy->rules[i].path, O_DIRECTORY, LANDLOCK_ACCESS_FS_MAKE_SOCK);
    if (r < 0)
        return r;
    return or_errno(syscall(SYS_landlock_restrict_self, ruleset, 0));
}

int floor_lay_for_socket(int abi, int folder)
{
    auto_close int ruleset = new_ruleset(abi);
    int r;

    if (ruleset < 0)
        return ruleset;
    r = grant(ruleset, folder, LANDLOCK_ACCESS_FS_MAKE_SOCK);
    if (r < 0)
        return r;
    r = or_errno(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    if (r < 0)
        return r;
    return or_errno(syscall(SYS_landlock_restrict_self, ruleset, 0));
}
