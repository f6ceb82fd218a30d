/* Records a change to the contents or the metadata of a file that keeps its name. */
#include "base/io.h"
#include "store/undo/formats.h"
#include "store/undo/reach.h"
#include "store/undo/recorder.h"
#include "base/os/linux/copy.h"

/* Up to this size a file is copied before it is appended to, which lets `stile diff` show the lines. */
#define SMALL_FILE_BYTES (1024 * 1024)

/* A cut that takes off only what the run has added, as when a database rolls back. */
static bool spares_old_contents(const struct recorder *recorder, const struct change *change)
{
    const uint64_t *old_size = number_map_find(&recorder->known.old_sizes, inode_key(&change->at->st));

    return change->writing == WRITING_OVER && old_size && change->spared >= *old_size;
}

static bool wants_copy(const struct recorder *recorder, const struct change *change, struct known_file file)
{
    if (change->kind != CHANGE_WRITE || !S_ISREG(change->at->st.st_mode) || file.kept)
        return false;
    switch (change->writing) {
    case WRITING_OVER:
        return !(file.appended || file.unkept) || !spares_old_contents(recorder, change);
    case WRITING_ANYWHERE:
        return !file.unkept;
    case WRITING_UNLIKELY:
        return !file.unkept && !file.appended;
    default:
        return !file.unkept && !file.appended && change->at->st.st_size <= SMALL_FILE_BYTES;
    }
}

/* A database that is compacted cuts off only free pages. */
static bool destroys_old_contents(const struct change *change)
{
    uint64_t database_size;

    if (change->writing != WRITING_OVER || !change->at->st.st_size)
        return false;
    database_size = change->spared ? sqlite_database_size(change->at->fd) : 0;
    return !database_size || change->spared < database_size;
}

static void note_old_size(struct recorder *recorder, const struct stat *st, struct known_file file)
{
    uint64_t *size = file.appended || file.unkept ? NULL : number_map_add(&recorder->known.old_sizes, inode_key(st));

    if (size)
        *size = (uint64_t)st->st_size;
}

/* The record for a change, given the result of copying the file or, with `copied` false, that no copy was tried. */
static enum record_type choose_record(struct recorder *recorder, const struct change *change, bool copied, int keeping)
{
    struct known_file *file = &recorder->outcome;
    struct journal_shared *shared = recorder->journal.shared;

    if (change->kind != CHANGE_WRITE || !S_ISREG(change->at->st.st_mode) || file->kept)
        return RECORD_TOUCHED;
    shared->needs_review |= copied;
    if (copied && keeping >= 0) {
        file->kept = file->copied = true;
        file->later_copy = keeping == KEPT_AS_LATER_COPY;
        return RECORD_WRITTEN;
    }
    note_old_size(recorder, &change->at->st, *file);
    if (file->unkept || (file->appended && !copied))
        return RECORD_TOUCHED;
    if (change->writing == WRITING_AT_END || change->writing == WRITING_UNLIKELY) {
        file->appended = true;
        return RECORD_APPENDED;
    }
    if (change->writing == WRITING_ANYWHERE)
        shared->unasked_failure = keeping;
    file->unkept = true;
    return RECORD_WRITTEN;
}

static int add_record(struct recorder *recorder, struct place *place, enum record_type type,
                      const struct file_state *state)
{
    const char *path, *other = NULL;
    auto_buf room = { 0 };
    char target[PATH_MAX];

    if (!place_refresh(place) || !recorder_covers(recorder, place))
        return 0;
    if (type == RECORD_APPENDED) {
        snprintf(target, sizeof(target), "%x", sample_contents(place->fd, state->size));
        other = target;
    } else if (type == RECORD_WRITTEN && recorder->outcome.unkept) {
        other = OTHER_UNKEPT;
    } else if (type == RECORD_WRITTEN && recorder->outcome.later_copy) {
        other = OTHER_LATER_COPY;
    } else if (recorder_has_not_seen(recorder, &place->st)) {
        other = OTHER_UNKNOWN;
    } else if (S_ISLNK(state->mode) && read_link_at(place->fd, "", target, sizeof(target)) == 0) {
        other = target;
    }
    path = whole_path(place, &room);
    if (path) {
        recorder_check_unnoted(recorder, &place->st, path);
        journal_add(&recorder->journal, type, state, path, other);
    } else {
        journal_add(&recorder->journal, RECORD_MISSED, NULL, place->path, NULL);
    }
    return journal_write(&recorder->journal);
}

/* The copy may take long, so the lock is let go meanwhile. */
static int copy_and_relock(struct recorder *recorder, const struct place *place, const struct file_state *state,
                           int *ret_keeping)
{
    struct keeper keeper = recorder_keeper(recorder);

    journal_unlock(&recorder->journal);
    *ret_keeping = keep_by_copy(&keeper, place->fd, state);
    return journal_lock(&recorder->journal);
}

/* Whether the journal has all that it needs until the file's next note. */
static bool is_on_record(const struct recorder *recorder, struct known_file file)
{
    return known_is_unnoted(&recorder->known, file) && (file.described || file.kept);
}

/* With the lock held, which a failure lets go of. */
static int record_locked(struct recorder *recorder, const struct change *change, bool may_lose)
{
    struct place *place = change->at;
    struct known_file file = known_recall(&recorder->known, &place->st);
    bool copies = wants_copy(recorder, change, file);
    struct file_state state = { 0 };
    enum record_type type;
    int keeping = 0, r = 0;

    if (!is_on_record(recorder, file) || (change->kind == CHANGE_WRITE && !file.kept))
        file_state_at(place->fd, "", &state, NULL);
    if (copies && (r = copy_and_relock(recorder, place, &state, &keeping)) < 0)
        return record_nothing(recorder, change, may_lose, r);
    if (copies)
        file = known_recall(&recorder->known, &place->st);
    if (keeping < 0 && !file.kept && !may_lose && destroys_old_contents(change)) {
        journal_unlock(&recorder->journal);
        return keeping;
    }
    recorder->outcome = file;
    type = choose_record(recorder, change, copies, keeping);
    /* The loss of its old contents has been accepted. */
    if (keeping < 0 && may_lose && destroys_old_contents(change))
        recorder->outcome.kept = true;
    if (type != RECORD_TOUCHED || !is_on_record(recorder, file))
        r = add_record(recorder, place, type, &state);
    if (r == 0) {
        recorder->pending = change;
        return 0;
    }
    journal_unlock(&recorder->journal);
    return record_nothing(recorder, change, may_lose, r);
}

int record_in_place(struct recorder *recorder, const struct change *change, bool may_lose)
{
    struct place *place = change->at;
    int r = journal_lock(&recorder->journal);

    if (r < 0)
        return record_nothing(recorder, change, may_lose, r);
    /* Notes may have been taken since the file was looked at. */
    if (!known_is_unnoted(&recorder->known, known_get(&recorder->known, inode_key(&place->st))))
        fstat(place->fd, &place->st);
    return record_locked(recorder, change, may_lose);
}
