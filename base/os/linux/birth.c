#include "base/os/birth.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

struct file_birth file_birth(const char *path)
{
    struct file_birth birth = { "" };
    struct statx st;

    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &st) == 0 && (st.stx_mask & STATX_BTIME) &&
        st.stx_btime.tv_sec)
        snprintf(birth.text, sizeof(birth.text), "%llx-%llx.%x", st.stx_ino, st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
    return birth;
}
