/* Decides which addresses a command may reach. */

#include <dirent.h>

#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/net/control_sockets.h"
#include "store/log/records.h"
#include "supervisor/guard/guard.h"

#define SOCKET_DEPTH 3

static bool is_own_socket(struct guard *guard, const struct connection *connection)
{
    const struct place *place = connection->place;
    const struct timespec *since = &guard->made.since, *made = &place->st.st_mtim;

    if (connection->binds_are_changes)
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
        (connection->place && is_own_socket(guard, connection)))
        return NULL;
    if (!connection->peer)
        return control_socket_at(&setup->world, connection->address);
    if (process_descends(connection->peer, getpid()) || process_read(connection->peer, "comm", &name) < 0)
        return NULL;
    buf_cut(&name, strcspn(buf_text(&name), "\n"));
    return control_socket_of(buf_text(&name));
}

enum verdict guard_on_connection(void *context, struct caller *caller, const struct connection *connection,
                                 struct denial *denial)
{
    struct guard *guard = context;
    const struct setup *setup = guard->run->setup;
    enum network network = setup->policy.network;
    bool is_remote = connection->kind == CONNECTION_REMOTE;

    if (connection->kind == CONNECTION_LOCAL) {
        denial->reason = daemon_behind(guard, connection);
        denial->grant = GRANT_SOCKET;
    } else if (network == NETWORK_NONE) {
        denial->reason = "the sandbox has no network (--net none)";
        denial->grant = is_remote ? GRANT_NET_ALL : GRANT_NET_LOOPBACK;
    } else if (network == NETWORK_LOOPBACK && is_remote) {
        denial->reason = "the sandbox reaches only this machine (--net loopback)";
        denial->grant = GRANT_NET_ALL;
    }
    if (denial->reason)
        return VERDICT_DENY;
    if (setup->settings.audit >= AUDIT_WRITES && !connection->peer)
        audit_write(&guard->run->record->log, caller_process(caller), connection->op, connection->address, NULL);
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

        if (entry->d_type == DT_REG || word_in_list(entry->d_name, ". .."))
            continue;
        below = path_join(path, entry->d_name);
        if (!below || has_control_socket(guard, below, depth - 1))
            return true;
    }
    return !folder;
}

static bool is_known_by_path(struct guard *guard, const struct place *place)
{
    const struct world *world = &guard->run->setup->world;

    if (S_ISSOCK(place->st.st_mode))
        return !made_files_has(&guard->made, &place->st) && control_socket_at(world, place->path);
    if (!S_ISDIR(place->st.st_mode))
        return false;
    return (!made_files_has(&guard->made, &place->st) && holds_named_socket(world, place->path)) ||
           (names_control_sockets(place->path) && has_control_socket(guard, place->path, SOCKET_DEPTH));
}

static bool refuses_to_move(struct guard *guard, struct caller *caller, enum op op, const struct place *place)
{
    struct denial denial = { .op = op, .reason = "a control socket is known by its path" };

    if (!place || !is_known_by_path(guard, place))
        return false;
    denial.path = place->path;
    guard_on_denial(guard, caller, &denial);
    return true;
}

bool guard_disguises_socket(struct guard *guard, struct caller *caller, const struct change *change)
{
    if (!change->to)
        return refuses_to_move(guard, caller, change->op, change->linked);
    return refuses_to_move(guard, caller, change->op, change->at) ||
           (change->kind == CHANGE_SWAP && refuses_to_move(guard, caller, change->op, change->to));
}
