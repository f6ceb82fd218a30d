#include "supervisor/run/linux/supervise.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/text.h"
#include "supervisor/guard/guard.h"
#include "supervisor/isolate/namespaces.h"
#include "supervisor/run/linux/link.h"
#include "base/os/tree.h"
#include "store/undo/seal.h"
#include "tracer/linux/sandbox.h"

#define GRACE_SECONDS 1

struct supervisor {
    struct run *run;
    struct guard guard;
    struct sandbox sandbox;
    pid_t command;
    struct process_tree tree;
    bool lingered; /* it outlives the front, so it ends the records itself */
    bool timed_out;
    int link; /* -1 once the front has been told of the command's end */
    int signals;
    pid_t front, group; /* both 0 in a PID namespace */
};

static void continue_front(const struct supervisor *supervisor)
{
    if (!supervisor->front)
        ring_front(supervisor->run);
    else if (getppid() == supervisor->front)
        kill(supervisor->front, SIGCONT);
}

/* The front may have stopped along with a command that was then killed. */
static void part_from_front(struct supervisor *supervisor, struct message last_word)
{
    if (supervisor->link < 0)
        return;
    asker_detach(&supervisor->run->asker);
    send_message(supervisor->link, last_word);
    continue_front(supervisor);
    close_fd(&supervisor->link);
}

static void take_notes(struct supervisor *supervisor, enum note_moment moment)
{
    if (supervisor->guard.run)
        notes_take(&supervisor->guard.recorder.notes, moment);
}

static void __attribute__((noreturn)) quit(struct supervisor *supervisor)
{
    struct run *run = supervisor->run;

    if (supervisor->lingered) {
        take_notes(supervisor, NOTE_AT_END);
        run->board->journal.supervisors--;
        journal_seal(run->folder, &run->board->journal);
        if (run->board->log.sealed)
            log_seal(&run->log);
    }
    _exit(0);
}

static void __attribute__((noreturn)) leave(struct supervisor *supervisor, struct message last_word)
{
    tree_kill(&supervisor->tree);
    take_notes(supervisor, NOTE_AT_END);
    part_from_front(supervisor, last_word);
    quit(supervisor);
}

/* Whoever reads the command's output to its end must not be kept waiting by the supervisor. */
static void release_streams(void)
{
    auto_close int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    auto_strv names = { 0 };

    list_folder_at(AT_FDCWD, "/proc/self/fd", &names);
    for (size_t i = 0; i < names.count; i++) {
        int fd = (int)strtol(names.items[i], NULL, 10);

        if (fcntl(fd, F_GETFD) == 0 && dup3(null, fd, O_CLOEXEC) < 0)
            close(fd);
    }
}

/* Only the command is asked whether it has continued. A process says so once, and its own parent must hear it. */
static pid_t next_change(const struct supervisor *supervisor, int *ret_status)
{
    pid_t pid = waitpid(-1, ret_status, WNOHANG | WUNTRACED);

    if (pid != 0 || supervisor->link < 0)
        return pid;
    pid = waitpid(supervisor->command, ret_status, WNOHANG | WCONTINUED);
    return pid < 0 ? 0 : pid;
}

/* Reaps what there is to reap. Returns whether any process is left; `end` is set if the command has ended. */
static bool collect(struct supervisor *supervisor, struct message *end)
{
    const struct service *service = &supervisor->sandbox.service;
    int status;
    pid_t pid;

    while ((pid = next_change(supervisor, &status)) > 0) {
        if (service->observe && !service->observe(service->state, pid, &status))
            continue;
        if (pid != supervisor->command || supervisor->link < 0)
            continue;
        if (WIFCONTINUED(status))
            continue_front(supervisor);
        else if (!WIFSTOPPED(status))
            *end = (struct message){ MESSAGE_ENDED, status };
        else if (WSTOPSIG(status) != SIGSTOP || !supervisor->run->board->asking.terminal.holding)
            send_message(supervisor->link, (struct message){ MESSAGE_STOPPED, WSTOPSIG(status) });
    }
    return pid == 0;
}

static void reap(struct supervisor *supervisor)
{
    const struct run *run = supervisor->run;
    struct message end = { MESSAGE_FAILED };
    bool left = collect(supervisor, &end), ended = end.kind == MESSAGE_ENDED;

    if (left && (ended || supervisor->link < 0) && ignored_rest(&supervisor->guard.ignored))
        left = collect(supervisor, &end);
    if (supervisor->timed_out && !left)
        leave(supervisor, (struct message){ MESSAGE_TIMED_OUT });
    if (supervisor->timed_out)
        return;
    /* Outside, background jobs need no supervisor but for a time-out. */
    if (ended && run->outside && run->setup->settings.timeout <= 0)
        left = false;
    if (ended) {
        end.flag = supervisor->lingered = left;
        if (left)
            release_streams();
        take_notes(supervisor, left ? NOTE_AT_RETURN : NOTE_AT_END);
        part_from_front(supervisor, end);
    }
    if (!left)
        quit(supervisor);
}

