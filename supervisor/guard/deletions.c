/* Watches deletions for what no list of commands can catch: the bulk-delete question, and deferred risk questions. */
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/coverage.h"
#include "supervisor/guard/guard.h"
#include "supervisor/setup/describe.h"
#include "base/output.h"
#include "base/os/linux/proc.h"

#define BULK_LIMIT 200
#define TEXT(number) TEXT_OF(number)
#define TEXT_OF(number) #number

static const char bulk_reason[] = "it has deleted " TEXT(BULK_LIMIT) " files that were there before this run";

static int refusal(const struct caller *caller)
{
    return caller->interruption ? caller->interruption : -EPERM;
}

/* Returns 1 if the user has approved the removal that this deletion is part of. */
static int check_standing(struct guard *guard, struct caller *caller, const struct place *place)
{
    static const char *const kinds[] = { "git", "removal" };
    const struct setup *setup = guard->run->setup;
    struct lineage lineage;

    if (!guard->approvals.count)
        return 0;
    lineage_of(caller, &lineage);
    for (size_t i = 0; i < COUNT(kinds); i++) {
        struct approval found = approvals_find(&guard->approvals, &lineage, kinds[i]);
        auto_json *question = found.question;
        bool deferred = json_object_get(question, "deferred");

        if (found.standing == STANDING_APPROVED)
            return 1;
        if (!deferred || is_temporary(&setup->policy, &setup->world, place->path) ||
            ignored_by_git(&guard->ignored, place->path))
            continue;
        if (found.standing == STANDING_SKIPPED || !guard_approve(guard, caller, found.process, found.kind, question))
            return refusal(caller);
        return 1;
    }
    return 0;
}

/* git is started only once the count could be reached. */
static bool passes_limit(struct guard *guard, const char *path)
{
    struct strv *unsorted = &guard->deletions.unsorted;

    if (guard->deletions.count + unsorted->count < BULK_LIMIT && strv_add(unsorted, path) == 0)
        return false;
    if (ignored_by_git(&guard->ignored, path))
        return false;
    for (size_t i = 0; i < unsorted->count; i++)
        guard->deletions.count += !ignored_by_git(&guard->ignored, unsorted->items[i]);
    strv_free(unsorted);
    return ++guard->deletions.count > BULK_LIMIT;
}

static void stop_bulk(struct guard *guard, const char *path, const char *excuse)
{
    guard->deletions.stopped = true;
    guard->run->board->declined = true;
    log_notice("stopped deleting at %s, past " TEXT(BULK_LIMIT) " files: %s; to allow it, run again with --risky run",
        shown_path(guard->run->setup, path), excuse);
}

/* From here on, a deletion of which no copy can be kept is refused, as always, and pruning spares the run for a day. */
static bool promise_undo(struct guard *guard)
{
    return recorder_works(&guard->recorder) && store_mark(guard->run->folder, PROMISE_MARK) == 0;
}

static void ask_about_bulk(struct guard *guard, struct caller *caller, const char *path)
{
    const struct settings *settings = &guard->run->setup->settings;
    struct standing_answers *standing = &guard->run->board->standing;
    auto_json *question = NULL;
    struct answer answer;

    if (settings->risky == RISKY_SKIP) {
        stop_bulk(guard, path, "such deletions are set to be skipped");
        return;
    }
    question = question_about(caller, "bulk-delete", "stop continue", bulk_reason);
    json_object_set_new(question, "path", json_bytes(path));
    answer = guard_ask(guard, caller, question);
    if (caller->interruption)
        return;
    /* A container deletes only in its own copy. */
    if (equal(answer.choice, "continue") || (answer.ending == ENDING_NOBODY && settings->mode == MODE_CONTAINER)) {
        standing->bulk_deletion = true;
    } else if (answer.ending == ENDING_NOBODY && promise_undo(guard)) {
        standing->bulk_deletion = true;
        log_notice("more than " TEXT(BULK_LIMIT) " files are being deleted, with nobody to ask; going on, as `stile undo` can "
                                          "bring them back for at least a day");
    } else {
        stop_bulk(guard, path, answer_excuse(&answer));
    }
}

/* What git removes in a checkout or a stash it can bring back, and its commands that cannot are asked about by name. */
static bool is_git(const struct caller *caller)
{
    char program[PATH_MAX];

    process_program(caller->tid, program, sizeof(program));
    return equal(path_name(program), "git");
}

static bool counts(const struct guard *guard, const struct place *place)
{
    return !S_ISDIR(place->st.st_mode) && recorder_covers(&guard->recorder, place);
}

static int check_bulk(struct guard *guard, struct caller *caller, const struct place *place)
{
    const struct standing_answers *standing = &guard->run->board->standing;

    if (standing->bulk_deletion || !counts(guard, place))
        return 0;
    if (is_git(caller))
        return 1;
    if (guard->deletions.stopped)
        return ignored_by_git(&guard->ignored, place->path) ? 0 : refusal(caller);
    if (!passes_limit(guard, place->path))
        return 0;
    ask_about_bulk(guard, caller, place->path);
    return standing->bulk_deletion ? 0 : refusal(caller);
}

int guard_deletion(struct guard *guard, struct caller *caller, const struct place *place)
{
    int r;

    if (guard->run->setup->settings.risky == RISKY_RUN || guard->deletions.covered == caller->tid ||
        made_files_likely_has(&guard->made, place->folder, place->name, &place->st))
        return 0;
    if (!guard_await_turn(&guard->deletions.turn, caller))
        return refusal(caller);
    r = check_standing(guard, caller, place);
    if (r == 0)
        r = check_bulk(guard, caller, place);
    if (r > 0)
        guard->deletions.covered = caller->tid;
    pthread_mutex_unlock(&guard->deletions.turn);
    return r < 0 ? r : 0;
}
