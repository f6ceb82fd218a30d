#include "store/undo/undo.h"

#include <poll.h>
#include <sys/file.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/os/shared_lock.h"
#include "base/path.h"
#include "store/undo/seal.h"

#define SETTLE_SECONDS 1

void undo_free(struct undo *undo)
{
    past_run_free(&undo->past);
    step_origin_free(&undo->origin);
    free(undo->kept_path);
    conflicts_free(&undo->conflicts);
    number_map_free(&undo->writers);
    restoration_free(&undo->restoration);
    run_record_free(&undo->record);
    close_fd(&undo->runs);
}

/* A run that has just been killed takes a moment to end. */
static bool ends_soon(const struct past_run *past)
{
    int64_t deadline = deadline_in(SETTLE_SECONDS);

    while (store_run_is_live(past->folder) && ms_until(deadline) > 0)
        poll(NULL, 0, 10);
    return !store_run_is_live(past->folder);
}

/* Another undo may have finished between the reading of the run and the lock. */
static bool was_undone_meanwhile(const struct past_run *past, const struct world *world)
{
    auto_past_run(again);

    return !past->undone_up_to && past_run_open(&again, world, past->id) == 0 && *again.undone_by;
}

/* The lock on its journal keeps a second undo of the same run away. */
static int open_step(const struct step_request *request, struct past_run *past, struct error *error)
{
    int r = step_find(request, past, error);

    if (r < 0)
        return r;
    if (past->is_live && ends_soon(past))
        r = step_find(request, past, error);
    if (r < 0)
        return r;
    if ((flock(past->journal, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) ||
        was_undone_meanwhile(past, &request->setup->world))
        return fail(error, STEP_REFUSED, "run %s is being undone right now", past->id);
    if (past->lost_project)
        return fail(error, STEP_REFUSED,
                    "the project of run %s is no longer at %.600s; say where it is now with --project DIR", past->id,
                    past->lost_project);
    return 0;
}

static enum undo_obstacle find_obstacle(struct undo *undo)
{
    struct past_run *past = &undo->past;

    if (past->is_live)
        return UNDO_RUN_IS_LIVE;
    if (past->info.is_cut)
        return UNDO_JOURNAL_IS_CUT;
    if (past->info.broke_off)
        return UNDO_JOURNAL_BROKE_OFF;
    if (find_conflicts(past, &undo->writers, &undo->conflicts) < 0)
        return UNDO_LACKS_MEMORY;
    if (undo->conflicts.changed.count || undo->conflicts.in_use.count || past->tree.foreign_change_count)
        return UNDO_HAS_CONFLICTS;
    return UNDO_IS_FREE;
}

int undo_prepare(struct undo *undo, const struct step_request *request, bool force, struct error *error)
{
    const struct world *world = &request->setup->world;
    auto_free char *folder = NULL;
    int r;

    undo->setup = request->setup;
    undo->force = force;
    undo->runs = store_open(world);
    flock(undo->runs, LOCK_SH);
    r = open_step(request, &undo->past, error);
    if (r < 0)
        return r;
    folder = store_run_path(world, undo->past.id);
    if (folder)
        undo->kept_path = path_join(folder, KEPT_FOLDER);
    if (!undo->kept_path)
        return fail_with_cause(error, -ENOMEM, "nothing was undone");
    step_origin_find(&undo->past, world, &undo->origin);
    conflicts_pass_over_restored(&undo->past);
    writers_find_all(&undo->writers);
    if (!force)
        undo->obstacle = find_obstacle(undo);
    return 0;
}

bool undo_has_gaps(const struct undo *undo)
{
    return undo->past.info.is_cut || undo->past.info.broke_off || past_run_why_unrecorded(&undo->past);
}

/* What is left in the store is promised too, as the user is told where it is. */
static void retire_past_run(struct undo *undo)
{
    const struct restoration *result = &undo->restoration;
    const struct past_run *past = &undo->past;
    bool has_achieved = result->restored || result->removed || !result->unkept.count;

    if (!result->failures.count && has_achieved) {
        undo->mark_failure = past_run_mark_undone(past, undo->record.id);
        if (undo->mark_failure == 0 && !drop_restored_contents(past))
            return;
    }
    if (result->failures.count || past->tree.foreign_change_count || past->info.is_cut)
        store_mark(past->folder, PROMISE_MARK);
}

static int begin_own_run(struct undo *undo, struct error *error)
{
    char *argv[] = { "stile", undo->origin.is_undo ? "redo" : "undo", undo->origin.id, NULL };
    struct run_start start = { .setup = undo->setup,
                               .argv = argv,
                               .projects = &undo->past.projects,
                               .undoes = undo->past.id,
                               .is_redo = undo->origin.is_undo };
    int r = run_record_init(&undo->record, error);

    if (r < 0)
        return r;
    shared_lock_init(&undo->journal.lock);
    r = run_record_begin(&undo->record, &undo->log, &start);
    if (r == 0)
        r = store_mark(undo->record.folder, PROMISE_MARK);
    if (r < 0)
        return fail_with_cause(error, r, "nothing was undone, as what the undo overwrites could not be kept");
    return 0;
}

int undo_carry_out(struct undo *undo, struct error *error)
{
    const struct restoration *result = &undo->restoration;
    struct recorder recorder;
    struct restore_request request = { .past = &undo->past,
                                       .recorder = &recorder,
                                       .writers = &undo->writers,
                                       .kept_path = undo->kept_path,
                                       .force = undo->force };
    int r;

    invariant(undo->obstacle == UNDO_IS_FREE);
    r = begin_own_run(undo, error);
    if (r < 0)
        return r;
    recorder_init(&recorder, NULL, NULL, undo->record.folder, &undo->past.projects, &undo->journal);
    undo_restore(&request, &undo->restoration);
    notes_take(&recorder.notes, NOTE_AT_END);
    recorder_free(&recorder);
    retire_past_run(undo);
    undo->is_whole = !undo_has_gaps(undo) && !result->unkept.count && !result->failures.count && !result->is_inexact;
    return 0;
}

void undo_finish(struct undo *undo)
{
    struct run_result result = { .outcome = OUTCOME_EXITED, .status = undo->is_whole ? 0 : STATUS_NOT_UNDONE };

    /* Sealing reads a journal too, and the two need not be in memory together. */
    past_run_free(&undo->past);
    journal_seal(undo->record.folder, &undo->journal);
    run_record_end(&undo->record, &result, false, 0);
}
