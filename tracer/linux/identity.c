#include "tracer/linux/identity.h"

#include <linux/capability.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/os/linux/proc.h"
#include "tracer/linux/abi/kernel.h"

#define BIT(capability) (1ULL << (capability))
#define KEPT                                                                                                          \
    (BIT(CAP_CHOWN) | BIT(CAP_DAC_OVERRIDE) | BIT(CAP_FOWNER) | BIT(CAP_FSETID) | BIT(CAP_SETUID) | BIT(CAP_SETGID) | \
     BIT(CAP_KILL) | BIT(CAP_NET_BIND_SERVICE))

enum { ID_REAL, ID_EFFECTIVE, ID_SAVED, ID_FILES };

struct capabilities {
    struct __user_cap_header_struct header;
    struct __user_cap_data_struct sets[2];
};

static int get_capabilities(struct capabilities *ret)
{
    *ret = (struct capabilities){ .header.version = _LINUX_CAPABILITY_VERSION_3 };
    return or_errno(syscall(SYS_capget, &ret->header, ret->sets));
}

/* All that a run keeps lies in the first word. */
static int set_capabilities(uint64_t effective, uint64_t permitted, uint64_t inheritable)
{
    struct capabilities wanted = { { _LINUX_CAPABILITY_VERSION_3, 0 },
                                   { { (uint32_t)effective, (uint32_t)permitted, (uint32_t)inheritable } } };

    return or_errno(syscall(SYS_capset, &wanted.header, wanted.sets));
}

int identity_init(struct identity *identity)
{
    struct capabilities have;
    int count = getgroups(0, NULL), r = get_capabilities(&have);

    if (r < 0)
        return r;
    *identity = (struct identity){ geteuid(), getegid(), calloc((size_t)count + 1, sizeof(gid_t)), (size_t)count };
    if (!identity->groups)
        return -ENOMEM;
    identity->kept = have.sets[0].effective & KEPT;
    identity->own = have.sets[0].effective & (KEPT | BIT(CAP_SYS_PTRACE));
    identity->changed = getuid() != identity->uid || getgid() != identity->gid;
    identity->can_change = identity->kept || identity->changed;
    if (getgroups(count, identity->groups) < 0)
        return last_error();
    return 0;
}

bool identity_reads_anyone(const struct identity *identity)
{
    return identity->own & BIT(CAP_SYS_PTRACE);
}

bool identity_loses_callers(const struct identity *identity)
{
    return (identity->kept & (BIT(CAP_SETUID) | BIT(CAP_SETGID))) && !identity_reads_anyone(identity);
}

int identity_confine_command(const struct identity *identity)
{
    struct capabilities have;
    int r = get_capabilities(&have);

    if (r < 0)
        return r;
    /* no_new_privs alone keeps an exec from regaining them; the bounding set makes that plain to programs. */
    if (have.sets[0].effective & BIT(CAP_SETPCAP))
        for (int capability = 0; capability < 64; capability++)
            if (!(KEPT & BIT(capability)) && prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) < 0)
                break;
    return set_capabilities(identity->kept, identity->kept, have.sets[0].inheritable & identity->kept);
}

int identity_confine_supervisor(const struct identity *identity)
{
    return set_capabilities(identity->own, identity->own, 0);
}

/* The C library would change the groups of every thread. */
static int become(const struct identity *identity, uid_t uid, gid_t gid, const gid_t *groups, size_t count)
{
    if ((identity->own & BIT(CAP_SETGID)) && syscall(SYS_setgroups, count, groups) < 0)
        return last_error();
    /* The effective ids are what the other end of a socket is told. The ids for files follow them. */
    syscall(SYS_setresgid, -1, gid, -1);
    syscall(SYS_setresuid, -1, uid, -1);
    if ((uid_t)setfsuid((uid_t)-1) != uid || (gid_t)setfsgid((gid_t)-1) != gid)
        return -EPERM;
    return 0;
}

static unsigned long id_at(const char *field, int position)
{
    unsigned long id = 0;

    for (char *at = (char *)field; position-- >= 0;)
        id = strtoul(at, &at, 10);
    return id;
}

/* Capabilities in a user namespace of the caller's own count for nothing here. */
static bool shares_user_namespace(const struct caller *caller)
{
    auto_close int fd = process_open(caller->tid, "ns/user", O_PATH);
    struct stat theirs, ours;

    if (stat("/proc/self/ns/user", &ours) < 0)
        return errno == ENOENT;
    return fd >= 0 && fstat(fd, &theirs) == 0 && theirs.st_ino == ours.st_ino;
}

int identity_assume(const struct identity *identity, struct caller *caller, bool real)
{
    const char *uids, *gids, *listed, *capabilities;
    auto_free gid_t *groups = NULL;
    uint64_t effective;
    size_t count = 0;
    uid_t uid;
    int r;

    if (!identity->changed)
        return 0;
    uids = caller_status(caller, "Uid");
    gids = caller_status(caller, "Gid");
    listed = caller_status(caller, "Groups");
    capabilities = caller_status(caller, real ? "CapPrm" : "CapEff");
    if (!uids || !gids || !listed || !capabilities)
        return caller_status_error(caller);
    for (char *at = (char *)listed; *at >= '0' && *at <= '9'; at += *at == ' ') {
        if (array_grow(&groups, count, sizeof(*groups)) < 0)
            return -ENOMEM;
        groups[count++] = (gid_t)strtoul(at, &at, 10);
    }
    uid = (uid_t)id_at(uids, real ? ID_REAL : ID_FILES);
    if (real && uid != 0)
        effective = 0;
    else
        effective = strtoull(capabilities, NULL, 16) & identity->kept;
    if (effective && !shares_user_namespace(caller))
        effective = 0;
    r = become(identity, uid, (gid_t)id_at(gids, real ? ID_REAL : ID_FILES), groups, count);
    if (r == 0)
        r = set_capabilities(effective | (identity->own & ~identity->kept), identity->own, 0);
    if (r < 0)
        identity_restore(identity);
    if (r < 0)
        return r;
    return 1;
}

void identity_restore(const struct identity *identity)
{
    if (identity_confine_supervisor(identity) < 0 ||
        become(identity, identity->uid, identity->gid, identity->groups, identity->group_count) < 0)
        abort();
}
