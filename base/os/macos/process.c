/* The part of tracer/process.h and run/tree.h that portable code calls, from libproc. */
#include "base/os/process.h"

#include <libproc.h>
#include <sys/param.h>
#include <sys/proc.h>

#include "base/os/tree.h"

#define ROOM_FOR_NEWCOMERS 256

int process_stat(pid_t pid, struct process_stat *ret)
{
    struct proc_bsdinfo info;

    if (proc_pidinfo(pid, PROC_PIDTBSDINFO, 0, &info, sizeof(info)) != (int)sizeof(info))
        return -ESRCH;
    *ret = (struct process_stat){
        .state = info.pbi_status == SZOMB ? 'Z' : 'R',
        .parent = (pid_t)info.pbi_ppid,
        .group = (pid_t)info.pbi_pgid,
        .foreground = (pid_t)info.e_tpgid,
        .terminal = (dev_t)info.e_tdev == NODEV ? 0 : (dev_t)info.e_tdev,
        .started = info.pbi_start_tvsec * 1000000 + info.pbi_start_tvusec,
    };
    return 0;
}

/* Only a container holds such a descriptor. */
int process_stat_from(int fd, struct process_stat *ret)
{
    (void)fd, (void)ret;
    return -ENOTSUP;
}

void tree_descendants(struct pids *found)
{
    int room = proc_listallpids(NULL, 0) + ROOM_FOR_NEWCOMERS;
    auto_free pid_t *all = calloc((size_t)room, sizeof(*all));
    int count = all ? proc_listallpids(all, room * (int)sizeof(*all)) : 0;

    for (int i = 0; i < count; i++)
        if (process_descends(all[i], getpid()))
            pids_add(found, all[i]);
}
