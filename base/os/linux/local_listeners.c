#include "base/os/linux/local_listeners.h"

#include <netinet/tcp.h>
#include <stddef.h>
#include <sys/un.h>

#include "base/io.h"
#include "base/os/linux/listeners.h"
#include "base/os/linux/proc.h"
#include "base/os/tree.h"
#include "base/text.h"

#define LISTENING_FLAGS "00010000"
#define CONNECTED_STATE "03"

/* Appends the listeners with that name or, without one, the socket `inode`, from the network namespace of `pid`. */
static void find_sockets(pid_t pid, const char *name, unsigned long long inode, struct listeners *found)
{
    auto_buf table = { 0 };

    process_read(pid, "net/unix", &table);
    for (char *rest = table.data, *row; (row = strsep(&rest, "\n"));) {
        char flags[sizeof(LISTENING_FLAGS)], state[sizeof(CONNECTED_STATE)], digits[21];
        struct listener socket = { .protocol = "unix", .state = TCP_CLOSE };
        int end = 0;

        if (sscanf(row, "%*s %*s %*s %8s %*s %2s %20s%n", flags, state, digits, &end) != 3)
            continue;
        socket.inode = strtoull(digits, NULL, 10);
        if (text_equal(flags, LISTENING_FLAGS))
            socket.state = TCP_LISTEN;
        else if (text_equal(state, CONNECTED_STATE))
            socket.state = TCP_ESTABLISHED;
        if (name ? socket.state == TCP_LISTEN && row[end] && text_equal(row + end + 1, name) : socket.inode == inode)
            listeners_add(found, &socket);
    }
}

bool local_listener_at(const char *path)
{
    auto_listeners found = { 0 };

    find_sockets(getpid(), path, 0, &found);
    return found.count > 0;
}

int local_socket_state(unsigned long long inode)
{
    auto_listeners found = { 0 };

    find_sockets(getpid(), NULL, inode, &found);
    return found.count ? found.items[0].state : TCP_CLOSE;
}

/* The table shows each zero byte of an abstract name as `@`. */
static void spell_peer(int client, struct buf *name)
{
    struct sockaddr_un address = { 0 };
    socklen_t length = sizeof(address);

    if (getpeername(client, (struct sockaddr *)&address, &length) < 0)
        return;
    if (*address.sun_path) {
        buf_printf(name, "%.*s", (int)sizeof(address.sun_path), address.sun_path);
        return;
    }
    for (size_t i = 0; offsetof(struct sockaddr_un, sun_path) + i < SMALLER(length, sizeof(address)); i++)
        buf_printf(name, "%c", address.sun_path[i] ? address.sun_path[i] : '@');
}

/* The kernel guards its working directory as it does its descriptors: from other users and other user namespaces. */
static bool hides_descriptors(pid_t pid)
{
    pid_t thread = process_living_thread(pid);
    char path[PATH_MAX];

    return thread && !process_cwd(thread, path, sizeof(path));
}

int local_listener_holders(int client, pid_t ancestor, struct pids *holders)
{
    auto_listeners named = { 0 };
    auto_pids descendants = { 0 };
    auto_buf name = { 0 };

    spell_peer(client, &name);
    find_sockets(ancestor, buf_text(&name), 0, &named);
    tree_list_descendants(ancestor, &descendants);
    for (size_t i = 0; i < descendants.count; i++) {
        auto_listeners held = { 0 };

        listeners_of_process(&named, descendants.items[i], &held);
        if (!held.count && named.count && !hides_descriptors(descendants.items[i]))
            continue;
        if (pids_add(holders, descendants.items[i]) < 0)
            return -ENOMEM;
    }
    return holders->count ? 0 : -ECONNREFUSED;
}
