/* Watches deletions for what no list of commands can catch: the bulk-delete question, and deferred risk questions. */
#include "base/os/linux/proc.h"
#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/coverage.h"
#include "store/runs/runs.h"
#include "supervisor/guard/earlier_work.h"
#include "supervisor/guard/guard.h"
#include "supervisor/risk/expendable.h"
#include "supervisor/wording/advice.h"
#include "supervisor/wording/refusals.h"

#define BULK_LIMIT 200

/* Beside 0 and -errno: the user has approved the removal that the deletion is part of. */
#define DELETION_IS_COVERED 1

static const struct ledger_entry bulk_continues = { .kind = QUESTION_BULK_DELETE, .choice = CHOICE_CONTINUE };
static const struct ledger_entry bulk_stops = { .kind = QUESTION_BULK_DELETE, .choice = CHOICE_STOP };

static void free_deferred(struct question **question)
{
    if (*question)
        question_free(*question);
    free(*question);
}

bool guard_defer(struct guard *guard, struct process_id process, struct question *question)
{
    struct question *moved = malloc(sizeof(*moved));
    struct deferred_question *slot;

    if (!moved)
        return false;
    *moved = *question;
    *question = (struct question){ 0 };
    pthread_mutex_lock(&guard->deferred.lock);
    slot = &guard->deferred.latest[guard->deferred.count++ % COUNT(guard->deferred.latest)];
    free_deferred(&slot->question);
    *slot = (struct deferred_question){ .process = process, .question = moved };
    pthread_mutex_unlock(&guard->deferred.lock);
    return true;
}

/* The process's latest, which is the caller's from now on; or NULL. */
static struct question *take_deferred(struct guard *guard, const struct process_entry *entry)
{
    struct question *question = NULL;
    size_t count;

    pthread_mutex_lock(&guard->deferred.lock);
    count = guard->deferred.count;
    for (size_t age = 1; !question && age <= SMALLER(count, COUNT(guard->deferred.latest)); age++) {
        struct deferred_question *slot = &guard->deferred.latest[(count - age) % COUNT(guard->deferred.latest)];

        if (slot->question && slot->question->risk == entry->risk && same_process(slot->process, entry->process))
            question = take_pointer(&slot->question);
    }
    pthread_mutex_unlock(&guard->deferred.lock);
    return question;
}

static int ask_deferred(struct guard *guard, struct caller *caller, const struct process_entry *entry)
{
    CLEANUP(free_deferred) struct question *question = take_deferred(guard, entry);

    if (question && guard_approve(guard, caller, entry->process, question))
        return DELETION_IS_COVERED;
    /* The call will be made again. */
    if (question && caller_is_interrupted(caller))
        guard_defer(guard, entry->process, question);
    return guard_refusal(caller);
}

static bool is_earlier_work(struct guard *guard, const struct place *place)
{
    struct number_map *known = &guard->deletions.earlier_work;

    if (earlier_work_is_known(known, place->path, &place->st))
        return true;
    if (!earlier_runs_made(guard->run, place))
        return false;
    earlier_work_learn_around(guard->run, place->path, known);
    return true;
}

static int check_risky_ancestors(struct guard *guard, struct caller *caller, const struct place *place)
{
    static const enum risk_kind kinds[] = { RISK_GIT, RISK_REMOVAL };
    const struct run *run = guard->run;
    struct ancestry ancestry;

    if (!ledger_has_processes(run->ledger))
        return 0;
    ancestry_of(caller_process(caller), &ancestry);
    for (size_t i = 0; i < COUNT(kinds); i++) {
        struct process_entry found = ledger_find_process(run->ledger, kinds[i], ancestry.members, ancestry.count);

        if (found.standing == PROCESS_APPROVED)
            return DELETION_IS_COVERED;
        if (!found.was_deferred || is_temporary(&run->setup->policy, &run->setup->world, place->path) ||
            is_left_to_scripts(run->setup, &guard->git_ignore, place->path))
            continue;
        if (found.standing == PROCESS_SKIPPED)
            return guard_refusal(caller);
        if (is_earlier_work(guard, place))
            continue;
        return ask_deferred(guard, caller, &found);
    }
    return 0;
}

/* Counts those that were the user's. */
static void sort_deleted(struct guard *guard)
{
    auto_file_histories deleted = guard->deletions.unsorted;
    const struct file_history *latest = &deleted.items[deleted.count - 1];

    guard->deletions.unsorted = (struct file_histories){ 0 };
    earlier_work_trace(guard->run, &deleted);
    for (size_t i = 0; i < deleted.count; i++)
        if (!file_history_is_all_by_runs(&deleted.items[i]) && !git_ignores(&guard->git_ignore, deleted.items[i].path))
            guard->deletions.count++;
    if (file_history_is_all_by_runs(latest))
        earlier_work_learn_around(guard->run, latest->path, &guard->deletions.earlier_work);
}

