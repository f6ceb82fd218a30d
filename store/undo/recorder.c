#include "store/undo/recorder.h"

#include <fcntl.h>
#include <math.h>

#include "base/debug.h"
#include "base/path.h"
#include "policy/paths/coverage.h"
#include "store/runs/runs.h"
#include "store/undo/recording.h"

void recorder_init(struct recorder *recorder, const struct setup *setup, struct made_files *made, int run,
                   const struct strv *projects, struct journal_shared *shared)
{
    *recorder = (struct recorder){ .setup = setup, .made = made, .off = setup && !setup->settings.undo };
    recorder->move_record = RECORD_MOVED;
    journal_init(&recorder->journal, run, projects, shared);
    notes_init(&recorder->notes, &recorder->journal, &recorder->known);
}

void recorder_free(struct recorder *recorder)
{
    notes_free(&recorder->notes);
    known_free(&recorder->known);
    journal_free(&recorder->journal);
}

bool recorder_covers(const struct recorder *recorder, const struct place *place)
{
    const struct setup *setup = recorder->setup;

    if (!place || place->placement != PLACE_KNOWN)
        return false;
    if (!setup || policy_project_of(&setup->policy, place->path))
        return true;
    if (path_within_any(place->path, &setup->policy.real_git_folders))
        return true;
    /* In a session, the rest is the session's own. A stream that was handed in is the caller's business. */
    if (setup->settings.mode != MODE_LOCAL ||
        (place->by_descriptor && !policy_allows(&setup->policy, place->path, NEED_CONTENT)))
        return false;
    return undo_covers(&setup->policy, &setup->world, place->path);
}

bool recorder_works(const struct recorder *recorder)
{
    return !recorder->off && recorder->journal.run >= 0 && !recorder->journal.shared->failure;
}

bool recorder_has_not_seen(const struct recorder *recorder, const struct stat *st)
{
    /* With a second supervisor, the file may be the other's. */
    return S_ISREG(st->st_mode) && recorder->journal.shared->supervisors == 1 &&
           !known_has(&recorder->known, inode_key(st));
}

void recorder_check_unnoted(struct recorder *recorder, const struct stat *st, const char *path)
{
    if (known_get(&recorder->known, inode_key(st)).deferred && !known_recall(&recorder->known, st).deferred)
        journal_add(&recorder->journal, RECORD_FOREIGN, NULL, path, NULL);
}

/* False if the journal cannot say. */
static bool look_up(struct recorder *recorder, const struct stat *st, struct known_file *ret)
{
    bool found;

    if (recorder->journal.fd < 0 || journal_lock(&recorder->journal) < 0)
        return false;
    found = known_has(&recorder->known, inode_key(st));
    *ret = known_get(&recorder->known, inode_key(st));
    journal_unlock(&recorder->journal);
    return found;
}

bool recorder_has_moved(struct recorder *recorder, const struct stat *st)
{
    struct known_file file;

    return look_up(recorder, st, &file) && file.moved;
}

/* In a temporary folder, it may be another name of a covered file, or a file that is kept only by a link. */
static bool reaches_covered_file(struct recorder *recorder, const struct change *change)
{
    const struct stat *st = &change->at->st;
    struct known_file file;

    return !S_ISDIR(st->st_mode) && st->st_nlink > 1 && look_up(recorder, st, &file);
}

struct kept_store recorder_kept_store(struct recorder *recorder)
{
    struct kept_store store = { .folder = recorder->journal.kept,
                                .max_file_bytes = INFINITY,
                                .max_copied_bytes = INFINITY,
                                .totals = &recorder->journal.shared->totals };

    if (recorder->setup) {
        store.max_file_bytes = recorder->setup->settings.keep_file_megabytes * MEBIBYTE;
        store.max_copied_bytes = recorder->setup->settings.keep_megabytes * MEBIBYTE;
    }
    return store;
}

bool recorder_would_lose(const struct recorder *recorder, const struct change *change)
{
    const struct place *victim = change_victim(change);
    bool destroys = change->kind == CHANGE_REMOVE || (change->kind == CHANGE_MOVE && change->to->exists) ||
                    (change->kind == CHANGE_WRITE && change->writing == WRITING_OVER);

    if (!destroys || !S_ISREG(victim->st.st_mode) || !victim->st.st_size || !recorder_covers(recorder, victim))
        return false;
    return !recorder->made || !made_files_has(recorder->made, &victim->st);
}

/* A folder that the run made cannot be removed again once it holds a store, so an undo has to know of those. */
static bool makes_store(const struct recorder *recorder, const struct change *change)
{
    const struct setup *setup = recorder->setup;
    const struct place *place = change->kind == CHANGE_MAKE ? change->at : change->to;
    auto_free char *folder = NULL;

    if (!setup || setup->settings.mode != MODE_LOCAL || recorder->journal.fd < 0 || !place ||
        place->placement != PLACE_KNOWN || place->abridged)
        return false;
    folder = path_parent(place->path);
    return folder && policy_allows(&setup->policy, folder, NEED_CONTENT) &&
           undo_covers(&setup->policy, &setup->world, folder);
}

static int record_store(struct recording *recording)
{
    const struct change *change = recording->change;
    const struct place *store = change->to ? change->to : change->at;

    journal_add(&recording->recorder->journal, RECORD_STORE, NULL, store->path, NULL);
    return 0;
}

