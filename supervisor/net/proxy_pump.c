#include "supervisor/net/proxy_pump.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "base/cleanup.h"

/*
 * All of a user's pipes share 64 MiB, past which the command's own would be made tiny. So a pipe grows only once it has
 * carried a bulk of data.
 */
#define BULK_BYTES ((size_t)4 << 20)
#define BULK_PIPE_SIZE (256 << 10)

/* A pipe's room is counted in pieces, each of which may be larger than a page. */
#define MAX_STEP_BYTES ((size_t)4 << 20)

int pump_open(struct pump *pump)
{
    *pump = PUMP_CLOSED;
    return or_errno(pipe2(pump->pipe, O_CLOEXEC | O_NONBLOCK));
}

void pump_close(struct pump *pump)
{
    close_fd(&pump->pipe[0]);
    close_fd(&pump->pipe[1]);
}

void pump_add_events(const struct pump *pump, struct pollfd *from, struct pollfd *to)
{
    if (pump->held > 0)
        to->events |= POLLOUT;
    else if (!pump->has_ended)
        from->events |= POLLIN;
}

/* splice() never gets past a byte of urgent data, though poll() goes on reporting it. */
static bool drop_urgent_byte(int from)
{
    return sockatmark(from) == 1 && recv(from, &(char){ 0 }, 1, MSG_TRUNC) == 1;
}

static void fill(struct pump *pump, int from)
{
    int count = or_errno(splice(from, NULL, pump->pipe[1], NULL, MAX_STEP_BYTES, SPLICE_F_NONBLOCK));

    if (count > 0) {
        pump->held = (size_t)count;
        if (pump->moved < BULK_BYTES && pump->moved + pump->held >= BULK_BYTES)
            fcntl(pump->pipe[1], F_SETPIPE_SZ, BULK_PIPE_SIZE);
        pump->moved += pump->held;
        return;
    }
    if (drop_urgent_byte(from) || count == -EAGAIN || count == -EINTR)
        return;
    pump->has_ended = true;
    pump->was_reset = count < 0;
}

int pump_step(struct pump *pump, int from, int to)
{
    int count;

    if (pump->held == 0 && !pump->has_ended)
        fill(pump, from);
    if (pump->held == 0)
        return 0;
    count = or_errno(splice(pump->pipe[0], NULL, to, NULL, pump->held, SPLICE_F_NONBLOCK));
    if (count == -EAGAIN || count == -EINTR)
        return 0;
    if (count < 0)
        return count;
    pump->held -= (size_t)count;
    return 0;
}
