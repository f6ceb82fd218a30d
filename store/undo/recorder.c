#include "store/undo/recorder.h"

#include <fcntl.h>
#include <math.h>

#include "base/path.h"
#include "policy/paths/coverage.h"
#include "store/runs/runs.h"

void recorder_init(struct recorder *recorder, const struct setup *setup, struct made *made, int run,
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

struct keeper recorder_keeper(struct recorder *recorder)
{
    const struct settings *settings = recorder->setup ? &recorder->setup->settings : NULL;

    return (struct keeper){ .folder = recorder->journal.kept,
                            .max_file_bytes = settings ? settings->keep_file_megabytes * MEBIBYTE : INFINITY,
                            .max_copied_bytes = settings ? settings->keep_megabytes * MEBIBYTE : INFINITY,
                            .totals = &recorder->journal.shared->totals };
}

const struct place *change_victim(const struct change *change)
{
    return change->kind == CHANGE_MOVE && change->to->exists ? change->to : change->at;
}

int record_nothing(const struct recorder *recorder, const struct change *change, bool may_lose, int cause)
{
    const struct place *victim = change_victim(change);
    bool destroys = change->kind == CHANGE_REMOVE || (change->kind == CHANGE_MOVE && change->to->exists) ||
                    (change->kind == CHANGE_WRITE && change->writing == WRITING_OVER);

    if (may_lose || !destroys || !S_ISREG(victim->st.st_mode) || !victim->st.st_size ||
        !recorder_covers(recorder, victim))
        return 0;
    return recorder->made && made_has(recorder->made, &victim->st) ? 0 : cause;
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

static int record_store(struct recorder *recorder, const struct change *change)
{
    if (journal_lock(&recorder->journal) < 0)
        return 0;
    journal_add(&recorder->journal, RECORD_STORE, NULL, change->to ? change->to->path : change->at->path, NULL);
    if (journal_write(&recorder->journal) == 0)
        recorder->pending = change;
    else
        journal_unlock(&recorder->journal);
    return 0;
}

/* Through a new name, the file could be written with no sign that it is the old one. */
static void record_link_source(struct recorder *recorder, struct place *source)
{
    struct change opening = { .kind = CHANGE_WRITE, .at = source, .writing = WRITING_ANYWHERE };

    record_in_place(recorder, &opening, true);
    recorder_done(recorder, &opening, 0, NULL);
}

int recorder_before(struct recorder *recorder, const struct change *change, bool may_lose)
{
    bool covered;

    if (recorder->off)
        return 0;
    if (recorder->journal.run < 0)
        return record_nothing(recorder, change, may_lose, recorder->journal.run);
    if (recorder_covers(recorder, change->linked))
        record_link_source(recorder, change->linked);
    covered = recorder_covers(recorder, change->at) || recorder_covers(recorder, change->to);
    if (change->kind == CHANGE_WRITE || change->kind == CHANGE_META)
        return covered || reaches_covered_file(recorder, change) ? record_in_place(recorder, change, may_lose) : 0;
    if (covered)
        return record_names(recorder, change, may_lose);
    return makes_store(recorder, change) ? record_store(recorder, change) : 0;
}

static void learn_of_making(struct known_files *known, const struct change *change, const struct stat *made)
{
    /* A second name does not make a file new. */
    bool is_new = S_ISDIR(made->st_mode) || made->st_nlink == 1;
    struct known_file file = is_new ? (struct known_file){ .kept = true } : known_recall(known, made);

    file.opens += change->opens;
    known_touch(known, inode_key(made), file);
}

static void learn_of_writing(struct recorder *recorder, const struct change *change)
{
    struct known_file file = recorder->outcome;
    struct stat st;

    /* No record says which of its other names has changed, so none of them can be noted before the end. */
    if (change->at->st.st_nlink > 1 && !recorder_covers(recorder, change->at)) {
        file.deferred = recorder->notes.has_deferred = true;
        file.fingerprint = 0;
    } else {
        file.described = true;
    }
    if (change->opens && file.opens < MANY_OPENS)
        file.opens++;
    known_touch(&recorder->known, inode_key(&change->at->st), file);
    /* On overlayfs, the first change can give a file another inode number. */
    if (recorder->journal.written && fstat(change->at->fd, &st) == 0)
        known_touch(&recorder->known, inode_key(&st), file);
}

static void learn_of_moving(struct known_files *known, const struct place *destination)
{
    struct known_file file;
    struct stat st;

    if (fstatat(destination->folder, destination->name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    file = known_recall(known, &st);
    file.moved = true;
    known_touch(known, inode_key(&st), file);
}

static void learn_outcome(struct recorder *recorder, const struct change *change, const struct stat *made)
{
    const struct place *lost = change_loses(change);

    if (change->kind == CHANGE_WRITE || change->kind == CHANGE_META)
        learn_of_writing(recorder, change);
    if (!recorder->journal.written)
        return;
    if (lost)
        known_forget(&recorder->known, inode_key(&lost->st));
    if (made)
        learn_of_making(&recorder->known, change, made);
    if (change->to)
        learn_of_moving(&recorder->known, change->to);
    if (change->kind == CHANGE_SWAP)
        learn_of_moving(&recorder->known, change->at);
}

static void mark_as_unrecorded(struct recorder *recorder, const struct change *change)
{
    if (recorder->marked || recorder->journal.run < 0 || recorder->setup->settings.mode == MODE_CONTAINER)
        return;
    if (recorder_covers(recorder, change->at) || recorder_covers(recorder, change->to))
        recorder->marked = store_mark(recorder->journal.run, UNRECORDED_MARK) == 0;
}

void recorder_done(struct recorder *recorder, const struct change *change, int result, const struct stat *made)
{
    struct journal *journal = &recorder->journal;
    off_t start;

    if (recorder->off && result >= 0)
        mark_as_unrecorded(recorder, change);
    if (recorder->pending != change)
        return;
    start = journal->shared->size;
    if (result >= 0) {
        learn_outcome(recorder, change, made);
        journal_commit(journal);
        notes_expect(&recorder->notes, start, journal->shared->size);
    } else {
        /* What was kept for it is not needed. */
        journal->shared->needs_review |= change->kind != CHANGE_MAKE && S_ISREG(change_victim(change)->st.st_mode);
        journal_roll_back(journal);
    }
    recorder->pending = NULL;
    journal_unlock(journal);
}
