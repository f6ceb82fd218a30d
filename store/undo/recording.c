#include "store/undo/recording.h"

#include <fcntl.h>

#include "base/path.h"

void recording_lose(struct recording *recording, int cause)
{
    if (!recording->may_lose && !recording->loss)
        recording->loss = cause;
}

bool recording_want_copy(struct recording *recording, int pinned, const char *path, const struct file_state *state)
{
    auto_free char *own_path = strdup(path);

    if (!own_path || array_grow(&recording->copies, recording->copy_count, sizeof(*recording->copies)) < 0)
        return false;
    recording->copies[recording->copy_count++] =
        (struct wanted_copy){ .pinned = pinned, .path = take_pointer(&own_path), .state = *state };
    return true;
}

void recording_free(struct recording *recording)
{
    for (size_t i = 0; i < recording->copy_count; i++)
        free(recording->copies[i].path);
    free(recording->copies);
}

/* A file that has changed since it was listed is left to the second pass. */
static int copy_by_path(const struct kept_store *store, struct path_opener *opener, const struct wanted_copy *copy)
{
    int folder = path_opener_folder(opener, copy->path);
    auto_close int pinned = openat(folder, path_name(copy->path), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct file_state now;

    if (file_state_at(pinned, "", &now, NULL) < 0 || !same_file(&now, &copy->state) ||
        contents_fingerprint(&now) != contents_fingerprint(&copy->state))
        return -ESTALE;
    return keep_by_copy(store, pinned, &copy->state);
}

void recording_make_copies(struct recording *recording)
{
    struct kept_store store = recorder_kept_store(recording->recorder);
    auto_path_opener(opener);

    for (size_t i = 0; i < recording->copy_count; i++) {
        struct wanted_copy *copy = &recording->copies[i];

        if (copy->pinned >= 0)
            copy->result = keep_by_copy(&store, copy->pinned, &copy->state);
        else
            copy->result = copy_by_path(&store, &opener, copy);
    }
}

static void learn_of_making(struct known_files *known, const struct change *change, const struct stat *made)
{
    /* A second name does not make a file new. */
    bool is_new = S_ISDIR(made->st_mode) || made->st_nlink == 1;
    struct known_file file;

    if (is_new)
        file = (struct known_file){ .kept = true };
    else
        file = known_recall(known, made);
    file.opens += change->opens;
    known_touch(known, inode_key(made), file);
}

static void learn_of_writing(struct recorder *recorder, const struct change *change, struct known_file file)
{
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

void recording_learn_outcome(const struct recording *recording, const struct stat *made)
{
    struct recorder *recorder = recording->recorder;
    const struct change *change = recording->change;
    const struct place *lost = change_loses(change);

    if (change->kind == CHANGE_WRITE || change->kind == CHANGE_META)
        learn_of_writing(recorder, change, recording->outcome);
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
