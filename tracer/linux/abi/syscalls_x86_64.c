/* The calls that x86-64 kept from before the *at family. */
#include <linux/audit.h>

#include "base/cleanup.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/abi/syscall_table.h"

#define BY_PATH(name, kind) SYS_##name, #name, kind, .path = ARG(0)

static const struct syscall_row rows[] = {
    { BY_PATH(open, CALL_OPEN), .flags = ARG(1), .value = ARG(2), .when = { { ARG(1), .any = O_CHANGING } },
      .unless = O_PATH },
    { BY_PATH(creat, CALL_OPEN), .value = ARG(1), .implied = O_WRONLY | O_CREAT | O_TRUNC },
    { BY_PATH(mkdir, CALL_MKDIR), .value = ARG(1) },
    { BY_PATH(mknod, CALL_MKNOD), .value = ARG(1) },
    { SYS_symlink, "symlink", CALL_SYMLINK, .value = ARG(0), .path = ARG(1) },
    { BY_PATH(link, CALL_LINK), .path2 = ARG(1) },
    { BY_PATH(unlink, CALL_UNLINK) },
    { BY_PATH(rmdir, CALL_UNLINK), .implied = AT_REMOVEDIR },
    { BY_PATH(rename, CALL_RENAME), .path2 = ARG(1) },
    { BY_PATH(chmod, CALL_CHMOD), .value = ARG(1) },
    { BY_PATH(chown, CALL_CHOWN), .value = ARG(1) },
    { BY_PATH(lchown, CALL_CHOWN), .value = ARG(1), .implied = AT_SYMLINK_NOFOLLOW },
    { BY_PATH(utime, CALL_UTIME), .value = ARG(1) },
    { BY_PATH(utimes, CALL_UTIMES), .value = ARG(1) },
    { SYS_futimesat, "futimesat", CALL_UTIMES, .fd = ARG(0), .path = ARG(1), .value = ARG(2) },
    { BY_PATH(access, CALL_ACCESS), .value = ARG(1), .when = { { ARG(1), .any = W_OK } } },
};

/* The kernel puts the stack in the top 16 GiB, and other mappings below those. */
const struct architecture architecture = { AUDIT_ARCH_X86_64, rows, COUNT(rows), .stack_area = 0x7ffb };
