#include "store/undo/rewind.h"

#include "base/io.h"
#include "base/os/file_tree.h"
#include "base/text.h"
#include "store/undo/recording.h"
#include "store/undo/rewind_step.h"

void rewind_init(struct rewind *rewind, struct recorder *recorder, unsigned serial)
{
    *rewind = (struct rewind){ .recorder = recorder, .folder = -1 };
    snprintf(rewind->name, sizeof(rewind->name), "rewind-%d-%u", getpid(), serial);
}

void rewind_free(struct rewind *rewind)
{
    for (size_t i = 0; i < rewind->count; i++) {
        free(rewind->steps[i].path);
        free(rewind->steps[i].other);
    }
    free(rewind->steps);
    number_map_free(&rewind->touched);
    if (rewind->folder >= 0)
        remove_tree(rewind->recorder->journal.run, rewind->name);
    close_fd(&rewind->folder);
}

static void note_step(struct rewind_step *step)
{
    struct file_state now = { 0 };

    file_state_at(AT_FDCWD, step->path, &now, NULL);
    step->is_noted = true;
    step->after_type = now.mode & S_IFMT;
    step->after_fingerprint = contents_fingerprint(&now);
}

static void note_writer(struct rewind *rewind, size_t slot)
{
    if (rewind->writing[slot].process)
        note_step(&rewind->steps[rewind->writing[slot].step]);
    rewind->writing[slot].process = 0;
}

void rewind_note_writers(struct rewind *rewind)
{
    for (size_t i = 0; i < REWIND_WRITERS; i++)
        note_writer(rewind, i);
}

void rewind_pause(struct rewind *rewind)
{
    rewind_note_writers(rewind);
    for (size_t i = 0; i < rewind->count; i++) {
        struct rewind_step *step = &rewind->steps[i];

        if (step->is_noted || !step->keeps_open)
            continue;
        note_step(step);
        step->is_noted_for_pause = true;
    }
    rewind->is_paused = true;
}

static void resume(struct rewind *rewind)
{
    for (size_t i = 0; rewind->is_paused && i < rewind->count; i++) {
        rewind->steps[i].is_noted &= !rewind->steps[i].is_noted_for_pause;
        rewind->steps[i].is_noted_for_pause = false;
    }
    rewind->is_paused = false;
}

/* The run's journal has just kept most files, and a link to its copy spares a second one. */
static bool share_copy(const struct rewind *rewind, const struct rewind_step *step)
{
    struct kept_name name = name_of_contents(step);
    int kept = rewind->recorder->journal.kept;
    struct file_state copy;

    if (file_state_at(kept, name.text, &copy, NULL) < 0 || same_file(&copy, &step->before))
        return false;
    return contents_fingerprint(&copy) == contents_fingerprint(&step->before) &&
           linkat(kept, name.text, rewind->folder, name.text, 0) == 0;
}

