/* arm64 has only the calls that all processors share. */
#include <linux/audit.h>

#include "tracer/linux/abi/syscall_table.h"

const struct architecture architecture = { AUDIT_ARCH_AARCH64, NULL, 0 };
