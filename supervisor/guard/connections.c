/* Decides which addresses a command may reach. */

#include <dirent.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/net/control_sockets.h"
#include "supervisor/guard/guard.h"
#include "supervisor/setup/grant.h"
#include "tracer/linux/broker.h"
#include "base/os/linux/proc.h"

#define SOCKET_DEPTH 3

static bool is_own_socket(struct guard *guard, const struct place *place)
{
    const struct timespec *since = &guard->made.since, *made = &place->st.st_mtim;

    if (can_borrow_descriptors())
        return made_files_has(&guard->made, &place->st);
    /* The kernel made it without the broker, so only its age can tell; and the command could have changed that. */
    return (made->tv_sec > since->tv_sec || (made->tv_sec == since->tv_sec && made->tv_nsec >= since->tv_nsec)) &&
           policy_allows(&guard->run->setup->policy, place->path, NEED_CONTENT);
}

static const char *daemon_behind(struct guard *guard, const struct connection *connection)
{
    const struct setup *setup = guard->run->setup;
    auto_buf name = { 0 };

    if (policy_opens_socket(&setup->policy, connection->address) ||
        (connection->place && is_own_socket(guard, connection->place)))
        return NULL;
    if (!connection->peer)
        return control_socket_at(&setup->world, connection->address);
    if (process_descends(connection->peer, getpid()) || process_read(connection->peer, "comm", &name) < 0)
        return NULL;
    buf_cut(&name, strcspn(buf_text(&name), "\n"));
    return control_socket_of(buf_text(&name));
}

enum verdict guard_connect(void *context, struct caller *caller, const struct connection *connection,
                           struct denial *denial)
{
    struct guard *guard = context;
    const struct setup *setup = guard->run->setup;
    enum network network = setup->policy.network;
    bool remote = connection->kind == CONNECTION_REMOTE;

    if (connection->kind == CONNECTION_LOCAL) {
        *denial = (struct denial){ .reason = daemon_behind(guard, connection), .option = GRANT_SOCKET };
    } else if (network == NETWORK_NONE || (network == NETWORK_LOOPBACK && remote)) {
        denial->reason = network == NETWORK_NONE ? "the sandbox has no network (--net none)"
                                                 : "the sandbox reaches only this machine (--net loopback)";
        denial->option = remote ? GRANT_NET_ALL : GRANT_NET_LOOPBACK;
    }
    if (denial->reason)
        return VERDICT_DENY;
    if (setup->settings.audit >= AUDIT_WRITES && !connection->peer)
        log_add(&guard->run->log, "write",
                json_pack("{si ss so}", "pid", caller_pid(caller), "op", connection->op, "path",
                          json_bytes(connection->address)));
    return VERDICT_ALLOW;
}

/* Whether `path` is, or holds, a control socket from outside the run. What cannot be searched may hold one. */
static bool has_control_socket(struct guard *guard, const char *path, int depth)
{
    auto_closedir DIR *folder = NULL;
    struct stat st;

    if (lstat(path, &st) < 0)
        return errno != ENOENT;
    if (S_ISSOCK(st.st_mode))
        return !made_files_has(&guard->made, &st) && control_socket_at(&guard->run->setup->world, path);
    if (!S_ISDIR(st.st_mode) || !depth)
        return false;
    folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        auto_free char *below = NULL;

        if (entry->d_type == DT_REG || among(entry->d_name, ". .."))
            continue;
        below = path_join(path, entry->d_name);
        if (!below || has_control_socket(guard, below, depth - 1))
            return true;
    }
    return !folder;
}

static bool is_known_by(struct guard *guard, const struct place *place)
{
    const struct world *world = &guard->run->setup->world;

    if (S_ISSOCK(place->st.st_mode))
        return !made_files_has(&guard->made, &place->st) && control_socket_at(world, place->path);
    if (!S_ISDIR(place->st.st_mode))
        return false;
    return (!made_files_has(&guard->made, &place->st) && holds_named_socket(world, place->path)) ||
           (names_control_sockets(place->path) && has_control_socket(guard, place->path, SOCKET_DEPTH));
}

bool guard_disguises_socket(struct guard *guard, struct caller *caller, const struct change *change)
{
    const struct place *moved[] = { change->to ? change->at : change->linked,
                                    change->kind == CHANGE_SWAP ? change->to : NULL };

    for (size_t i = 0; i < COUNT(moved); i++) {
        const struct place *place = moved[i];

        if (!place || !is_known_by(guard, place))
            continue;
        guard_decide(guard, caller,
                     &(struct denial){ change->op, place->path, "a control socket is known by its path" });
        return true;
    }
    return false;
}
