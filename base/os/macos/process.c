/* Processes, from libproc. */
#include "base/os/process.h"

#include <libproc.h>
#include <sys/param.h>
#include <sys/proc.h>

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

void process_list(struct pids *pids)
{
    int room = proc_listallpids(NULL, 0) + ROOM_FOR_NEWCOMERS;
    auto_free pid_t *all = calloc((size_t)room, sizeof(*all));
    int count;

    if (!all)
        return;
    count = proc_listallpids(all, room * (int)sizeof(*all));
    /* The newest come first, and a parent is wanted before its children. */
    while (count-- > 0)
        if (all[count] > 0)
            pids_add(pids, all[count]);
}