static void mark_as_unrecorded(struct recorder *recorder, const struct change *change)
{
    if (recorder->marked || recorder->journal.run < 0 || settings_copy_project(&recorder->setup->settings))
        return;
    if (recorder_covers(recorder, change->at) || recorder_covers(recorder, change->to))
        recorder->marked = store_mark(recorder->journal.run, UNRECORDED_MARK) == 0;
}

struct change_result {
    int value;
    const struct stat *new_file; /* of a CHANGE_MAKE that has succeeded; else NULL */
    struct stat room;
};

static int stat_new_file(const struct change *change, int result, struct stat *ret)
{
    if (change->opens)
        return fstat(result, ret);
    return fstatat(change->at->folder, change->at->name, ret, AT_SYMLINK_NOFOLLOW);
}

static void make_change(const struct recording *recording, struct change_maker maker, struct change_result *result)
{
    const struct change *change = recording->change;
    struct made_files *made = recording->recorder->made;

    result->value = maker.make(maker.context);
    if (result->value < 0)
        return;
    if (change->kind == CHANGE_MAKE && stat_new_file(change, result->value, &result->room) == 0)
        result->new_file = &result->room;
    if (made)
        made_files_note(made, change, result->new_file);
}

/* With the lock, and the change's records written: makes it, and commits those or takes them back. */
static void make_and_commit(struct recording *recording, struct change_maker maker, struct change_result *result)
{
    const struct change *change = recording->change;
    struct journal *journal = &recording->recorder->journal;
    off_t start = journal->shared->size;

    make_change(recording, maker, result);
    if (result->value < 0) {
        /* What was kept for it is not needed. */
        if (change->kind != CHANGE_MAKE && S_ISREG(change_victim(change)->st.st_mode))
            journal->shared->needs_review = true;
        journal_roll_back(journal);
        return;
    }
    recording_learn_outcome(recording, result->new_file);
    journal_commit(journal);
    notes_expect(&recording->recorder->notes, start, journal->shared->size);
}

typedef int add_records(struct recording *recording);

/*
 * The one place where a change holds the journal's lock. Returns 0 if it was made or `loss` forbids that,
 * RECORDING_NEEDS_COPIES, or the -errno that has ended the journal.
 */
static int record_and_make(struct recording *recording, add_records *add, struct change_maker maker,
                           struct change_result *result)
{
    struct journal *journal = &recording->recorder->journal;
    int r = journal_lock(journal);

    if (r < 0)
        return r;
    r = add(recording);
    if (r == RECORDING_NEEDS_COPIES || recording->loss) {
        journal->shared->needs_review = true;
        journal_roll_back(journal);
    } else {
        r = journal_write(journal);
        if (r == 0)
            make_and_commit(recording, maker, result);
    }
    journal_unlock(journal);
    return r;
}

/* NULL for a change that needs no record. */
static add_records *records_for(struct recorder *recorder, const struct change *change)
{
    bool is_covered = recorder_covers(recorder, change->at) || recorder_covers(recorder, change->to);

    if (change->kind == CHANGE_WRITE || change->kind == CHANGE_META) {
        if (is_covered || reaches_covered_file(recorder, change))
            return record_in_place;
        return NULL;
    }
    if (is_covered)
        return record_names;
    if (makes_store(recorder, change))
        return record_store;
    return NULL;
}

static int make_nothing(void *context)
{
    (void)context;
    return 0;
}

/* Through a new name, the file could be written with no sign that it is the old one. */
static void record_link_source(struct recorder *recorder, struct place *source)
{
    struct change opening = { .kind = CHANGE_WRITE, .at = source, .writing = WRITING_ANYWHERE };
    int unused;

    recorder_apply(recorder, &opening, true, (struct change_maker){ .make = make_nothing }, &unused);
}

/* Returns 1 once the change is made, 0 if it has no record or has a `loss`, or why the journal could not take it. */
static int make_with_records(struct recording *recording, struct change_maker maker, struct change_result *result)
{
    struct recorder *recorder = recording->recorder;
    add_records *add;
    int r;

    if (recorder->off)
        return 0;
    if (recorder->journal.run < 0)
        return recorder->journal.run;
    if (recorder_covers(recorder, recording->change->linked))
        record_link_source(recorder, recording->change->linked);
    add = records_for(recorder, recording->change);
    if (!add)
        return 0;
    r = record_and_make(recording, add, maker, result);
    if (r == RECORDING_NEEDS_COPIES) {
        recording_make_copies(recording);
        recording->is_second_pass = true;
        r = record_and_make(recording, add, maker, result);
        invariant(r != RECORDING_NEEDS_COPIES);
    }
    if (r < 0)
        return r;
    return !recording->loss;
}

int recorder_apply(struct recorder *recorder, const struct change *change, bool may_lose, struct change_maker maker,
                   int *ret_result)
{
    CLEANUP(recording_free)
    struct recording recording = { .recorder = recorder, .change = change, .may_lose = may_lose };
    struct change_result result = { 0 };
    int r = make_with_records(&recording, maker, &result);

    if (r < 0 && recorder_would_lose(recorder, change))
        recording_lose(&recording, r);
    if (recording.loss)
        return recording.loss;
    if (r <= 0)
        make_change(&recording, maker, &result);
    if (recorder->off && result.value >= 0)
        mark_as_unrecorded(recorder, change);
    *ret_result = result.value;
    return 0;
}
