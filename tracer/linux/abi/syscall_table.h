/* One row for each system call that the filter does not simply allow. It drives the filter and the decoder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The position of an argument; the first is ARG(0). It is stored plus one, so that 0 means "no such argument". */
#define ARG(n) ((n) + 1)

/* A prctl() that no kernel knows, which the filter answers with an errno that no kernel gives. */
#define PROBE_PRCTL 0x7374696c
#define PROBE_ERRNO 4001

/* Another, by which a stile inside the run sends a request to its supervisor. It returns a file with the reply. */
#define REQUEST_PRCTL 0x7374696d

/* The broker gives PROBE_ERRNO to any call with -1 for its first argument and this for its sixth. */
#define PROBE_MARK 0x7374696c65707262

/* The kinds that the broker makes itself come before CALL_ACCESS. */
enum call_kind {
    CALL_REFUSE,
    CALL_OPEN,
    CALL_OPEN_HOW,
    CALL_MKDIR,
    CALL_MKNOD,
    CALL_SYMLINK,
    CALL_LINK,
    CALL_UNLINK,
    CALL_RENAME,
    CALL_BIND,
    CALL_TRUNCATE,
    CALL_CHMOD,
    CALL_CHOWN,
    CALL_UTIME,
    CALL_UTIMES,
    CALL_UTIMENS,
    CALL_SETXATTR,
    CALL_SETXATTR_AT,
    CALL_REMOVEXATTR,
    CALL_SET_FLAGS,
    CALL_FILE_SETATTR,
    CALL_OPEN_QUEUE,
    CALL_CONNECT,
    CALL_SOCKET,
    CALL_SEND_TO,
    CALL_SEND_MESSAGE,
    CALL_SEND_MESSAGES,
    CALL_LISTEN,
    CALL_RECEIVE_FROM,
    CALL_RECEIVE_MESSAGE,
    CALL_PEER_NAME,
    CALL_ACCESS,
    CALL_CUT,
    CALL_LOCK,
    CALL_EXEC,
    CALL_SET_UID,
    CALL_SET_GID,
    CALL_SET_RIGHTS,
    CALL_CHROOT,
    CALL_SET_HANDLER,
    CALL_ATTACH,
    CALL_KILL,
    CALL_REQUEST,
    CALL_KINDS,
};

/* The filter is made once, with a group in place of each action. A run says what each group gets. */
enum group {
    GROUP_TRAPPED,
    GROUP_ANSWERED, /* the filter itself fails the call with the row's `error` */
    GROUP_READ,     /* access(R_OK), and the opens that a row's condition lets pass, for runs that watch reads */
    GROUP_CUT,      /* trapped where somebody wants to keep what an open file is about to lose */
    GROUP_IDENTITY, /* trapped where the command has the privilege to become someone else */
    GROUP_DUMPABLE, /* succeeds with no effect, unless the supervisor can read any process */
    GROUP_NETWORK,  /* trapped where the network is limited */
    GROUP_HOSTS,    /* trapped under host rules */
    GROUP_HANDLER,  /* trapped where a signal can fail a trapped call, and ptrace can prevent that */
    GROUP_ATTACH,   /* trapped where stile may be tracing the process itself, and refused like the next */
    GROUP_TRACING,  /* refused where no floor keeps the command from other processes */
    GROUP_UNTRACED, /* refused under ptrace */
    GROUP_CLONE3,   /* absent under ptrace, as its flags are in memory */
    GROUPS,
};

/* For `any`: the argument is a pointer, and is not null. */
#define NOT_NULL UINT32_MAX

/* Holds if the argument, cut to 32 bits, has a bit of `any` or is in `list`; with neither, if it is `value`. */
struct condition {
    uint8_t arg;
    uint32_t value, any;
    const uint32_t *list;
    size_t list_length;
};

struct syscall_row {
    int nr;
    const char *name;
    enum call_kind kind;
    uint8_t fd, path;   /* what it acts on; without a path, the descriptor itself */
    uint8_t fd2, path2; /* the new name of a rename or link */
    uint8_t flags;
    uint8_t value;      /* the first of the arguments that are particular to the kind */
    uint8_t count;      /* how many ids it sets, or how many bytes an ioctl reads */
    uint8_t send_flags; /* with MSG_FASTOPEN among them the call connects, and is trapped in every run */
    int implied;        /* flags that the call stands for */
    struct condition when[2];
    uint32_t unless; /* bits of the first condition's argument that let the call pass untrapped */
    enum group group;
    int error;
    const char *why; /* for CALL_REFUSE */
};

/* What differs by processor. */
struct architecture {
    uint32_t audit;
    const struct syscall_row *rows;
    size_t count;
    uint32_t stack_area; /* a first thread's stack lies where the upper half of an address is this or more */
};

extern const struct architecture architecture;

/* NULL past the last row. */
const struct syscall_row *syscall_row_at(size_t index);

/* The row of a call, or NULL. */
const struct syscall_row *syscall_row_for(int nr, const uint64_t args[6]);

/* The group that the filter puts a call of this processor in. False if it simply allows the call. */
bool syscall_group_for(int nr, const uint64_t args[6], enum group *ret);
