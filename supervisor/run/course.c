#include "supervisor/run/course.h"

#include <sys/wait.h>

#include "base/text.h"
#include "policy/secrets/env_files.h"
#include "supervisor/ask/risk_targets.h"
#include "supervisor/isolate/mode.h"
#include "supervisor/platform/platform.h"
#include "base/os/signals.h"
#include "supervisor/run/summary.h"
#include "base/status.h"
#include "base/output.h"
#include "base/os/host.h"

struct answer ask_in_front(struct run *run, json_t *question)
{
    for (;;) {
        int signal = 0;
        struct answer answer = run_ask(run, question, signal_take_interrupt, &signal);

        if (signal > 0 && signal != SIGTSTP)
            run_ended(run, W_EXITCODE(0, signal));
        if (signal != SIGTSTP)
            return answer;
        signal_take_default_action(SIGTSTP);
    }
}

void caution_of_risk(json_t *question, const struct plan *plan)
{
    auto_hazard hazard = { 0 };
    int r = plan_next_hazard(plan, RISK_AHEAD, &hazard);

    if (r != 0)
        question_add_caution(question, "risky");
    while (r > 0 && hazard.sweep == SWEEP_NONE)
        r = plan_next_hazard(plan, RISK_AHEAD, &hazard);
    if (r > 0)
        question_add_caution(question, sweep_caution(hazard.sweep));
}

static void skip(struct run *run)
{
    if (run->outcome == OUTCOME_SIGNALED)
        return;
    run->outcome = OUTCOME_SKIPPED;
    run->status = STATUS_NOT_RUN;
}

static void ask_to_go_outside(struct run *run, const struct plan *plan)
{
    auto_json *question = question_new("outside", "skip outside", plan->argv.items, run->setup->world.cwd,
                                       "outside the sandbox it can change anything that you can");
    struct answer answer;

    caution_of_risk(question, plan);
    answer = ask_in_front(run, question);
    run->outside = equal(answer.choice, "outside");
    if (run->outside)
        return;
    run_note_skip(run, question, answer_excuse(&answer),
                  answer.ending == ENDING_NOBODY
                      ? "to allow it, have the user answer in `stile watch`, or allowlist it with `stile allow add`"
                      : "");
    skip(run);
}

/* Returns 1 if the command is to stay inside for it. */
static int ask_about_hazard(struct run *run, const struct hazard *hazard)
{
    struct stakes stakes = { run->setup, hazard->cwd, .is_unexpanded = hazard->is_unexpanded };
    int mode = run->setup->settings.risky;
    auto_json *question = NULL;
    struct answer answer;

    if (mode == RISKY_RUN)
        return 1;
    question = risk_question(&stakes, &hazard->risk, hazard->argv);
    answer = mode == RISKY_SKIP ? question_safe_answer(question, ENDING_NOBODY) : ask_in_front(run, question);
    if (!run_settle_risk(run, question, &answer)) {
        skip(run);
        return 1;
    }
    if (run_add_approval(run, &hazard->risk) < 0)
        return -ENOMEM;
    if (!equal(answer.choice, "allowlist"))
        return 1;
    return run_adopt_entry(run, question);
}

/*
 * What would run outside is asked about now, as nothing can there. So is a lone command, which can then still be
 * skipped whole or allowlisted. All else waits for its exec, where the real words are known, if the
 * platform sees execs.
 */
static int ask_ahead(struct run *run, struct plan *plan)
{
    bool allowlisted = plan->allowance == ALLOWANCE_OUTSIDE, inside = false;
    bool last_chance = allowlisted || !platform_is(ABLE_TO_SEE_EXECS);
    auto_free char *program = NULL;
    auto_hazard hazard = { 0 };
    int r = 0;

    if (!last_chance && (plan->line.count != 1 || plan->line.obstacle))
        return 0;
    while (r >= 0 && run->outcome == OUTCOME_ERROR &&
           (r = plan_next_hazard(plan, last_chance ? RISK_AHEAD : RISK_AT_EXEC, &hazard)) > 0) {
        if (!last_chance && !(program = find_program(hazard.argv[0])))
            return 0;
        r = ask_about_hazard(run, &hazard);
        inside |= r != 0;
    }
    if (run->approved.count)
        plan_review(plan);
    run->outside = !inside && plan->allowance == ALLOWANCE_OUTSIDE;
    return r < 0 ? r : 0;
}

static bool is_allowlisted_and_safe(const struct plan *plan)
{
    auto_hazard hazard = { 0 };

    return plan->allowance == ALLOWANCE_OUTSIDE && plan_next_hazard(plan, RISK_AHEAD, &hazard) == 0;
}

/* A sandboxed command could have put its own `ssh` where an allowlisted `git` looks first. */
static char *path_with_writable_last(const struct setup *setup)
{
    const char *path = getenv("PATH");
    auto_free char *listed = strdup(path ? path : "");
    auto_buf safe = { 0 }, writable = { 0 };

    for (char *rest = listed, *folder; (folder = strsep(&rest, ":"));)
        buf_printf(sandbox_can_write(setup, folder) ? &writable : &safe, "%s:", folder);
    if (!safe.length || !writable.length)
        return NULL;
    buf_add(&safe, writable.data, writable.length - 1);
    return buf_take(&safe);
}

/* The same goes for a variable such as GIT_SSH_COMMAND, which it could have put into the project's .env. */
static int withhold_untrusted_variables(struct run *run)
{
    for (char **entry = environ; *entry; entry++) {
        int length = (int)strcspn(*entry, "=");

        if (!is_untrusted_code_variable(&run->setup->world, *entry))
            continue;
        if (strv_adopt(&run->withheld, strndup(*entry, (size_t)length)) < 0)
            return -ENOMEM;
        log_notice("this runs outside without $%.*s, which a sandboxed command could have set through a .env file", length,
            *entry);
    }
    return 0;
}

static int steer(struct run *run, struct plan *plan, bool outside, struct error *error)
{
    off_t input = lseek(STDIN_FILENO, 0, SEEK_CUR);
    int r = 0;

    if (outside && !is_allowlisted_and_safe(plan))
        ask_to_go_outside(run, plan);
    else if ((r = ask_ahead(run, plan)) < 0)
        return fail_with_cause(error, r, "cannot judge the command");
    if (run->outcome != OUTCOME_ERROR) {
        print_summary(run);
        return 0;
    }
    if (run->outside && plan->allowance == ALLOWANCE_OUTSIDE) {
        run->search_path = path_with_writable_last(run->setup);
        if (withhold_untrusted_variables(run) < 0)
            return fail_with_cause(error, -ENOMEM, "cannot prepare the command");
    }
    if (!run->outside && plan->allowance == ALLOWANCE_BLOCKED)
        log_notice("this runs inside the sandbox, although it is allowlisted: %s", buf_text(&plan->why));
    do {
        r = run_is_audited(run) ? run_command(run, error)
                                : fail(error, -EIO, "nothing more is run without its audit log");
        print_summary(run);
    } while (r == 0 && offer_retry(run, plan, input));
    return r;
}

int run_course(struct run *run, struct plan *plan, bool outside, struct error *error)
{
    int r = platform_admit(&run->setup->settings, error);

    if (r < 0)
        return r;
    run->argv = plan->argv.items;
    run->program = plan->program ? plan->program : plan->argv.items[0];
    r = run_record(run, error);
    if (r == 0)
        r = mode_begin(run, error);
    if (r == 0 && run->outcome == OUTCOME_ERROR)
        r = steer(run, plan, outside, error);
    mode_end(run);
    run_finish(run);
    return r;
}
