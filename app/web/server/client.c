#include "app/web/server/client.h"

#include <poll.h>
#include <stddef.h>
#include <sys/socket.h>

bool client_leaves_within(int connection, int milliseconds)
{
    char byte;

    if (poll(&(struct pollfd){ .fd = connection, .events = POLLIN }, 1, milliseconds) <= 0)
        return false;
    if (recv(connection, &byte, 1, MSG_PEEK | MSG_DONTWAIT) <= 0)
        return true;
    /* Its next request has come early. */
    poll(NULL, 0, milliseconds);
    return false;
}
