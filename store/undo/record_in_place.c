/* Records a change to the contents or the metadata of a file that keeps its name. */
#include "base/io.h"
#include "base/os/linux/copy.h"
#include "store/undo/formats.h"
#include "store/undo/path_opener.h"
#include "store/undo/recording.h"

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
    uint64_t database_size = 0;

    if (change->writing != WRITING_OVER || !change->at->st.st_size)
        return false;
    if (change->spared)
        database_size = sqlite_database_size(change->at->fd);
    return !database_size || change->spared < database_size;
}

static void note_old_size(struct recorder *recorder, const struct stat *st, struct known_file file)
{
    uint64_t *size = NULL;

    if (!file.appended && !file.unkept)
        size = number_map_add(&recorder->known.old_sizes, inode_key(st));
    if (size)
        *size = (uint64_t)st->st_size;
}

/* The record for a change, given the result of copying the file or, with `copied` false, that no copy was tried. */
static enum record_type choose_record(struct recording *recording, bool copied, int keeping)
{
    struct recorder *recorder = recording->recorder;
    const struct change *change = recording->change;
    struct known_file *file = &recording->outcome;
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

static void add_record(struct recording *recording, enum record_type type, const struct file_state *state)
{
    struct recorder *recorder = recording->recorder;
    struct place *place = recording->change->at;
    const char *path, *other = NULL;
    auto_buf room = { 0 };
    char target[PATH_MAX];

    if (!place_refresh(place) || !recorder_covers(recorder, place))
        return;
    if (type == RECORD_APPENDED) {
        snprintf(target, sizeof(target), "%x", sample_contents(place->fd, state->size));
        other = target;
    } else if (type == RECORD_WRITTEN && recording->outcome.unkept) {
        other = OTHER_UNKEPT;
    } else if (type == RECORD_WRITTEN && recording->outcome.later_copy) {
        other = OTHER_LATER_COPY;
    } else if (recorder_has_not_seen(recorder, &place->st)) {
        other = OTHER_UNKNOWN;
    } else if (S_ISLNK(state->mode) && read_link_at(place->fd, "", target, sizeof(target)) == 0) {
        other = target;
    }
    path = place_whole_path(place, &room);
    if (path) {
        recorder_check_unnoted(recorder, &place->st, path);
        journal_add(&recorder->journal, type, state, path, other);
    } else {
        journal_add(&recorder->journal, RECORD_MISSED, NULL, place->path, NULL);
    }
}

/* Whether the journal has all that it needs until the file's next note. */
static bool is_on_record(const struct recorder *recorder, struct known_file file)
{
    return known_is_unnoted(&recorder->known, file) && (file.described || file.kept);
}

int record_in_place(struct recording *recording)
{
    struct recorder *recorder = recording->recorder;
    const struct change *change = recording->change;
    struct place *place = change->at;
    bool has_tried_copy = recording->is_second_pass, is_lost;
    struct file_state state = { 0 };
    struct known_file file;
    enum record_type type;
    int keeping = 0;

    /* Notes may have been taken since the file was looked at. */
    if (!has_tried_copy && !known_is_unnoted(&recorder->known, known_get(&recorder->known, inode_key(&place->st))))
        fstat(place->fd, &place->st);
    file = known_recall(&recorder->known, &place->st);
    if (has_tried_copy) {
        state = recording->copies->state;
        keeping = recording->copies->result;
    } else if (!is_on_record(recorder, file) || (change->kind == CHANGE_WRITE && !file.kept)) {
        file_state_at(place->fd, "", &state, NULL);
    }
    if (!has_tried_copy && wants_copy(recorder, change, file)) {
        if (recording_want_copy(recording, place->fd, "", &state))
            return RECORDING_NEEDS_COPIES;
        has_tried_copy = true;
        keeping = -ENOMEM;
    }
    is_lost = keeping < 0 && destroys_old_contents(change);
    if (is_lost && !file.kept)
        recording_lose(recording, keeping);
    if (recording->loss)
        return 0;
    recording->outcome = file;
    type = choose_record(recording, has_tried_copy, keeping);
    /* The loss of its old contents has been accepted. */
    if (is_lost && recording->may_lose)
        recording->outcome.kept = true;
    if (type != RECORD_TOUCHED || !is_on_record(recorder, file))
        add_record(recording, type, &state);
    return 0;
}