/* git is started, and the journals are read, only once the count could be reached. */
static bool passes_limit(struct guard *guard, const struct place *place)
{
    struct file_histories *unsorted = &guard->deletions.unsorted;
    bool is_near = guard->deletions.count + unsorted->count >= BULK_LIMIT;

    if (earlier_work_is_known(&guard->deletions.earlier_work, place->path, &place->st))
        return false;
    if (is_near && git_ignores(&guard->git_ignore, place->path))
        return false;
    if (file_histories_add(unsorted, place->path, &place->st) < 0)
        return true;
    if (is_near)
        sort_deleted(guard);
    return guard->deletions.count > BULK_LIMIT;
}

static void stop_bulk(const struct run *run, const char *path, const struct answer *answer)
{
    const struct reader reader = reader_of_run(run->setup, run->request);
    const char *why = answer_explanation(answer);

    if (answer->status == ANSWER_PRESET)
        why = "such deletions are set to be skipped";
    ledger_note(run->ledger, &bulk_stops);
    run->shared->has_declined = true;
    log_notice("stopped deleting at %s, past %d files: %s", shown_path(run->setup, path), BULK_LIMIT, why);
    print_remedy(&reader, &(struct remedy){ .kind = REMEDY_SETTING, .key = "risky", .detail = "run" });
}

/* From here on, a deletion of which no copy can be kept is refused, as always, and pruning spares the run for a day. */
static bool promise_undo(struct guard *guard)
{
    return recorder_works(&guard->recorder) && store_mark(guard->run->record->folder, PROMISE_MARK) == 0;
}

static bool goes_on_unasked(struct guard *guard)
{
    /* A container deletes only in its own copy. */
    if (settings_copy_project(&guard->run->setup->settings))
        return true;
    if (!promise_undo(guard))
        return false;
    log_notice(
        "more than %d files are being deleted, with nobody to ask; going on, as `stile undo` can bring them back "
        "for at least a day",
        BULK_LIMIT);
    return true;
}

static int ask_about_bulk(struct guard *guard, struct caller *caller, const char *path)
{
    auto_question question;
    struct answer answer;

    guard_begin_question(&question, QUESTION_BULK_DELETE, caller);
    buf_printf(&question.reason, "it has deleted %d files that were there before this run", BULK_LIMIT);
    question.path = path;
    answer = guard_ask(guard, caller, &question);
    if (caller_is_interrupted(caller))
        return guard_refusal(caller);
    if (answer.choice == CHOICE_CONTINUE || (answer.status == ANSWER_NOBODY && goes_on_unasked(guard))) {
        ledger_note(guard->run->ledger, &bulk_continues);
        return 0;
    }
    stop_bulk(guard->run, path, &answer);
    return guard_refusal(caller);
}

/* What git removes in a checkout or a stash it can bring back, and its commands that cannot are asked about by name. */
static bool is_git(const struct caller *caller)
{
    char program[PATH_MAX];

    process_program(caller_thread(caller), program, sizeof(program));
    return text_equal(path_name(program), "git");
}

static int check_bulk(struct guard *guard, struct caller *caller, const struct place *place)
{
    const struct ledger *ledger = guard->run->ledger;

    if (ledger_has(ledger, &bulk_continues) || S_ISDIR(place->st.st_mode) || !recorder_covers(&guard->recorder, place))
        return 0;
    if (is_git(caller))
        return DELETION_IS_COVERED;
    if (ledger_has(ledger, &bulk_stops)) {
        if (git_ignores(&guard->git_ignore, place->path))
            return 0;
        return guard_refusal(caller);
    }
    if (!passes_limit(guard, place))
        return 0;
    return ask_about_bulk(guard, caller, place->path);
}

int guard_check_deletion(struct guard *guard, struct caller *caller, const struct place *place)
{
    int r;

    if (guard->run->setup->settings.risky == RISKY_RUN || guard->deletions.covered == caller_thread(caller))
        return 0;
    if (made_files_likely_has(&guard->made, place->folder, place->name, &place->st))
        return 0;
    if (!guard_await_turn(&guard->deletions.turn, caller))
        return guard_refusal(caller);
    r = check_risky_ancestors(guard, caller, place);
    if (r == 0)
        r = check_bulk(guard, caller, place);
    if (r == DELETION_IS_COVERED) {
        guard->deletions.covered = caller_thread(caller);
        r = 0;
    }
    pthread_mutex_unlock(&guard->deletions.turn);
    return r;
}
