#include "base/os/linux/listeners.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/text.h"

#define DIGITS_PER_WORD 8

static const struct table {
    const char *name, *protocol; /* the name is that in a process's folder of /proc */
    int family;
    int state; /* of those that listen */
} tables[] = {
    { "net/tcp", "tcp", AF_INET, TCP_LISTEN },
    { "net/tcp6", "tcp", AF_INET6, TCP_LISTEN },
    { "net/udp", "udp", AF_INET, TCP_CLOSE },
    { "net/udp6", "udp", AF_INET6, TCP_CLOSE },
};

void listeners_free(struct listeners *listeners)
{
    free(listeners->items);
    *listeners = (struct listeners){ 0 };
}

int listeners_add(struct listeners *listeners, const struct listener *listener)
{
    int r = array_grow(&listeners->items, listeners->count, sizeof(*listener));

    if (r < 0)
        return r;
    listeners->items[listeners->count++] = *listener;
    return 0;
}

/* The kernel prints each 32 bits of an address as a number in the processor's own byte order. */
static void spell_address(int family, const char *digits, struct listener *listener)
{
    uint32_t words[4] = { 0 };

    for (size_t i = 0; i < strlen(digits) / DIGITS_PER_WORD; i++) {
        char word[DIGITS_PER_WORD + 1];

        copy_text(word, sizeof(word), digits + i * DIGITS_PER_WORD);
        words[i] = (uint32_t)strtoul(word, NULL, 16);
    }
    inet_ntop(family, words, listener->address, sizeof(listener->address));
}

/* Takes the rows of those that listen or, with `wanted`, the row of that socket. */
static int read_row(const struct table *table, const char *row, unsigned long long wanted, struct listeners *all)
{
    struct listener listener = { .protocol = table->protocol };
    char address[4 * DIGITS_PER_WORD + 1], port[5], state[3], inode[21];

    if (sscanf(row, "%*s %32[0-9A-F]:%4s %*s %2s %*s %*s %*s %*s %*s %20s", address, port, state, inode) != 4)
        return 0;
    listener.port = (int)strtol(port, NULL, 16);
    listener.inode = strtoull(inode, NULL, 10);
    listener.state = (int)strtol(state, NULL, 16);
    if (wanted && listener.inode != wanted)
        return 0;
    if (!wanted && (listener.state != table->state || !listener.port))
        return 0;
    spell_address(table->family, address, &listener);
    return listeners_add(all, &listener);
}

/* 0 stands for this process. */
static FILE *open_table(const struct table *table, pid_t pid)
{
    char path[48];

    if (pid)
        snprintf(path, sizeof(path), "/proc/%d/%s", pid, table->name);
    else
        snprintf(path, sizeof(path), "/proc/%s", table->name);
    return fopen(path, "re");
}

static int read_table(const struct table *table, pid_t pid, unsigned long long wanted, struct listeners *all)
{
    auto_fclose FILE *file = open_table(table, pid);
    char row[512];

    /* A kernel may lack IPv6. */
    if (!file && errno == ENOENT)
        return 0;
    if (!file)
        return last_error();
    while (fgets(row, sizeof(row), file))
        if (read_row(table, row, wanted, all) < 0)
            return -ENOMEM;
    return 0;
}

int listeners_read_around(pid_t pid, struct listeners *all)
{
    for (size_t i = 0; i < COUNT(tables); i++) {
        int r = read_table(&tables[i], pid, 0, all);

        if (r < 0)
            return r;
    }
    return 0;
}

int listeners_read(struct listeners *all)
{
    return listeners_read_around(0, all);
}

int tcp_socket_state(unsigned long long inode)
{
    auto_listeners found = { 0 };

    for (size_t i = 0; i < COUNT(tables) && !found.count; i++)
        if (text_equal(tables[i].protocol, "tcp"))
            read_table(&tables[i], 0, inode, &found);
    if (!found.count)
        return TCP_CLOSE;
    return found.items[0].state;
}

/* An IPv6 socket has the address in its mapped form, whose last 32 bits are the same. */
static bool is_spelled_as(const char *digits, const struct sockaddr_in *end)
{
    char plain[16], mapped[48];

    snprintf(plain, sizeof(plain), "%08X:%04X", end->sin_addr.s_addr, ntohs(end->sin_port));
    snprintf(mapped, sizeof(mapped), "%016X%08X%s", 0, htonl(0xFFFF), plain);
    return text_equal(digits, plain) || text_equal(digits, mapped);
}

static bool find_end_in(const struct table *table, const struct sockaddr_in *own, const struct sockaddr_in *peer,
                        struct tcp_end *ret)
{
    auto_fclose FILE *file = open_table(table, 0);
    char row[512], local[48], remote[48], state[3], owner[11], inode[21];

    while (file && fgets(row, sizeof(row), file)) {
        if (sscanf(row, "%*s %47s %47s %2s %*s %*s %*s %10s %*s %20s", local, remote, state, owner, inode) != 5)
            continue;
        if (strtol(state, NULL, 16) == TCP_TIME_WAIT || !is_spelled_as(local, own) || !is_spelled_as(remote, peer))
            continue;
        *ret = (struct tcp_end){ .owner = (uid_t)strtoul(owner, NULL, 10), .inode = strtoull(inode, NULL, 10) };
        return true;
    }
    return false;
}

int tcp_find_end(const struct sockaddr_in *own, const struct sockaddr_in *peer, struct tcp_end *ret)
{
    for (size_t i = 0; i < COUNT(tables); i++)
        if (text_equal(tables[i].protocol, "tcp") && find_end_in(&tables[i], own, peer, ret))
            return 0;
    return -ENOENT;
}

const struct listener *listeners_find(const struct listeners *listeners, unsigned long long inode)
{
    for (size_t i = 0; i < listeners->count; i++)
        if (listeners->items[i].inode == inode)
            return &listeners->items[i];
    return NULL;
}

bool listeners_have_port(const struct listeners *listeners, int port)
{
    for (size_t i = 0; i < listeners->count; i++)
        if (listeners->items[i].port == port)
            return true;
    return false;
}

unsigned long long socket_inode_at(int descriptors, const char *name)
{
    const char *inode;
    char target[40];

    if (read_link_at(descriptors, name, target, sizeof(target)) < 0)
        return 0;
    inode = after_prefix(target, "socket:[");
    if (!inode)
        return 0;
    return strtoull(inode, NULL, 10);
}

int listeners_of_process(const struct listeners *all, pid_t pid, struct listeners *held)
{
    auto_closedir DIR *descriptors = process_open_descriptors(process_living_thread(pid));

    for (const char *name; descriptors && (name = next_name(descriptors));) {
        const struct listener *listener = listeners_find(all, socket_inode_at(dirfd(descriptors), name));

        if (!listener)
            continue;
        if (listeners_add(held, listener) < 0)
            return -ENOMEM;
        held->items[held->count - 1].pid = pid;
    }
    return 0;
}
