#include "store/undo/undo.h"

#include <poll.h>
#include <sys/file.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/os/shared_lock.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/seal.h"

#define SETTLE_SECONDS 1

void undo_free(struct undo *undo)
{
    past_run_free(&undo->past);
    step_origin_free(&undo->origin);
    free(undo->kept_path);
    conflicts_free(&undo->conflicts);
    path_messages_free(&undo->unkept);
    index_free(&undo->index);
    number_map_free(&undo->writers);
    restoration_free(&undo->restoration);
    run_record_free(&undo->record);
    close_fd(&undo->runs);
}

static bool has_live_run(const struct past_run *past, const struct world *world)
{
    if (past->folder >= 0)
        return store_run_is_live(past->folder);
    for (size_t i = 0; i < past->set->live.count; i++) {
        auto_close int folder = store_open_run(world, past->set->live.items[i]);

        if (store_run_is_live(folder))
            return true;
    }
    return false;
}

static bool was_live(const struct past_run *past)
{
    return past->is_live || (past->set && past->set->live.count);
}

/* A run that has just been killed takes a moment to end. */
static bool ends_soon(const struct past_run *past, const struct world *world)
{
    int64_t deadline = deadline_in(SETTLE_SECONDS);

    while (has_live_run(past, world) && ms_until(deadline) > 0)
        poll(NULL, 0, 10);
    return !has_live_run(past, world);
}

/* Another undo may have finished between the reading of the run and the lock. */
static bool was_undone_meanwhile(const struct past_run *past, const struct world *world)
{
    auto_past_run(again);

    return !past->undone_up_to && past_run_open(&again, world, past->id) == 0 && *again.undone_by;
}

static int find_step(struct undo *undo, struct error *error)
{
    int r;

    past_run_free(&undo->past);
    index_free(&undo->index);
    r = index_open(&undo->index, undo->setup, error);
    if (r < 0)
        return r;
    return step_find(&undo->request, &undo->past, error);
}

static int refuse_if_empty(const struct past_run *past, struct error *error)
{
    const struct run_set *set = past->set;
    auto_buf name = { 0 };

    if (past_run_has_changes(past) || (set->gaps.count && run_set_count_undone(set)))
        return 0;
    if (set->gaps.count)
        return fail(error, STEP_REFUSED, "nothing was undone: %s, and no other change is stored", set->gaps.items[0]);
    range_describe(&set->range, &name);
    return fail(error, STEP_REFUSED, "there is nothing to undo: %s has no change%s that still stands", buf_text(&name),
                set->paths ? " to those paths" : "");
}

