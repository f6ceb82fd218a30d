#include "tracer/linux/open_rights.h"

#include <fcntl.h>

#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "tracer/linux/members.h"
#include "tracer/linux/resolve.h"

static bool is_own_terminal(struct trap *trap, const struct stat *st)
{
    struct process_stat caller;

    return devices_has_stream(&trap->broker->devices, st) ||
           (process_stat(trap->caller.tid, &caller) == 0 && caller.terminal == st->st_rdev);
}

/* The supervisor may open much in /proc that the caller may not, its own memory for one. */
static bool is_harmless_proc_file(struct trap *trap, const struct place *place)
{
    const char *rest = after_prefix(place->path, "/proc/");
    long pid = 0;

    if (rest)
        pid = strtol(rest, NULL, 10);
    return place->placement == PLACE_KNOWN && (pid == trap->caller.tid || pid == caller_pid(&trap->caller)) &&
           word_in_list(path_name(place->path), "comm oom_score_adj coredump_filter");
}

bool trap_may_read_in_proc(struct trap *trap, const struct place *place)
{
    const char *rest = after_prefix(place->path, "/proc/");
    pid_t pid = 0;

    if (rest)
        pid = (pid_t)strtol(rest, NULL, 10);
    if (!rest)
        return text_equal(place->path, "/proc");
    if (!pid || pid == trap->caller.tid || is_member_of_sandbox(pid))
        return true;
    return (place->st.st_mode & S_IROTH) && !strstr(rest, "maps") && !strstr(rest, "fdinfo");
}

bool trap_may_read(struct trap *trap, const struct place *place)
{
    if (!trap->broker->policy->hides)
        return true;
    if (!S_ISBLK(place->st.st_mode))
        return trap_may(trap, OP_READ, place, NEED_READ);
    trap_refuse(trap, OP_READ, place->path, "a disk may hold the hidden files", -EACCES);
    return false;
}

static bool is_usual_device(struct trap *trap, const struct stat *st)
{
    enum device device = device_kind(st);

    if (device != DEVICE_OTHER &&
        (device != DEVICE_PSEUDO_TERMINAL || devices_made_terminal(&trap->broker->devices, st)))
        return true;
    return S_ISCHR(st->st_mode) && is_own_terminal(trap, st);
}

bool trap_may_write(struct trap *trap, enum op op, const struct place *place)
{
    const struct devices *devices = &trap->broker->devices;

    if (place->by_descriptor && devices_has_stream(devices, &place->st)) {
        trap_debug(trap, "%s %s: allow, as the command was handed it", op_name(op), place->path);
        return true;
    }
    if (in_procfs(place->fd, &place->st)) {
        trap_refuse(trap, op, place->path, "files in /proc control processes and the kernel", -EROFS);
        return is_harmless_proc_file(trap, place);
    }
    if (!is_usual_device(trap, &place->st))
        return trap_may(trap, op, place, NEED_CONTENT);
    trap_debug(trap, "%s %s: allow, as it is one of the usual devices", op_name(op), place->path);
    return true;
}

int serve_access(struct trap *trap)
{
    const struct call_arguments *arguments = &trap->arguments;
    auto_place(place);
    int r;

    trap->real_ids = !(arguments->flags & AT_EACCESS);
    r = path_resolve_existing(trap, &arguments->at, !(arguments->flags & AT_SYMLINK_NOFOLLOW), &place);
    if (r < 0)
        return r;
    r = trap_permits(trap, place.fd, (int)arguments->mode);
    if (r < 0)
        return r;
    /* git passes over a configuration that this refuses, and gives up on one that it then cannot open. */
    if (!(arguments->mode & W_OK))
        return trap_may_read(trap, &place) ? 0 : TRAP_REFUSED;
    /* Connecting to a socket needs write permission, and changes nothing. */
    if (S_ISSOCK(place.st.st_mode))
        return 0;
    if (!trap_may_write(trap, OP_ACCESS, &place))
        return -EROFS;
    return 0;
}
