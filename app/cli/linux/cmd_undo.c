/* stile undo and stile redo. */
#include <poll.h>
#include <sys/file.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "app/commands.h"
#include "app/cli/linux/undo_wording.h"
#include "supervisor/run/run.h"
#include "store/undo/seal.h"
#include "base/output.h"

#define STATUS_NOT_UNDONE 1
#define SETTLE_SECONDS 1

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
    int r = find_step(request, past, error);

    if (r == 0 && past->is_live && ends_soon(past))
        r = find_step(request, past, error);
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

static bool is_safe(struct undoing *undoing, const struct number_map *writers)
{
    struct past_run *past = undoing->past;
    auto_conflicts conflicts = { 0 };

    if (past->is_live) {
        say_what_stands_in_the_way(undoing, "it still has processes; end them, or undo what it has done so far with "
                                            "--force");
        return false;
    }
    if (past->outline.broke_off || past->outline.is_cut) {
        say_what_stands_in_the_way(
            undoing, past->outline.is_cut ? "its journal has been cut short; --force undoes the changes up to there"
                                          : "its journal broke off, as on a full disk; --force undoes the changes "
                                            "up to there");
        return false;
    }
    if (find_conflicts(past, writers, &conflicts) < 0) {
        say_what_stands_in_the_way(undoing, "there is no memory to look for later changes");
        return false;
    }
    if (!conflicts.changed.count && !conflicts.in_use.count && !past->story.intrusion_count)
        return true;
    say_conflicts(undoing, &conflicts);
    return false;
}

/* What is left in the store is promised too, as the message says where it is. */
static void retire(struct undoing *undoing, const struct restoration *result, const char *by)
{
    const struct past_run *past = undoing->past;
    bool has_achieved = result->restored || result->removed || !result->unkept.count;
    bool is_done = !result->failures.count && has_achieved;
    int r = is_done ? past_run_mark_undone(past, by) : 0;

    if (r < 0)
        log_notice("cannot note that run %s is undone: %s", past->id, strerror(-r));
    if (is_done && r == 0 && !drop_restored_contents(past))
        return;
    if (result->failures.count || past->story.intrusion_count || past->outline.is_cut)
        store_mark(past->folder, PROMISE_MARK);
}

static int restore_in_run(struct undoing *undoing, struct run *run, const struct number_map *writers, bool force)
{
    struct past_run *past = undoing->past;
    auto_restoration result = { 0 };
    struct recorder recorder;
    struct restore_request request = {
        .past = past, .recorder = &recorder, .writers = writers, .kept_path = undoing->kept_path, .force = force
    };

    recorder_init(&recorder, NULL, NULL, run->folder, &past->projects, &run->board->journal);
    undo_restore(&request, &result);
    notes_take(&recorder.notes, NOTE_AT_END);
    recorder_free(&recorder);
    retire(undoing, &result, run->id);
    return say_outcome(undoing, &result, run->board->journal.failure ? NULL : run->id) ? 0 : STATUS_NOT_UNDONE;
}

/* An undo is a run of its own, which keeps what it overwrites. */
static int carry_out(struct undoing *undoing, struct setup *setup, const struct number_map *writers, bool force,
                     struct error *error)
{
    struct past_run *past = undoing->past;
    auto_json *members = json_pack("{ss sb}", "undoes", past->id, "redo", undoing->origin.is_undo);
    auto_run run = { 0 };
    int r = run_init(&run, setup, error);

    if (r < 0)
        return r;
    run.argv = (char *[]){ "stile", undoing->origin.is_undo ? "redo" : "undo", undoing->origin.id, NULL };
    r = run_start_log(&run, &past->projects, members);
    if (r == 0)
        r = store_mark(run.folder, PROMISE_MARK);
    if (r < 0)
        return fail_with_cause(error, r, "nothing was undone, as what the undo overwrites could not be kept");
    run.status = restore_in_run(undoing, &run, writers, force);
    run.outcome = OUTCOME_EXITED;
    past_run_free(past);
    journal_seal(run.folder, &run.board->journal);
    run_end_log(&run);
    return run.status;
}

static int take_step(const struct step_request *request, struct setup *setup, const struct arguments *arguments,
                     struct error *error)
{
    auto_number_map writers = { 0 };
    auto_past_run(past);
    auto_undoing undoing = { .past = &past, .setup = setup };
    auto_free char *folder = NULL;
    bool force = argument(arguments, "force");
    int r = open_step(request, &past, error);

    if (r < 0)
        return r;
    folder = store_run_path(&setup->world, past.id);
    undoing.kept_path = folder ? path_join(folder, KEPT_FOLDER) : NULL;
    if (!undoing.kept_path)
        return fail_with_cause(error, -ENOMEM, "nothing was undone");
    find_step_origin(&past, &setup->world, &undoing.origin);
    pass_over_restored(&past);
    writers_find_all(&writers);
    if (!force && !is_safe(&undoing, &writers))
        return STATUS_NOT_UNDONE;
    if (argument(arguments, "dry-run"))
        return say_preview(&undoing) ? 0 : STATUS_NOT_UNDONE;
    return carry_out(&undoing, setup, &writers, force, error);
}

static int undo_or_redo(enum step_kind kind, const struct arguments *arguments, struct error *error)
{
    auto_setup setup = { 0 };
    auto_close int runs = -1;
    struct step_request request = {
        .setup = &setup, .kind = kind, .name = arguments->operands[0], .adopt = argument(arguments, "project")
    };
    int r = require_outside(kind == STEP_UNDO ? "undo a run" : "redo a run", error);

    if (r == 0)
        r = setup_for_history(&setup, arguments, error);
    if (r < 0)
        return r;
    /* Keeps a pruning away meanwhile. */
    runs = store_open(&setup.world);
    flock(runs, LOCK_SH);
    r = take_step(&request, &setup, arguments, error);
    if (r != STEP_REFUSED)
        return r;
    log_notice("%s", error->text);
    return STATUS_NOT_UNDONE;
}

int cmd_undo(const struct arguments *arguments, struct error *error)
{
    if (arguments->operands[0] && arguments->operands[1])
        return fail(error, -EINVAL, "stile undo takes one run");
    return undo_or_redo(STEP_UNDO, arguments, error);
}

int cmd_redo(const struct arguments *arguments, struct error *error)
{
    if (arguments->operands[0])
        return fail(error, -EINVAL, "stile redo takes no run; to reverse an earlier undo, name that in stile undo");
    return undo_or_redo(STEP_REDO, arguments, error);
}
