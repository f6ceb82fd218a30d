/* The offer to run a failed command again, with what it was refused or outside the sandbox. */
#include <sys/stat.h>

#include "base/text.h"
#include "supervisor/platform/platform.h"
#include "supervisor/run/course.h"
#include "supervisor/run/summary.h"
#include "supervisor/setup/grant.h"
#include "base/output.h"

#define MAX_GRANTS 20
#define MAX_SHOWN_DENIALS 5

static bool is_due(const struct run *run)
{
    int mode = run->setup->settings.retry;
    bool crashed = run->outcome == OUTCOME_SIGNALED && (run->signal == SIGABRT || run->signal == SIGSEGV);

    if (run->outside || mode == RETRY_NEVER || !(crashed || (run->outcome == OUTCOME_EXITED && run->status)))
        return false;
    /* Where denials cannot be seen, any failure of a program that started may be one. */
    if (!platform_is(ABLE_TO_SEE_DENIALS) && !run->board->exec_error)
        mode = RETRY_ALWAYS;
    /* Outside, the rerun would do what the user has just declined. */
    return !run->board->skipped.count && !run->board->declined &&
           (mode == RETRY_ALWAYS || run->board->denials.count > run->denials_told);
}

static void collect_grants(const struct run *run, struct strv *grants)
{
    const struct tally *tally = &run->board->denials;

    for (size_t i = run->denials_told, count = tally->count; i < count && grants->count < MAX_GRANTS; i++) {
        const char *grant = tally->entries[i].texts.grant;

        if (*grant && !strv_contains(grants, grant) && !strv_contains(&run->granted, grant))
            strv_add(grants, grant);
    }
}

static bool input_is_lost(void)
{
    struct stat st;

    return fstat(STDIN_FILENO, &st) == 0 && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode));
}

static json_t *retry_question(const struct run *run, const struct plan *plan, const struct strv *grants)
{
    const struct tally *tally = &run->board->denials;
    auto_free char *reason = format_text("it ended with status %d%s", run->status,
                                         tally->count ? " after the sandbox refused it something" : "");
    json_t *question = question_new("retry", grants->count ? "no grant outside" : "no outside", run->argv,
                                    run->setup->world.cwd, reason);
    json_t *denials = json_array();

    for (size_t i = run->denials_told; i < tally->count && json_array_size(denials) < MAX_SHOWN_DENIALS; i++) {
        auto_free char *line = format_text("%s %s", tally->entries[i].texts.op, tally->entries[i].texts.path);

        json_array_append_new(denials, json_bytes(line));
    }
    json_object_set_new(question, "denials", denials);
    json_object_set_new(question, "grant", grants->count ? json_words(grants->items) : json_array());
    question_add_caution(question, "rerun");
    if (input_is_lost())
        question_add_caution(question, "input");
    caution_of_risk(question, plan);
    return question;
}

static bool apply_grants(struct run *run, const struct strv *grants)
{
    struct error error;

    for (size_t i = 0; i < grants->count; i++) {
        if (grant_apply(run->setup, grants->items[i], &error) < 0) {
            log_notice("%s", error.text);
            return false;
        }
    }
    return strv_add_all(&run->granted, grants->items) == 0;
}

bool offer_retry(struct run *run, const struct plan *plan, off_t input)
{
    auto_json *question = NULL;
    auto_strv grants = { 0 };
    struct answer answer;

    if (!is_due(run))
        return false;
    collect_grants(run, &grants);
    question = retry_question(run, plan, &grants);
    answer = ask_in_front(run, question);
    run->outside = equal(answer.choice, "outside");
    if (!run->outside && !(equal(answer.choice, "grant") && apply_grants(run, &grants)))
        return false;
    if (input >= 0)
        lseek(STDIN_FILENO, input, SEEK_SET);
    if (input_is_lost())
        log_notice("running it again; input that was already read cannot be replayed");
    run_again(run);
    return true;
}
