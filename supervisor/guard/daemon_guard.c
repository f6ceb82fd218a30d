#include "supervisor/guard/daemon_guard.h"

#include <poll.h>

#include "base/clock.h"
#include "base/os/linux/listeners.h"
#include "base/os/linux/local_listeners.h"
#include "base/os/linux/proc.h"
#include "base/os/tree.h"
#include "base/text.h"

#define FIRST_EPHEMERAL_PORT 32768
#define STARTUP_SECONDS 2
#define STARTUP_POLL_MS 2

#define KEEP_THE_ADDRESS                                                                                           \
    "name no port, socket or folder for the daemon in the command, a shell's profile or the tool's settings, and " \
    "do not clear the environment as `env -i` does, so that the run starts its own"

void daemon_guard_note_exec(struct daemon_guard *guard, char *const *argv)
{
    if (!guard->has_seen_tool && (daemon_tool_of_daemon(argv) || daemon_tool_of_client(argv)))
        guard->has_seen_tool = true;
}

const struct daemon_tool *process_daemon_tool(pid_t pid)
{
    auto_strv argv = { 0 };

    process_arguments(pid, &argv);
    return daemon_tool_of_daemon(argv.items);
}

const struct daemon_tool *process_client_tool(pid_t pid)
{
    auto_strv argv = { 0 };

    process_arguments(pid, &argv);
    return daemon_tool_of_client(argv.items);
}

bool process_has_daemon_address(pid_t pid, const struct daemon_address *address)
{
    auto_strv environment = { 0 };

    process_environment(pid, &environment);
    for (size_t i = 0; *address->folder && i < environment.count; i++)
        if (strstr(environment.items[i], address->folder))
            return true;
    return false;
}

static char *process_variable(pid_t pid, const char *name)
{
    auto_strv environment = { 0 };

    process_environment(pid, &environment);
    for (size_t i = 0; i < environment.count; i++) {
        const char *rest = after_prefix(environment.items[i], name);

        if (rest && *rest == '=')
            return strdup(rest + 1);
    }
    return NULL;
}

/* Connecting to find out whether the client listens would pass for the daemon's report. */
void daemon_guard_await_client(const struct daemon_guard *guard, struct caller *caller)
{
    pid_t thread = backend.callers->thread(caller);
    const struct daemon_tool *tool = NULL;
    auto_free char *path = NULL;
    int64_t deadline;

    if (guard->has_seen_tool)
        tool = process_daemon_tool(thread);
    if (tool && tool->startup_socket)
        path = process_variable(thread, tool->startup_socket);
    if (!path || local_listener_at(path))
        return;
    backend.callers->announce_wait(caller);
    deadline = deadline_in(STARTUP_SECONDS);
    while (!local_listener_at(path) && ms_until(deadline) != 0 && !backend.callers->has_left(caller))
        poll(NULL, 0, STARTUP_POLL_MS);
}

/* Whether it is one that another run with the same projects and rules has started for them all. */
static bool is_for_project(const struct setup *setup, const struct daemon_tool *tool, pid_t pid)
{
    struct daemon_address address;

    return daemon_is_for_project(tool, setup) && daemon_address_of_project(&address, setup) == 0 &&
           process_has_daemon_address(pid, &address);
}

static const struct daemon_tool *foreign_peer(const struct setup *setup, const struct connection *connection)
{
    const struct daemon_tool *tool = process_daemon_tool(connection->peer);

    if (!tool || process_descends(connection->peer, getpid()) || is_for_project(setup, tool, connection->peer) ||
        policy_opens_socket(&setup->policy, connection->address))
        return NULL;
    return tool;
}

static bool listens_on(const struct listeners *all, pid_t pid, int port)
{
    auto_listeners held = { 0 };

    listeners_of_process(all, pid, &held);
    return listeners_have_port(&held, port);
}

static bool run_listens_on(const struct listeners *all, int port)
{
    auto_pids own = { 0 };

    tree_list_descendants(getpid(), &own);
    for (size_t i = 0; i < own.count; i++)
        if (listens_on(all, own.items[i], port))
            return true;
    return false;
}

/*
 * From a session, no process outside shows its sockets. But a client calls only its daemon on a port that the kernel
 * has picked, unless it runs builds itself.
 */
static bool is_taken_for_daemon(const struct setup *setup, const struct daemon_tool *client, pid_t caller, int port)
{
    if (client->calls_only_daemon)
        return true;
    return setup->settings.mode != MODE_LOCAL && port >= FIRST_EPHEMERAL_PORT && !process_daemon_tool(caller);
}

static const struct daemon_tool *foreign_listener(struct daemon_guard *guard, const struct setup *setup,
                                                  const struct daemon_tool *client, pid_t caller, int port)
{
    auto_listeners all = { 0 };
    auto_pids processes = { 0 };

    if (listeners_read(&all) < 0)
        return client;
    if (!listeners_have_port(&all, port))
        return NULL;
    if (run_listens_on(&all, port)) {
        guard->own_port = port;
        return NULL;
    }
    if (is_taken_for_daemon(setup, client, caller, port))
        return client;
    process_list(&processes);
    for (size_t i = 0; i < processes.count; i++) {
        pid_t pid = processes.items[i];
        const struct daemon_tool *tool = process_daemon_tool(pid);

        if (tool && listens_on(&all, pid, port) && !is_for_project(setup, tool, pid))
            return tool;
    }
    return NULL;
}

/* TCP does not tell who listens, and finding out takes milliseconds. So it is done only for the tools' own clients. */
static const struct daemon_tool *foreign_port(struct daemon_guard *guard, const struct setup *setup,
                                              struct caller *caller, const struct connection *connection)
{
    int port = (int)strtol(strrchr(connection->address, ':') + 1, NULL, 10);
    pid_t thread = backend.callers->thread(caller);
    const struct daemon_tool *client;

    if (port == guard->own_port)
        return NULL;
    client = process_client_tool(thread);
    if (!client)
        return NULL;
    return foreign_listener(guard, setup, client, thread, port);
}

bool daemon_guard_refuses(struct daemon_guard *guard, const struct setup *setup, struct caller *caller,
                          const struct connection *connection, struct denial *denial)
{
    const struct daemon_tool *tool = NULL;

    if (setup->settings.daemons == DAEMONS_SHARED || connection->op != OP_CONNECT)
        return false;
    if (connection->peer)
        tool = foreign_peer(setup, connection);
    else if (connection->kind == CONNECTION_LOOPBACK && guard->has_seen_tool)
        tool = foreign_port(guard, setup, caller, connection);
    if (!tool)
        return false;
    denial->reason = tool->refusal;
    if (connection->peer)
        denial->grant = GRANT_SOCKET;
    else
        denial->advice = KEEP_THE_ADDRESS;
    return true;
}
