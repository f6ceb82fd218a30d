/* What /proc says of any process. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/strv.h"

#define MAX_GENERATIONS 4096

struct process_stat {
    char state;
    pid_t parent, group;
    pid_t foreground; /* the group that has its terminal */
    dev_t terminal;   /* 0 without one */
    unsigned long long started;
};

/* Opens /proc/PID/`name`, close-on-exec. */
int process_open(pid_t pid, const char *name, int flags);

/* Appends the contents of /proc/PID/`name`. */
int process_read(pid_t pid, const char *name, struct buf *out);

int process_stat(pid_t pid, struct process_stat *ret);

/* The same from its `stat` file, which may be kept open. */
int process_stat_from(int fd, struct process_stat *ret);

/* The path of the program that it runs; "?" if that cannot be told. */
void process_program(pid_t pid, char *path, size_t size);

/* Its working directory, in `path`; NULL if that cannot be told. */
const char *process_cwd(pid_t pid, char *path, size_t size);

int process_arguments(pid_t pid, struct strv *argv);

/* A duplicate of one of a thread's descriptors, by pidfd_getfd(). */
int process_borrow(pid_t tid, int fd);

/* Whether it has a handler for the signal. */
bool process_catches(pid_t pid, int signal);

#define BIT_OF(signal) (1ULL << ((signal)-1))

/* The signals that do nothing to a process, by choice or by default, from SigIgn and SigCgt in its `status`. */
unsigned long long signals_without_effect(unsigned long long ignored, unsigned long long caught);

/* Whether the signal is one of those. */
bool process_ignores(pid_t pid, int signal);

/* Whether `pid` descends from `ancestor`. */
static inline bool process_descends(pid_t pid, pid_t ancestor)
{
    struct process_stat stat;

    for (int i = 0; i < MAX_GENERATIONS && pid > 1 && process_stat(pid, &stat) == 0; i++) {
        pid = stat.parent;
        if (pid == ancestor)
            return true;
    }
    return false;
}
