#include "supervisor/run/run.h"

#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>

#include "base/text.h"
#include "policy/secrets/secrets.h"
#include "base/os/signals.h"
#include "base/status.h"

int run_init(struct run *run, struct setup *setup, struct error *error)
{
    struct timespec now;
    unsigned char salt;
    struct tm utc;
    size_t length;
    sigset_t all;

    *run = (struct run){ .setup = setup, .bell = { -1, -1 }, .folder = -1, .log.fd = -1, .status = STATUS_FAILURE };
    clock_gettime(CLOCK_REALTIME, &now);
    length = strftime(run->id, sizeof(run->id), "%Y%m%d-%H%M%S-", gmtime_r(&now.tv_sec, &utc));
    if (getentropy(&salt, sizeof(salt)) < 0)
        return fail_with_cause(error, last_error(), "cannot name the run");
    /* The fraction of the second comes first, so that names sort as the runs began. */
    snprintf(run->id + length, sizeof(run->id) - length, "%04x%02x", (uint16_t)(now.tv_nsec >> 14), salt);

    run->board = mmap(NULL, sizeof(*run->board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (run->board == MAP_FAILED) {
        run->board = NULL;
        return fail_with_cause(error, last_error(), "cannot start the run");
    }
    tally_init(&run->board->denials);
    tally_init(&run->board->skipped);
    standing_init(&run->board->standing);
    run->log.masking = &run->masking;
    if (masking_init(&run->masking) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot start the run");
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &run->signal_mask);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &run->child_action);
    return 0;
}

void run_free(struct run *run)
{
    if (!run->setup)
        return;
    close_fd(&run->folder);
    close_fd(&run->log.fd);
    free(run->search_path);
    strv_free(&run->withheld);
    masking_free(&run->masking);
    asker_close(&run->asker);
    session_close(&run->session);
    strv_free(&run->approved);
    strv_free(&run->granted);
    if (run->board)
        munmap(take_pointer(&run->board), sizeof(*run->board));
}

void run_again(struct run *run)
{
    run_apply_standing_grants(run);
    run->denials_told = run->board->denials.count;
    run->board->exec_error = 0;
    run->outcome = OUTCOME_ERROR;
    run->status = STATUS_FAILURE;
}

static void drop_secret_variables(const struct entries *kept)
{
    char **to = environ;

    for (char **from = environ; from && *from; from++) {
        size_t length = strcspn(*from, "=");
        bool keep = !is_secret_name(*from, length);

        for (size_t i = 0; !keep && i < kept->count; i++)
            keep = strlen(kept->items[i].text) == length && after_prefix(*from, kept->items[i].text);
        if (keep)
            *to++ = *from;
    }
    if (to)
        *to = NULL;
}

void run_enter(void *argument, const struct error *failure)
{
    const struct run *run = argument;

    if (failure) {
        run->board->failure = *failure;
        _exit(STATUS_FAILURE);
    }
    if (run->child_action.sa_handler != SIG_DFL)
        sigaction(SIGCHLD, &run->child_action, NULL);
    sigprocmask(SIG_SETMASK, &run->signal_mask, NULL);
    if (run->probe)
        _exit(run->probe(run));
    if (run->setup->settings.hide_secrets && !run->outside)
        drop_secret_variables(&run->setup->settings.keep_env);
    if (run->search_path)
        setenv("PATH", run->search_path, 1);
    for (size_t i = 0; i < run->withheld.count; i++)
        unsetenv(run->withheld.items[i]);
    execvp(run->program, run->argv);
    run->board->exec_error = errno;
    _exit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUN);
}

void run_ended(struct run *run, int wait_status)
{
    run->outcome = WIFSIGNALED(wait_status) ? OUTCOME_SIGNALED : OUTCOME_EXITED;
    run->signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    run->status = run->signal ? 128 + run->signal : WEXITSTATUS(wait_status);
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = { "error", "exited", "signaled", "timeout", "skipped" };

    return names[outcome];
}

int run_pass_on(const struct run *run)
{
    if (run->outcome == OUTCOME_SIGNALED)
        signal_take_default_action(run->signal);
    return run->status;
}
