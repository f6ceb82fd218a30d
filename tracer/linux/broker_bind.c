/* Binds sockets for the caller, as a Unix socket's name is a new file. */
#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "base/path.h"
#include "base/text.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/floor.h"
#include "tracer/linux/resolve.h"
#include "tracer/linux/socket_side.h"

struct binding {
    const struct trap *trap;
    struct place *place;
    int socket, cwd, mask;
    int result;
};

/* Whether the caller's words lead the supervisor to the same folder; /proc/self and a chroot make them differ. */
static bool words_agree(const struct binding *binding)
{
    const char *path = binding->trap->arguments.at.path;
    char folder[sizeof(struct sockaddr_un) + 2];
    struct stat seen, pinned;
    size_t length = (size_t)(path_name(path) - path);

    copy_text(folder, length + 1, path);
    copy_text(folder + length, 2, ".");
    return stat(folder, &seen) == 0 && fstat(binding->place->folder, &pinned) == 0 && seen.st_dev == pinned.st_dev &&
           seen.st_ino == pinned.st_ino;
}

/*
 * There is no bindat(), and getsockname() must return the caller's own words. So a task with a working directory of
 * its own binds those words, while the run's names hold still and a floor keeps it to the judged folder.
 */
static int bind_in_own_task(void *argument)
{
    struct binding *binding = argument;
    const struct call_arguments *arguments = &binding->trap->arguments;
    int landlock = binding->trap->broker->landlock;
    struct sockaddr_un by_name = { AF_UNIX };
    int r = 0;

    if (landlock)
        r = floor_lay_for_socket(landlock, binding->place->folder);
    umask((mode_t)binding->mask);
    copy_text(by_name.sun_path, sizeof(by_name.sun_path), binding->place->name);
    if (r == 0 && (*arguments->at.path == '/' || fchdir(binding->cwd) == 0) && words_agree(binding))
        r = or_errno(bind(binding->socket, arguments->data, (socklen_t)arguments->size));
    else if (r == 0 && (r = or_errno(fchdir(binding->place->folder))) == 0)
        r = or_errno(bind(binding->socket, (struct sockaddr *)&by_name, sizeof(by_name)));
    binding->result = r;
    return 0;
}

/* `details` is the binding. */
static int bind_name(struct trap *trap, const struct change *change, const void *details)
{
    struct binding binding = *(const struct binding *)details;
    _Alignas(16) char stack[32 * 1024];
    pid_t task;

    (void)change;
    pthread_rwlock_wrlock(&trap->broker->names);
    task = clone(bind_in_own_task, stack + sizeof(stack), CLONE_VM | CLONE_FILES | CLONE_VFORK, &binding);
    if (task < 0)
        binding.result = last_error();
    pthread_rwlock_unlock(&trap->broker->names);
    if (task > 0)
        waitpid(task, NULL, __WCLONE);
    return binding.result;
}

static int judge_name(struct trap *trap, struct place *place)
{
    int r = path_resolve(trap, &trap->arguments.at, LOOKUP_NAME, place);

    if (r < 0)
        return r;
    if (place->exists)
        return -EADDRINUSE;
    if (place->slash)
        return -ENOENT;
    if (!trap_may(trap, OP_BIND, place, NEED_MAKE_FILE))
        return trap_refused_unless(trap_permits(trap, place->folder, W_OK | X_OK));
    return 0;
}

/* The C library binds a netlink socket for each look-up, and the kernel finds that one a free number. */
static void free_closed_addresses(struct trap *trap)
{
    auto_caller_socket(socket);

    if (caller_socket_open(trap, &socket) == 0 && socket.fd >= 0 && socket.domain != AF_NETLINK)
        kept_sockets_prepare_bind(&trap->broker->kept_sockets, socket.inode);
}

/* The call cannot go on in the kernel, as another thread could put a socket of the machine's network in place. */
static int bind_in_own_network(struct trap *trap)
{
    const struct call_arguments *arguments = &trap->arguments;
    struct sockaddr_storage address = { 0 };
    struct endpoint own = { 0 };
    auto_caller_socket(socket);
    int r = caller_socket_open(trap, &socket);

    if (r < 0)
        return r;
    memcpy(&address, arguments->data, SMALLER(arguments->size, sizeof(address)));
    endpoint_from_socket_address(&address, &own);
    r = socket_move_to_side_of(trap, &socket, OP_BIND, &own);
    if (r < 0)
        return r;
    r = trap_act_as_caller(trap);
    if (r < 0)
        return r;
    return or_errno(bind(socket.fd, arguments->data, (socklen_t)arguments->size));
}

int serve_bind(struct trap *trap)
{
    const struct call_arguments *arguments = &trap->arguments;
    const struct event_handlers *handlers = &trap->broker->handlers;
    bool named = *arguments->at.path;
    auto_close int socket = -1, cwd = -1;
    auto_place(place);
    struct change change = { CHANGE_MAKE, OP_BIND, &place };
    struct binding binding = { trap, &place, .result = -EIO };
    int r;

    if (!named && handlers->on_bind)
        handlers->on_bind(handlers->context, &trap->caller);
    if (trap->caller.interruption)
        return trap->caller.interruption;
    if (broker_keeps_sockets(trap->broker))
        free_closed_addresses(trap);
    if (!named && broker_has_own_network(trap->broker))
        return bind_in_own_network(trap);
    if (!named && !trap->broker->landlock && trap->broker->borrows) {
        socket = caller_borrow(&trap->caller, (int)arguments->values[0]);
        if (socket < 0)
            return socket;
        r = trap_act_as_caller(trap);
        if (r < 0)
            return r;
        return or_errno(bind(socket, arguments->data, (socklen_t)arguments->size));
    }
    /* Should the address turn into a path meanwhile, the floor refuses it, or keeps it to the writable roots. */
    if (!named || !trap->broker->borrows) {
        if (named)
            r = judge_name(trap, &place);
        else
            r = 0;
        if (r < 0)
            return r;
        return trap_continue(trap);
    }
    binding.socket = socket = caller_borrow(&trap->caller, (int)arguments->values[0]);
    binding.cwd = cwd = caller_pin(&trap->caller, AT_FDCWD);
    binding.mask = caller_umask(&trap->caller);
    if (socket < 0)
        return socket;
    if (cwd < 0)
        return cwd;
    if (binding.mask < 0)
        return binding.mask;
    r = judge_name(trap, &place);
    if (r < 0)
        return r;
    return trap_make_change(trap, &change, bind_name, &binding);
}
