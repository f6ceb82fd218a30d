#include "supervisor/net/dns_reader_main.h"

#include <sys/prctl.h>

#include "base/os/linux/allow_rules.h"
#include "base/os/signals.h"
#include "base/status.h"
#include "supervisor/net/dns_interpret.h"

#define LINK STDIN_FILENO
#define KILL BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)

int dns_reader_confine(void)
{
    struct sock_filter rules[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_AUDIT_ARCH, 1, 0),
        KILL,
        LOAD(nr),
        ALLOW_CALL(exit_group),
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        ALLOW_CALL(sigaltstack),
        ALLOW_CALL(mmap),
        ALLOW_CALL(munmap),
#endif
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_read, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 0, 3),
        LOAD(args[0]),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, LINK, 0, 1),
        ALLOW,
        KILL,
    };

    /* So a crash leaves no core file, and the command cannot write to this process's memory. */
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return last_error();
    return or_errno(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ COUNT(rules), rules }, 0, 0));
}

static int serve(void)
{
    struct {
        struct dns_question question;
        uint8_t reply[NS_MAXMSG];
    } packet;

    for (;;) {
        int length = or_errno(read(LINK, &packet, sizeof(packet)));
        struct dns_reading reading;

        /* A read with a time-out is not restarted after a stop. */
        if (length == -EINTR)
            continue;
        if (length == 0 || length == -EAGAIN)
            return 0;
        if (length < (int)sizeof(packet.question))
            return -EIO;
        packet.question.name[sizeof(packet.question.name) - 1] = '\0';
        dns_interpret(&packet.question, packet.reply, (size_t)length - sizeof(packet.question), &reading);
        if (write(LINK, &reading, sizeof(reading)) < 0)
            return -EIO;
    }
}

void dns_reader_main(void)
{
    struct inherited_signals inherited;

    /* The terminal's signals are for the command. */
    signals_block_all(&inherited);
    closefrom(LINK + 1);
    /* Whatever runs at exit() would make calls that the filter forbids. */
    if (dns_reader_confine() < 0 || serve() < 0)
        _exit(STATUS_FAILURE);
    _exit(0);
}
