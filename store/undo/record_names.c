/* Records a change that makes, removes or moves a name. */
#include <fcntl.h>

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/path_opener.h"
#include "store/undo/recording.h"
#include "store/undo/writers.h"

/* Each level takes a descriptor, and room on a small stack. */
#define MAX_TREE_DEPTH 400

/* A copy of up to this size is quicker than a second pass, so it is made with the lock held. */
#define QUICK_COPY_BYTES (64L * 1024)

/* One end of the change. */
struct change_end {
    const struct place *place;
    const char *path;
    bool covered;
};

/* Whether the change has to wait for copies, which the first pass has listed. */
static bool awaits_copies(const struct recording *recording)
{
    return recording->copy_count && !recording->is_second_pass;
}

/* Why the copy that was tried between the passes has failed; 0 if there is no reason not to try now. */
static int earlier_failure(const struct recording *recording, const struct file_state *state)
{
    for (size_t i = 0; recording->is_second_pass && i < recording->copy_count; i++) {
        const struct wanted_copy *copy = &recording->copies[i];

        if (copy->result < 0 && copy->result != -ESTALE && same_file(&copy->state, state) &&
            contents_fingerprint(&copy->state) == contents_fingerprint(state))
            return copy->result;
    }
    return 0;
}

static int copy_now(struct recording *recording, int folder, const char *name, const struct file_state *state)
{
    struct kept_store store = recorder_kept_store(recording->recorder);
    auto_close int pinned = -1;
    int r = earlier_failure(recording, state);

    if (r < 0)
        return r;
    pinned = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (pinned < 0)
        return last_error();
    return keep_by_copy(&store, pinned, state);
}

/* A file that lives on elsewhere may be changed there, so a copy is better, unless somebody is writing to it. */
static int keep_contents(struct recording *recording, int folder, const char *name, const char *path,
                         const struct file_state *state, bool lives_on)
{
    struct kept_store store = recorder_kept_store(recording->recorder);
    bool prefers_copy = lives_on && !has_writer(folder, name);
    int linked = -1, copied;

    if (!prefers_copy)
        linked = keep_by_link(&store, folder, name, state);
    if (linked >= 0)
        return linked;
    if (!lives_on && !recording->is_second_pass && state->size > QUICK_COPY_BYTES &&
        recording_want_copy(recording, -1, path, state))
        return 0;
    copied = copy_now(recording, folder, name, state);
    if (copied < 0 && prefers_copy)
        linked = keep_by_link(&store, folder, name, state);
    if (linked >= 0)
        return linked;
    return copied;
}

static bool is_open_elsewhere(int folder, const char *name, const struct file_state *state)
{
    auto_number_map own = { 0 };

    if (!has_writer(folder, name))
        return false;
    writers_find_own(&own);
    /* A descriptor of the run's may have been closed during the search. */
    return !writer_of(&own, state).pid && has_writer(folder, name);
}

/*
 * The file has a copy, but a process outside the run will go on writing to the file itself. So that gets a link too:
 * in place of the copy if the two are the same, and the run has no other name by which to change it.
 */
static int link_for_writer(struct recorder *recorder, int folder, const char *name, const struct stat *st,
                           const struct file_state *state)
{
    struct kept_store store = recorder_kept_store(recorder);

    if (st->st_nlink > 1 || !keep_has_equal_copy(&store, folder, name, state))
        return keep_by_link(&store, folder, name, state);
    /* Should the removal fail, the next write needs a copy again. */
    known_touch(&recorder->known, inode_key(st), (struct known_file){ .described = true });
    return keep_link_instead(&store, folder, name, state);
}

/*
 * The same for a file that the run made, and that has been there long enough to be noted. One that the run could write
 * through another name lives on anyway.
 */
static bool link_made_file_for_writer(struct recorder *recorder, int folder, const char *name, const struct stat *st,
                                      const struct file_state *state)
{
    struct kept_store store = recorder_kept_store(recorder);

    return S_ISREG(state->mode) && st->st_nlink == 1 && known_get(&recorder->known, inode_key(st)).fingerprint &&
           is_open_elsewhere(folder, name, state) && keep_later_link(&store, folder, name, state) == 0;
}