/* The lock on its journal keeps a second undo of the same run away. */
static int open_step(struct undo *undo, struct error *error)
{
    const struct step_request *request = &undo->request;
    struct past_run *past = &undo->past;
    int r = find_step(undo, error);

    if (r < 0)
        return r;
    if (was_live(past) && ends_soon(past, &request->setup->world))
        r = find_step(undo, error);
    if (r < 0)
        return r;
    if (undo_is_of_range(undo))
        return refuse_if_empty(past, error);
    if ((flock(past->journal, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) ||
        was_undone_meanwhile(past, &request->setup->world))
        return fail(error, STEP_REFUSED, "run %s is being undone right now", past->id);
    if (past->lost_project)
        return fail(error, STEP_REFUSED,
                    "the project of run %s is no longer at %.600s; say where it is now with --project DIR", past->id,
                    past->lost_project);
    return 0;
}

static void find_unkept(struct past_run *past, struct path_messages *unkept)
{
    auto_buf path = { 0 };

    for (size_t i = 0; i < past->tree.count; i++) {
        const struct node *node = past->tree.nodes[i];

        buf_cut(&path, 0);
        if (node_needs_contents(node) && !can_restore_contents(past, node) && node_path_before(node, &path))
            path_messages_add(unkept, path.data, NULL);
    }
    for (size_t i = 0; i < past->tree.missed.count; i++)
        path_messages_add(unkept, past->tree.missed.items[i], NULL);
}

int undo_find_conflicts(struct undo *undo)
{
    int r = 0;

    if (!undo->knows_conflicts)
        r = find_conflicts(&undo->past, &undo->writers, &undo->conflicts);
    undo->knows_conflicts = r >= 0;
    return r;
}

static enum undo_obstacle find_obstacle(struct undo *undo)
{
    struct past_run *past = &undo->past;

    if (was_live(past))
        return UNDO_RUN_IS_LIVE;
    if (past->set && past->set->gaps.count)
        return UNDO_RANGE_HAS_GAPS;
    if (past->info.is_cut)
        return UNDO_JOURNAL_IS_CUT;
    if (past->info.broke_off)
        return UNDO_JOURNAL_BROKE_OFF;
    if (undo_find_conflicts(undo) < 0)
        return UNDO_LACKS_MEMORY;
    if (undo->conflicts.changed.count || undo->conflicts.in_use.count || past->tree.foreign_change_count)
        return UNDO_HAS_CONFLICTS;
    if (undo_is_of_range(undo))
        find_unkept(past, &undo->unkept);
    if (undo->unkept.count)
        return UNDO_LACKS_CONTENTS;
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
    undo->request = *request;
    undo->request.index = &undo->index;
    /* A range has too many journals to lock each, so it waits for all other undos, and they for it. */
    flock(undo->runs, undo_is_of_range(undo) ? LOCK_EX : LOCK_SH);
    r = open_step(undo, error);
    if (r < 0)
        return r;
    folder = store_run_path(world, undo->past.id);
    if (undo->past.set)
        undo->kept_path = state_file_path(world, RUNS_FOLDER);
    else if (folder)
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
    if (undo->past.set && undo->past.set->gaps.count)
        return true;
    return undo->past.info.is_cut || undo->past.info.broke_off || past_run_why_unrecorded(&undo->past);
}

bool undo_must_roll_back(const struct undo *undo)
{
    const struct restoration *result = &undo->restoration;

    return undo_is_of_range(undo) && !undo->force && (result->failures.count || result->unkept.count);
}

static int mark_undone(const struct undo *undo)
{
    if (undo->past.set)
        return run_set_mark_undone(undo->past.set, &undo->setup->world, undo->record.id);
    return past_run_mark_undone(&undo->past, undo->record.id);
}

static void promise_past_run(const struct undo *undo)
{
    const struct run_set *set = undo->past.set;

    if (!set)
        store_mark(undo->past.folder, PROMISE_MARK);
    for (size_t i = 0; set && i < set->count; i++) {
        auto_close int folder = store_open_run(&undo->setup->world, set->members[i].id);

        store_mark(folder, PROMISE_MARK);
    }
}

/* What is left in the store is promised too, as the user is told where it is. */
static void retire_past_run(struct undo *undo)
{
    const struct restoration *result = &undo->restoration;
    const struct past_run *past = &undo->past;
    bool has_achieved = result->restored || result->removed || !result->unkept.count || undo_is_of_range(undo);

    if (!result->failures.count && has_achieved && !undo_must_roll_back(undo)) {
        undo->mark_failure = mark_undone(undo);
        if (undo->mark_failure == 0 && !drop_restored_contents(past))
            return;
    }
    if (result->failures.count || past->tree.foreign_change_count || past->info.is_cut)
        promise_past_run(undo);
}

/* The command that the undo's own log shows. */
static int list_words(const struct undo *undo, struct strv *argv)
{
    const struct run_set *set = undo->past.set;
    bool failed = strv_add_all(argv, (char *[]){ "stile", undo->origin.is_undo ? "redo" : "undo", NULL }) < 0;

    if (!undo_is_of_range(undo))
        failed |= strv_add(argv, undo->origin.id) < 0;
    if (set && set->range.task.key)
        failed |= strv_adopt(argv, format_text("--task=%s", set->range.task.name)) < 0;
    if (set && set->range.turn)
        failed |= strv_adopt(argv, format_text("--turn=%u", set->range.turn)) < 0;
    if (undo->request.range.since)
        failed |= strv_adopt(argv, format_text("--since=%s", undo->request.range.since)) < 0;
    if (undo->request.paths)
        failed |= strv_add(argv, "--") < 0 || strv_add_all(argv, undo->request.paths->items) < 0;
    return failed ? -ENOMEM : 0;
}

/* For a set. Its `undoes` is the run that goes furthest back, which an undo among them can do. */
static int list_covered(const struct undo *undo, struct strv *covers, struct run_start *start)
{
    const struct run_set *set = undo->past.set;
    char earliest[RUN_ID_SIZE] = "", first[RUN_ID_SIZE];

    for (size_t i = 0; i < set->count; i++) {
        const char *id = set->members[i].id;

        if (!run_set_undoes(set, &set->members[i]))
            continue;
        if (strv_add(covers, id) < 0)
            return -ENOMEM;
        step_first_command(&undo->setup->world, id, first);
        if (*earliest && strcmp(first, earliest) >= 0)
            continue;
        copy_text(earliest, sizeof(earliest), first);
        start->undoes = id;
    }
    start->covers = covers;
    if (set->is_range)
        start->range = buf_text(&undo->origin.title);
    if (!set->projects.count)
        start->projects = &undo->setup->policy.projects;
    return 0;
}

static int store_own_run(struct undo *undo)
{
    auto_strv argv = { 0 }, covers = { 0 };
    struct run_start start = {
        .setup = undo->setup, .projects = &undo->past.projects, .undoes = undo->past.id, .is_redo = undo->origin.is_undo
    };
    int r = list_words(undo, &argv);

    if (r < 0)
        return r;
    start.argv = argv.items;
    if (undo->past.set)
        r = list_covered(undo, &covers, &start);
    if (r < 0)
        return r;
    r = run_record_begin(&undo->record, &undo->log, &start);
    if (r < 0)
        return r;
    return store_mark(undo->record.folder, PROMISE_MARK);
}

static int begin_own_run(struct undo *undo, struct error *error)
{
    int r = run_record_init(&undo->record, error);

    if (r < 0)
        return r;
    shared_lock_init(&undo->journal.lock);
    r = store_own_run(undo);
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

int undo_roll_back(struct undo *undo, struct error *error)
{
    struct step_request request = { .setup = undo->setup, .kind = STEP_UNDO, .name = undo->record.id };
    auto_undo(redo);
    int r;

    if (!undo->restoration.restored && !undo->restoration.removed && !undo->journal.size)
        return 0;
    /* Its own locks would keep the redo waiting. */
    close_fd(&undo->runs);
    close_fd(&undo->record.log.fd);
    r = undo_prepare(&redo, &request, false, error);
    if (r == STEP_REFUSED && redo.past.journal >= 0 && !past_run_has_changes(&redo.past))
        return 0;
    if (r < 0)
        return r;
    if (redo.obstacle != UNDO_IS_FREE)
        return fail(error, -EBUSY, "`stile redo` says what keeps it from being reversed");
    r = undo_carry_out(&redo, error);
    if (r < 0)
        return r;
    undo_finish(&redo);
    if (!redo.is_whole)
        return fail(error, -EIO, "`stile redo` says what could not be put back");
    return 0;
}
