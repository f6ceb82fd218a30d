#include "store/undo/file_state.h"

#include <fcntl.h>

#include "base/os/linux/pin.h"

int file_state_apply(int fd, const struct file_state *state)
{
    /* Under another owner, a set-id bit would grant what it never did. */
    mode_t mode = state->mode & (fchownat(fd, "", state->uid, state->gid, AT_EMPTY_PATH) == 0 ? 07777 : 01777);

    if (!S_ISLNK(state->mode) && chmod(PIN_PATH(fd), mode) < 0)
        return last_error();
    return file_state_apply_time(fd, state);
}

int file_state_apply_time(int fd, const struct file_state *state)
{
    const struct timespec times[] = { { 0, UTIME_OMIT }, { state->seconds, state->nanoseconds } };

    return or_errno(utimensat(AT_FDCWD, PIN_PATH(fd), times, 0));
}