static void add_deletion(struct recording *recording, int folder, const char *name, const char *path,
                         const struct stat *st, bool lives_on)
{
    struct recorder *recorder = recording->recorder;
    struct known_file file = known_recall(&recorder->known, st);
    const char *other = recorder_has_not_seen(recorder, st) ? OTHER_UNKNOWN : NULL;
    struct file_state state;
    char target[PATH_MAX];
    int keeping = 0;

    if (file_state_at(folder, name, &state, NULL) < 0)
        return;
    recorder_check_unnoted(recorder, st, path);
    /* Should it be written there, or come back, it is known not to be a stranger from a temporary folder. */
    if (lives_on && !known_has(&recorder->known, inode_key(st)))
        known_set(&recorder->known, inode_key(st), file);
    if (S_ISREG(state.mode) && !file.kept) {
        keeping = keep_contents(recording, folder, name, path, &state, lives_on);
        if (keeping < 0 && state.size)
            recording_lose(recording, keeping);
        recorder->journal.shared->needs_review |= text_equal(name, "index");
    } else if (file.copied && is_open_elsewhere(folder, name, &state)) {
        keeping = link_for_writer(recorder, folder, name, st, &state);
    } else if (!file.copied && link_made_file_for_writer(recorder, folder, name, st, &state)) {
        other = OTHER_IN_USE;
    }
    if (keeping == KEPT_AS_LATER_COPY)
        other = OTHER_LATER_COPY;
    if (S_ISLNK(state.mode) && read_link_at(folder, name, target, sizeof(target)) == 0)
        other = target;
    journal_add(&recorder->journal, RECORD_DELETED, &state, path, other);
}