/* A call that removes a name has pinned only its folder. */
static int copy_place(const struct kept_store *store, const struct place *place, const struct file_state *state)
{
    auto_close int pinned = -1;
    struct file_state now;

    if (place->fd >= 0)
        return keep_by_copy(store, place->fd, state);
    pinned = openat(place->folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (file_state_at(pinned, "", &now, NULL) < 0 || !same_file(&now, state))
        return -ESTALE;
    return keep_by_copy(store, pinned, state);
}

static int keep_contents(struct rewind *rewind, struct rewind_step *step, const struct place *place, bool may_link)
{
    int run = rewind->recorder->journal.run, r = -EXDEV;
    struct keep_totals totals = { 0 };
    struct kept_store store = recorder_kept_store(rewind->recorder);

    if (rewind->folder < 0 && (mkdirat(run, rewind->name, 0700) == 0 || errno == EEXIST))
        rewind->folder = open_folder(run, rewind->name);
    if (rewind->folder < 0)
        return -EIO;
    store.folder = rewind->folder;
    store.totals = &totals;
    /* Another name would let it change. */
    if (may_link && place->st.st_nlink == 1)
        r = keep_by_link(&store, place->folder, place->name, &step->before);
    if (r < 0 && share_copy(rewind, step))
        return 0;
    if (r < 0)
        r = copy_place(&store, place, &step->before);
    step->is_later_copy = r == KEPT_AS_LATER_COPY;
    return SMALLER(r, 0);
}

/* NULL without memory. It counts once `count` is raised. */
static struct rewind_step *begin_step(struct rewind *rewind, enum step_kind kind, const struct place *place)
{
    struct rewind_step *step;

    if (place->abridged || array_grow(&rewind->steps, rewind->count, sizeof(*step)) < 0)
        return NULL;
    step = &rewind->steps[rewind->count];
    *step = (struct rewind_step){ .kind = kind, .part = rewind->part, .path = strdup(place->path) };
    if (!step->path)
        return NULL;
    rewind->count++;
    if (place->exists && place->fd >= 0 && file_state_at(place->fd, "", &step->before, NULL) == 0)
        return step;
    if (place->exists && file_state_at(place->folder, place->name, &step->before, NULL) < 0)
        return NULL;
    return step;
}

static uint64_t key_of(const char *path)
{
    return hash_bytes(0, path, strlen(path));
}

static struct rewind_step *step_for(const struct rewind *rewind, const char *path)
{
    const uint64_t *index = number_map_find(&rewind->touched, key_of(path));

    if (!index || *index >= rewind->count || rewind->steps[*index].kind != STEP_WHOLE ||
        !text_equal(rewind->steps[*index].path, path))
        return NULL;
    return &rewind->steps[*index];
}

static int keep_whole(struct rewind *rewind, const struct place *place, bool may_link)
{
    struct rewind_step *step;
    char target[PATH_MAX];
    uint64_t *index;

    if (step_for(rewind, place->path))
        return 0;
    step = begin_step(rewind, STEP_WHOLE, place);
    index = number_map_add(&rewind->touched, key_of(place->path));
    if (!step || !index)
        return -ENOMEM;
    *index = rewind->count - 1;
    if (S_ISLNK(step->before.mode)) {
        if (read_link_at(place->folder, place->name, target, sizeof(target)) == 0)
            step->other = strdup(target);
        return step->other ? 0 : -EIO;
    }
    if (!S_ISREG(step->before.mode))
        return 0;
    /* Copies of temporary files would slow the many commands that work on nothing else. */
    if (!recorder_covers(rewind->recorder, place))
        return -ENOTSUP;
    return keep_contents(rewind, step, place, may_link);
}

static int keep_move(struct rewind *rewind, struct rewind_facts facts, const struct change *change)
{
    struct rewind_step *step;
    int r = keep_whole(rewind, change->to, !facts.is_protected);

    if (r < 0 || (!S_ISDIR(change->at->st.st_mode) && step_for(rewind, change->at->path)))
        return r;
    if (!facts.can_move_back)
        return S_ISDIR(change->at->st.st_mode) ? -EPERM : keep_whole(rewind, change->at, false);
    /* What follows is put back before the move is, and what came earlier afterwards. */
    rewind_note_writers(rewind);
    step = step_for(rewind, change->to->path);
    step->is_noted = step->keeps_open = false;
    number_map_free(&rewind->touched);
    step = begin_step(rewind, STEP_MOVE, change->at);
    if (step)
        step->other = strdup(change->to->path);
    return step && step->other ? 0 : -ENOMEM;
}

static int keep_for(struct rewind *rewind, struct rewind_facts facts, const struct change *change)
{
    bool only_appends = change->kind == CHANGE_WRITE && change->writing == WRITING_AT_END;

    if (change->kind == CHANGE_SWAP)
        return -ENOTSUP;
    if (change->kind == CHANGE_MOVE)
        return keep_move(rewind, facts, change);
    if (change->kind != CHANGE_META && !only_appends)
        return keep_whole(rewind, change->at, change->kind == CHANGE_REMOVE && !facts.is_protected);
    if (step_for(rewind, change->at->path) || begin_step(rewind, only_appends ? STEP_LENGTH : STEP_STATE, change->at))
        return 0;
    return -ENOMEM;
}

static size_t slot_of(pid_t process)
{
    return (size_t)process % REWIND_WRITERS;
}

/* `first` is where the steps for this change begin, if it has any. */
static void note_outcome(struct rewind *rewind, struct rewind_facts facts, const struct change *change, size_t first)
{
    struct rewind_step *step = step_for(rewind, change->at->path);
    size_t slot = slot_of(facts.process);

    if (!step && !change->to && first < rewind->count)
        step = &rewind->steps[first];
    if (step && change->opens) {
        step->is_noted = false;
        step->keeps_open = facts.keeps_open;
        if (!facts.keeps_open) {
            rewind->writing[slot].process = facts.process;
            rewind->writing[slot].step = (size_t)(step - rewind->steps);
        }
    } else if (step && change->kind == CHANGE_REMOVE) {
        step->is_noted = true;
        step->after_type = 0;
    } else if (step && (change->kind != CHANGE_META || !step->keeps_open)) {
        note_step(step);
    }
    if (change->to && (step = step_for(rewind, change->to->path)))
        note_step(step);
}

int rewind_make(struct rewind *rewind, struct rewind_facts facts, const struct change *change,
                struct change_maker maker)
{
    size_t first = rewind->count;
    bool is_kept;
    int result;

    if (rewind->has_gaps || change->at->placement != PLACE_KNOWN)
        return maker.make(maker.context);
    resume(rewind);
    note_writer(rewind, slot_of(facts.process));
    if (rewind->part != facts.part) {
        rewind_note_writers(rewind);
        number_map_free(&rewind->touched);
    }
    rewind->part = facts.part;
    is_kept = keep_for(rewind, facts, change) == 0;
    result = maker.make(maker.context);
    if (result >= 0) {
        rewind->has_gaps = !is_kept;
        note_outcome(rewind, facts, change, first);
        return result;
    }
    while (rewind->count > first) {
        struct rewind_step *step = &rewind->steps[--rewind->count];

        free(step->path);
        free(step->other);
    }
    return result;
}
