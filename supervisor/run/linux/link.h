/* The messages between the front and the supervisor, over a socket pair that keeps their bounds. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

enum message_kind {
    MESSAGE_FAILED,  /* the sandbox could not be set up; the launch's report says why */
    MESSAGE_STOPPED, /* by the signal in `value` */
    MESSAGE_ENDED,   /* `value` is from waitpid(); `flag` says that background jobs keep the supervisor */
    MESSAGE_TIMED_OUT,
    MESSAGE_LIMIT,  /* the tree was killed for passing the enum limit in `value` */
    MESSAGE_SIGNAL, /* to the supervisor: pass `value` on; `flag` says that the front's whole group got it */
};

struct message {
    enum message_kind kind;
    int value;
    int flag;
};

/* Not send(), which an outer sandbox that closes the network refuses. A SOCK_SEQPACKET socket raises no SIGPIPE. */
static inline bool send_message(int link, struct message message)
{
    return write(link, &message, sizeof(message)) == sizeof(message);
}

/* False if the other process is gone. */
static inline bool receive_message(int link, struct message *message)
{
    ssize_t count;

    /* A peer that left with messages unread shows as one error, ahead of what it had sent. */
    while ((count = recv(link, message, sizeof(*message), 0)) < 0 && (errno == ECONNRESET || errno == EINTR))
        ;
    return count == sizeof(*message);
}