/* Records all that is at a name as made, from the top down, or as deleted, from the bottom up. */
static void add_tree(struct recording *recording, enum record_type type, int folder, const char *name, const char *path,
                     int depth)
{
    struct recorder *recorder = recording->recorder;
    auto_strv names = { 0 };
    auto_close int inner = -1;
    struct stat st;
    int r = 0;

    if (recording->loss || fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    if (type == RECORD_MADE) {
        struct known_file file = known_recall(&recorder->known, &st);

        file.kept |= st.st_nlink == 1;
        known_touch(&recorder->known, inode_key(&st), file);
        journal_add(&recorder->journal, type, NULL, path, NULL);
    }
    if (S_ISDIR(st.st_mode)) {
        inner = openat(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        r = depth < MAX_TREE_DEPTH ? list_folder_at(inner, ".", &names) : -ENAMETOOLONG;
    }
    if (r < 0 && type == RECORD_DELETED) {
        recording_lose(recording, r);
        journal_add(&recorder->journal, RECORD_MISSED, NULL, path, NULL);
    }
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *below = path_join(path, names.items[i]);

        recorder->journal.batch.failed |= !below;
        if (below)
            add_tree(recording, type, inner, names.items[i], below, depth + 1);
    }
    if (type == RECORD_DELETED)
        add_deletion(recording, folder, name, path, &st, true);
}

/* Lists a large file that is to live on elsewhere, if keep_contents() would copy it. */
static void list_copy_of_file(struct recording *recording, int folder, const char *name, const char *path,
                              const struct stat *st)
{
    struct kept_store store = recorder_kept_store(recording->recorder);
    struct file_state state;

    if (st->st_size <= QUICK_COPY_BYTES || known_recall(&recording->recorder->known, st).kept)
        return;
    if (file_state_at(folder, name, &state, NULL) < 0)
        return;
    if (!has_writer(folder, name) || keep_by_link(&store, folder, name, &state) < 0)
        recording_want_copy(recording, -1, path, &state);
}

static void list_copies_in_tree(struct recording *recording, int folder, const char *name, const char *path, int depth)
{
    auto_strv names = { 0 };
    auto_close int inner = -1;
    struct stat st;

    if (fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    if (S_ISREG(st.st_mode))
        list_copy_of_file(recording, folder, name, path, &st);
    if (!S_ISDIR(st.st_mode) || depth >= MAX_TREE_DEPTH)
        return;
    inner = openat(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    list_folder_at(inner, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *below = path_join(path, names.items[i]);

        if (below)
            list_copies_in_tree(recording, inner, names.items[i], below, depth + 1);
    }
}

/* What is moved to a place that undo does not cover counts as deleted. */
static void add_departure(struct recording *recording, struct change_end end)
{
    if (!recording->is_second_pass)
        list_copies_in_tree(recording, end.place->folder, end.place->name, end.path, 0);
    if (!awaits_copies(recording))
        add_tree(recording, RECORD_DELETED, end.place->folder, end.place->name, end.path, 0);
}

/* The name is looked at again, as another call may have changed it before this one got the lock. */
static void add_removal(struct recording *recording, struct change_end end)
{
    struct stat st;

    if (fstatat(end.place->folder, end.place->name, &st, AT_SYMLINK_NOFOLLOW) == 0)
        add_deletion(recording, end.place->folder, end.place->name, end.path, &st, false);
}

/* What was in a temporary folder before the run may be the only copy, so an undo moves it back. */
static bool is_older_than_run(const struct recorder *recorder, const struct place *place)
{
    return !known_has(&recorder->known, inode_key(&place->st)) &&
           !made_files_likely_has(recorder->made, place->folder, place->name, &place->st);
}

/* Notes all that is in a folder, under the paths that it is about to get. To an undo, a file with no note is new. */
static void add_inventory(struct journal *journal, struct path_opener *opener, const char *from, const char *to,
                          int depth)
{
    auto_strv names = { 0 };

    if (depth < MAX_TREE_DEPTH)
        list_folder_at(path_opener_folder(opener, from), path_name(from), &names);
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *old_path = path_join(from, names.items[i]), *new_path = path_join(to, names.items[i]);
        struct file_state state;

        if (!old_path || !new_path || path_opener_state(opener, old_path, &state, NULL) < 0)
            continue;
        journal_add(journal, RECORD_AFTER, &state, new_path, note_word_for(opener, old_path, &state).text);
        if (S_ISDIR(state.mode))
            add_inventory(journal, opener, old_path, new_path, depth + 1);
    }
}

static void add_moving_in(struct journal *journal, struct change_end from, struct change_end to,
                          const struct file_state *state)
{
    auto_path_opener(opener);

    journal_add(journal, RECORD_MOVED_IN, state, from.path, to.path);
    if (S_ISDIR(state->mode))
        add_inventory(journal, &opener, from.path, to.path, 0);
}

static void add_arrival(struct recording *recording, struct change_end from, struct change_end to,
                        const struct file_state *state)
{
    if (from.place->placement == PLACE_KNOWN && is_older_than_run(recording->recorder, from.place))
        add_moving_in(&recording->recorder->journal, from, to, state);
    else
        add_tree(recording, RECORD_MADE, from.place->folder, from.place->name, to.path, 0);
}

static void add_move(struct recording *recording, struct change_end from, struct change_end to, bool swap)
{
    struct recorder *recorder = recording->recorder;
    struct file_state state, replaced = { 0 };
    bool replaces;

    if (file_state_at(from.place->folder, from.place->name, &state, NULL) < 0)
        return;
    replaces = file_state_at(to.place->folder, to.place->name, &replaced, NULL) == 0;
    /* Between two names of one file a rename does nothing, and between two mounts it fails. */
    if ((replaces && same_file(&replaced, &state)) ||
        ((replaces || from.covered != to.covered) && !on_same_mount(from.place->folder, to.place->folder)))
        return;
    if (swap && from.covered != to.covered) {
        struct change_end inner = from.covered ? from : to, outer = from.covered ? to : from;

        add_departure(recording, inner);
        if (!awaits_copies(recording))
            add_arrival(recording, outer, inner, from.covered ? &replaced : &state);
        return;
    }
    /* A swap's own record has the state of only one of the two. */
    if (swap && S_ISREG(replaced.mode))
        journal_add(&recorder->journal, RECORD_TOUCHED, &replaced, to.path, NULL);
    if (replaces && to.covered && !swap)
        add_removal(recording, to);
    if (recording->loss || awaits_copies(recording))
        return;
    if (!from.covered)
        add_arrival(recording, from, to, &state);
    else if (!to.covered)
        add_departure(recording, from);
    else if (recorder->move_record == RECORD_MOVED_IN)
        add_moving_in(&recorder->journal, from, to, &state);
    else
        journal_add(&recorder->journal, swap ? RECORD_SWAPPED : recorder->move_record, &state, from.path, to.path);
}

static struct change_end find_end(const struct recorder *recorder, struct place *place, struct buf *room)
{
    struct change_end end = { .place = place, .path = "" };

    if (!place)
        return end;
    end.covered = place_refresh(place) && recorder_covers(recorder, place);
    end.path = place_whole_path(place, room);
    return end;
}

static void add_change(struct recording *recording, const struct change *change)
{
    struct recorder *recorder = recording->recorder;
    auto_buf from_room = { 0 }, to_room = { 0 };
    struct change_end at = find_end(recorder, change->at, &from_room), to = find_end(recorder, change->to, &to_room);

    if (!at.covered && !to.covered)
        return;
    if (!at.path || !to.path) {
        if (recorder_would_lose(recorder, change))
            recording_lose(recording, -ENAMETOOLONG);
        journal_add(&recorder->journal, RECORD_MISSED, NULL, change->at->path, NULL);
    } else if (change->kind == CHANGE_MAKE) {
        journal_add(&recorder->journal, RECORD_MADE, NULL, at.path,
                    recording->change->has_other_names ? OTHER_LINKED : NULL);
    } else if (change->kind == CHANGE_REMOVE) {
        add_removal(recording, at);
    } else {
        add_move(recording, at, to, change->kind == CHANGE_SWAP);
    }
}

int record_names(struct recording *recording)
{
    add_change(recording, recording->change);
    if (awaits_copies(recording))
        return RECORDING_NEEDS_COPIES;
    return 0;
}