static void take_signal(struct supervisor *supervisor)
{
    struct signalfd_siginfo info;

    if (read(supervisor->signals, &info, sizeof(info)) != sizeof(info))
        return;
    if (info.ssi_signo != SIGCHLD)
        leave(supervisor, (struct message){ MESSAGE_ENDED, W_EXITCODE(0, (int)info.ssi_signo) });
    reap(supervisor);
}

static void take_message(struct supervisor *supervisor)
{
    pid_t command = supervisor->command, group;
    struct message message;

    if (!receive_message(supervisor->link, &message)) {
        supervisor->lingered = true;
        leave(supervisor, (struct message){ MESSAGE_FAILED });
    }
    group = getpgid(command);
    /* Started by a shell, the command would have led its group, and could not have left it by setpgid(). */
    if (!message.flag)
        kill(command, message.value);
    else if (group != supervisor->group)
        kill(group == command ? -group : command, message.value);
}

static int watch_signals(void)
{
    static const int watched[] = { SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT };
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(watched); i++)
        sigaddset(&set, watched[i]);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* The command keeps the limit that it was given; each call that is being served takes a few descriptors. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static int start_outside(struct supervisor *supervisor, struct error *failure)
{
    struct run *run = supervisor->run;

    supervisor->command = fork();
    if (supervisor->command == 0)
        run_enter(run, NULL);
    if (supervisor->command < 0)
        return fail_with_cause(failure, last_error(), "cannot fork");
    setsid();
    log_add(&run->log, "exec",
            json_pack("{si si so so ss}", "pid", supervisor->command, "ppid", getpid(), "path",
                      json_bytes(run->program), "argv", json_words(run->argv), "where", "outside"));
    return 0;
}

static int start(struct supervisor *supervisor)
{
    struct run *run = supervisor->run;
    static const struct backend *const backends[] = { NULL, &notify_backend, &ptrace_backend };
    struct hooks hooks = guard_init(&supervisor->guard, run);
    struct error *failure = &run->board->failure;
    int r;

    supervisor->signals = watch_signals();
    if (supervisor->signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0)
        return fail_with_cause(failure, last_error(), "cannot watch over the command");
    if (run->outside)
        return start_outside(supervisor, failure);
    supervisor->sandbox.backend = backends[run->setup->settings.backend];
    r = sandbox_start(&supervisor->sandbox, &run->setup->policy, &hooks, run_enter, run, failure);
    if (r < 0)
        return r;
    supervisor->command = supervisor->sandbox.command;
    copy_text(run->board->backend, sizeof(run->board->backend), supervisor->sandbox.backend->name);
    raise_descriptor_limit();
    return 0;
}

void supervise(struct run *run, int link)
{
    struct supervisor supervisor = { run, .sandbox.service.wake = -1, .link = link, .front = getppid(),
                                     .group = getpgrp() };
    const struct service *service = &supervisor.sandbox.service;
    struct notes *notes = &supervisor.guard.recorder.notes;
    int64_t deadline = deadline_in(run->setup->settings.timeout);

    if (*run->board->failure.text || start(&supervisor) < 0)
        leave(&supervisor, (struct message){ MESSAGE_FAILED });
    run->board->command = supervisor.command;
    for (;;) {
        struct pollfd events[] = { { supervisor.signals, POLLIN },
                                   { supervisor.link, POLLIN },
                                   { service->wake, POLLIN },
                                   { notes->timer, POLLIN },
                                   { notes->watcher, POLLIN } };

        poll(events, COUNT(events), ms_until(deadline));
        if (events[0].revents)
            take_signal(&supervisor);
        if (events[1].revents && supervisor.link >= 0)
            take_message(&supervisor);
        if (events[2].revents)
            service->attend(service->state);
        if (events[3].revents || events[4].revents)
            notes_attend(notes);
        if (ms_until(deadline) != 0)
            continue;
        if (supervisor.timed_out)
            leave(&supervisor, (struct message){ MESSAGE_TIMED_OUT });
        supervisor.timed_out = true;
        tree_signal(&supervisor.tree, SIGTERM);
        deadline = deadline_in(GRACE_SECONDS);
    }
}
