#include "tracer/linux/abi/registers.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "base/os/linux/proc.h"
#include "base/text.h"

#define NAP_MICROSECONDS 200
#define MAX_NAPS 250

int registers_of_tracee(pid_t tid, struct registers *ret)
{
    struct user_regs_struct raw;
    struct iovec room = { &raw, sizeof(raw) };

    if (ptrace(PTRACE_GETREGSET, tid, (void *)NT_PRSTATUS, &room) < 0)
        return last_error();
    if (room.iov_len != sizeof(raw))
        return -ENOEXEC;
    *ret = (struct registers){ (1ULL << register_layout.count) - 1 };
    for (unsigned i = 0; i < register_layout.count; i++)
        memcpy(&ret->values[i], (const char *)&raw + register_layout.offsets[i], sizeof(ret->values[i]));
    return 0;
}

/* The line holds the call's number, its six arguments, the stack pointer and the program counter. */
static int parse_call(const char *line, struct registers *ret)
{
    enum { STACK_POINTER = 7, PROGRAM_COUNTER, FIELDS };
    uint64_t fields[FIELDS];
    char *at = (char *)line;

    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = strtoull(at, &at, 0);
    if (!fields[PROGRAM_COUNTER])
        return -ESRCH;
    *ret = (struct registers){ 1ULL << register_layout.stack_pointer | 1ULL << register_layout.program_counter };
    ret->values[register_layout.stack_pointer] = fields[STACK_POINTER];
    ret->values[register_layout.program_counter] = fields[PROGRAM_COUNTER];
    return 0;
}

int registers_of_sleeper(pid_t tid, struct registers *ret)
{
    /* A thread whose call has just been received may not have gone to sleep yet. */
    for (int i = 0; i < MAX_NAPS; i++) {
        auto_buf line = { 0 };
        int r = process_read(tid, "syscall", &line);

        if (r < 0)
            return r;
        if (!after_prefix(buf_text(&line), "running"))
            return parse_call(buf_text(&line), ret);
        usleep(NAP_MICROSECONDS);
    }
    return -EAGAIN;
}
