/*
 * Hands a descriptor to a tracee, which ptrace has no request for.
 *
 * With its signals blocked, the thread is made to call socket(), bind(), getsockname(), recvmsg(), dup3() over the
 * socket or over the descriptor that is to be replaced, and close(). It binds with no name and the supervisor sends to
 * it, so that no injected call takes an address from memory that another thread could change.
 */
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>

#include "tracer/linux/abi/tracee.h"
#include "tracer/linux/call.h"

/* What the injected calls need in the tracee's memory; it goes below the stack, whose bytes are put back. */
struct scratch {
    /* The kernel picks a name of five characters in the abstract namespace. A goroutine has little stack to spare. */
    struct {
        sa_family_t family;
        char name[6];
    } address;
    socklen_t address_length;
    struct msghdr message;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

/* As a target: the number that open() would give. */
#define LOWEST_FREE (-1)

struct injection {
    pid_t tid;
    const struct user_regs_struct *saved;
    int fd; /* ours until the tracee has it, so that /proc always shows somebody holding the file */
    int target;
    bool close_on_exec;
    struct stat file;
    int step, nr; /* the call that is under way */
    uint64_t args[6];
    int socket, received; /* the tracee's descriptors, or -1 */
    int result;
    uint64_t signal_mask, scratch;
    struct scratch covered;
};

/*
 * Takes over the descriptor. Both return true while the tracee is to be resumed up to the end of its next call,
 * and false once `result` is the answer to its own call.
 */
bool injection_start(struct injection *injection, pid_t tid, const struct user_regs_struct *saved, uint64_t stack,
                     struct replacement what);
bool injection_step(struct injection *injection, long outcome);

/* Whether a trapped call is the one that was injected. */
bool injection_expects(const struct injection *injection, int nr, const uint64_t args[6]);
