#include "supervisor/state/host_question.h"

#include "store/agents/task_answers.h"

/* So that a flood of names that nobody is asked about cannot fill the ledger. */
#define MAX_UNANSWERED 1024

static struct ledger_entry approval_of(const char *host)
{
    return (struct ledger_entry){ .kind = QUESTION_HOST,
                                  .choice = CHOICE_THIS_RUN,
                                  .grant = { .kind = GRANT_HOST, .path = host } };
}

static struct ledger_entry refusal_of(const char *host, enum answer_status status)
{
    struct ledger_entry entry = approval_of(host);

    entry.choice = CHOICE_DENY;
    entry.number = status;
    return entry;
}

static bool was_declined(const struct run *run, const char *host, struct answer *ret)
{
    for (enum answer_status status = 0; status < ANSWER_STATUSES; status++) {
        struct ledger_entry declined = refusal_of(host, status);

        if (ledger_has(run->ledger, &declined)) {
            *ret = (struct answer){ .status = status, .choice = CHOICE_DENY };
            return true;
        }
    }
    return false;
}

/* A session can reach neither the state folder nor the settings. */
static bool answers_can_last(const struct run *run)
{
    return run->setup->settings.mode == MODE_LOCAL;
}

enum host_standing host_question_recall(const struct run *run, const char *host)
{
    struct ledger_entry approved = approval_of(host);
    struct answer answer;

    if (ledger_has(run->ledger, &approved))
        return HOST_APPROVED;
    if (answers_can_last(run) && task_answer_is_stored(&run->setup->world, run->request->task.name, &approved.grant)) {
        ledger_note(run->ledger, &approved);
        return HOST_APPROVED;
    }
    if (was_declined(run, host, &answer))
        return HOST_DECLINED;
    return HOST_UNANSWERED;
}

struct host_answer host_question_explain(const struct run *run, const char *host)
{
    struct answer answer;

    if (!was_declined(run, host, &answer))
        return (struct host_answer){ 0 };
    return (struct host_answer){ .why = answer_explanation(&answer), .is_given = answer.status == ANSWER_GIVEN };
}

static bool task_has_answered(const struct question *question)
{
    const struct run *run = question->run;
    struct ledger_entry approved = approval_of(question->host);

    return task_answer_is_stored(&run->setup->world, run->request->task.name, &approved.grant);
}

void host_question_init(struct question *question, const struct run *run, const char *host, int port)
{
    question->host = host;
    if (port != PORT_UNKNOWN)
        question->port = port;
    buf_add_text(&question->reason, "it wants to reach a host that no rule allows yet; a yes is for all of its ports");
    if (!answers_can_last(run))
        return;
    question->choices |= OFFER(CHOICE_ALWAYS);
    if (!run->request->task.name)
        return;
    question->choices |= OFFER(CHOICE_THIS_TASK);
    question->task_has_answered = task_has_answered;
    question->run = run;
}

bool host_question_settle(const struct run *run, const char *host, const struct answer *answer)
{
    struct ledger_entry approved = approval_of(host), declined = refusal_of(host, answer->status);

    if (answer->choice != CHOICE_DENY) {
        run_store_answer(run, &approved.grant, answer->choice);
        ledger_note(run->ledger, &approved);
        return true;
    }
    if (answer->status == ANSWER_WITHDRAWN)
        return false;
    if (answer->status == ANSWER_GIVEN)
        run->shared->has_declined = true;
    if (answer->status == ANSWER_GIVEN || run->shared->unanswered_hosts++ < MAX_UNANSWERED)
        ledger_note(run->ledger, &declined);
    return false;
}
