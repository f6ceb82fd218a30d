/* The kernel's numbers that are newer than Debian 12's headers, or that it exports in none. */
#pragma once

#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

/* Since Linux 5.1 a new call has the same number on every processor. */
#define NR_fchmodat2 452
#define NR_setxattrat 463
#define NR_getxattrat 464
#define NR_removexattrat 466
#define NR_open_tree_attr 467
#define NR_file_setattr 469

/* The newest call that the table has been checked against (Linux 6.17). fchroot(), 472, will need chroot()'s row. */
#define NR_LAST_KNOWN 469

#define X32_CALL_BIT 0x40000000

#define ERESTARTSYS 512
#define ERESTARTNOINTR 513

/* The signal of a stop at the start or end of a call, under PTRACE_O_TRACESYSGOOD. */
#define CALL_STOP (SIGTRAP | 0x80)

#define FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#define FILTER_FLAG_RESTART_BEFORE_RECV (1UL << 6)
#define NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define NOTIF_SYNC_WAKE_UP 1UL

#define FLOOR_ACCESS_REFER (1ULL << 13)

/* "Find the route, and send nothing", to UDP and ping sockets. All others pass over it. glibc calls it MSG_PROXY. */
#define MSG_PROBE 0x10

/* O_TMPFILE without the O_DIRECTORY that is part of it. */
#define O_UNNAMED (O_TMPFILE & ~O_DIRECTORY)
#define O_CHANGING (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_UNNAMED)

/* The kernel takes every bit up to O_TMPFILE's but these four. */
#define O_KNOWN ((O_UNNAMED * 2 - 1) & ~074)

/* From Linux 7.2, openat2() fails with this errno for anything but a regular file. */
#define OPEN_ONLY_REGULAR (1ULL << 32)
#define ERROR_FILE_TYPE 134

#define EXT4_SETVERSION _IOW('f', 4, long)
#define EXT4_MIGRATE _IO('f', 9)

/* A 64-bit kernel takes this packed form, which is meant for 32-bit programs, from any program. */
#define BTRFS_SET_RECEIVED_SUBVOL_32 _IOWR(0x94, 37, char[192])

#define SHORTEST_SLICE_NS 100000

/* The kernel's header for struct sched_attr clashes with the C library's. */
struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

/* The first version of struct pidfd_info, from Linux 6.13. These ids are given whatever `wanted` is. */
struct thread_ids {
    uint64_t wanted, cgroup;
    uint32_t thread, process, parent, rest[9];
};

#define PIDFD_GET_IDS _IOWR(0xFF, 11, struct thread_ids)

/* The start of what rt_sigaction() takes, which the C library's struct sigaction is not. */
struct kernel_sigaction {
    uint64_t handler, flags;
};

struct xattr_arguments {
    uint64_t value;
    uint32_t size, flags;
};

/* IPV6_FLOWLABEL_MGR, whose header clashes with libc's. A flow label can carry a routing header. */
#define FLOW_LABEL_MANAGER 32
