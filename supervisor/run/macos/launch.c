#include "supervisor/run/macos/launch.h"

#include <fcntl.h>
#include <signal.h>

#include "policy/seatbelt/profile.h"
#include "app/commands.h"
#include "supervisor/run/macos/attend.h"
#include "tracer/macos/system.h"
#include "base/os/host.h"

/* `child` is the run with the words that are really exec'd. The log names the command's own. */
static int start_and_attend(struct run *run, struct run *child, struct error *error)
{
    pid_t pid = fork();

    if (pid == 0)
        run_enter(child, NULL);
    if (pid < 0)
        return fail_with_cause(error, last_error(), "cannot fork");
    if (run->argv)
        log_add(&run->log, "exec",
                json_pack("{si si so so ss*}", "pid", pid, "ppid", getpid(), "path", json_bytes(run->program), "argv",
                          json_words(run->argv), "where", run->outside ? "outside" : NULL));
    return attend(run, pid, error);
}

int launch_outside(struct run *run, struct error *error)
{
    return start_and_attend(run, run, error);
}

static int spell_call(struct strv *argv, const struct profile *profile, const char *entry, int news)
{
    int r = strv_add_all(argv, (char *[]){ "sandbox-exec", "-p", profile->text.data, NULL });

    for (size_t i = 0; r == 0 && i < profile->parameters.count; i++)
        r = strv_add_all(argv, (char *[]){ "-D", profile->parameters.items[i], NULL });
    if (r == 0)
        r = strv_add(argv, "--");
    if (r == 0)
        r = strv_adopt(argv, own_program());
    if (r == 0)
        r = strv_add(argv, entry);
    return r < 0 ? r : strv_adopt(argv, format_text("%d", news));
}

/* As sandbox-exec does when its compiler gives up on a large profile. */
static bool crashed(const struct run *run)
{
    int signal = run->outcome == OUTCOME_SIGNALED ? run->signal : 0;

    return signal == SIGABRT || signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGTRAP ||
           signal == SIGKILL;
}

static int hear(struct run *run, int news, struct error *error)
{
    int codes[2] = { 0 }, refused = run->board->exec_error, status = run->status;
    bool entered = read(news, codes, sizeof(codes)) > 0;

    run->board->exec_error = codes[1];
    /* A signal or the time-out may have come first. */
    if (entered || (run->outcome != OUTCOME_EXITED && !crashed(run)))
        return 0;
    run_again(run);
    if (refused)
        return fail_with_cause(error, -refused, "cannot set up the sandbox, so nothing was run: cannot start %s",
                               sandbox_exec_path());
    return fail(error, -EIO, "cannot set up the sandbox, so nothing was run: %s ended with status %d",
                sandbox_exec_path(), status);
}

int launch_confined(struct run *run, const char *entry, char *const *words, struct error *error)
{
    auto_close int news = -1, far_end = -1;
    auto_profile profile = { 0 };
    auto_strv argv = { 0 };
    struct run child = *run;
    int pair[2], r = seatbelt_profile(&run->setup->policy, &run->setup->world, &profile, error);

    if (r < 0)
        return r;
    if (pipe(pair) < 0)
        return fail_with_cause(error, last_error(), "cannot set up the sandbox");
    news = pair[0];
    far_end = pair[1];
    if (fcntl(news, F_SETFD, FD_CLOEXEC) < 0 || fcntl(news, F_SETFL, O_NONBLOCK) < 0 ||
        spell_call(&argv, &profile, entry, far_end) < 0 || strv_add_all(&argv, words) < 0)
        return fail_with_cause(error, last_error(), "cannot set up the sandbox");
    child.program = sandbox_exec_path();
    child.argv = argv.items;
    r = start_and_attend(run, &child, error);
    return r < 0 ? r : hear(run, news, error);
}
