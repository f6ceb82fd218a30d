#include "supervisor/state/git_question.h"

#include "store/agents/task_answers.h"

void git_question_init(struct question *question, const struct run *run, const char *project)
{
    const struct settings *settings = &run->setup->settings;

    question->path = project;
    buf_add_text(&question->reason, "it wants to change the repository, which is read-only in the sandbox; hooks, and "
                                    "settings that run programs, stay read-only either way");
    /* A session can reach neither the state folder nor the settings. */
    if (settings->mode != MODE_LOCAL)
        return;
    if (run->request->task.name)
        question->choices |= OFFER(CHOICE_THIS_TASK);
    if (!settings_project_closes_git(settings))
        question->choices |= OFFER(CHOICE_ALWAYS);
}

static struct ledger_entry entry_for(enum choice choice, const char *project)
{
    return (
        struct ledger_entry){ .kind = QUESTION_GIT, .choice = choice, .grant = { .kind = GRANT_GIT, .path = project } };
}

static bool open_for_run(const struct run *run, const char *project)
{
    struct ledger_entry granted = entry_for(CHOICE_THIS_RUN, project);

    if (!ledger_note(run->ledger, &granted))
        return false;
    run_apply_grants(run);
    return true;
}

bool git_question_settle(const struct run *run, const char *project, const struct answer *answer)
{
    struct ledger_entry declined = entry_for(CHOICE_NO, project);

    if (answer->choice != CHOICE_NO) {
        run_store_answer(run, &declined.grant, answer->choice);
        return open_for_run(run, project);
    }
    /* A retry would be the same question again. */
    if (answer->status != ANSWER_NOBODY)
        run->shared->has_declined = true;
    if (answer->status != ANSWER_WITHDRAWN)
        ledger_note(run->ledger, &declined);
    return false;
}

bool git_question_recall(const struct run *run, const char *project)
{
    struct ledger_entry granted = entry_for(CHOICE_THIS_RUN, project);

    if (ledger_has(run->ledger, &granted)) {
        run_apply_grants(run);
        return true;
    }
    return task_answer_is_stored(&run->setup->world, run->request->task.name, &granted.grant) &&
           open_for_run(run, project);
}

bool git_question_was_declined(const struct run *run, const char *project)
{
    struct ledger_entry declined = entry_for(CHOICE_NO, project);

    return ledger_has(run->ledger, &declined);
}
