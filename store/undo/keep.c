#include "store/undo/keep.h"

#include <fcntl.h>

#include "base/os/linux/copy.h"
#include "base/os/linux/pin.h"
#include "store/undo/file_state.h"

/* Where a version of a file is kept, or is to be. */
struct slot {
    struct kept_name name;
    int result;
    bool has_link, has_copy;
};

static struct slot look_at(const struct kept_store *store, const struct file_state *state, bool later,
                           struct file_state *ret_kept)
{
    struct slot slot = { .name = kept_name(state, later, contents_fingerprint(state)),
                         .result = later ? KEPT_AS_LATER_COPY : 0 };

    if (file_state_at(store->folder, slot.name.text, ret_kept, NULL) == 0) {
        slot.has_link = same_file(ret_kept, state);
        slot.has_copy = !slot.has_link;
    }
    return slot;
}

/* A copy of another version is never replaced, as it may be the only one. */
static struct slot find_slot(const struct kept_store *store, const struct file_state *state)
{
    struct file_state kept;
    struct slot slot = look_at(store, state, false, &kept);

    if (slot.has_copy && contents_fingerprint(&kept) != contents_fingerprint(state))
        return look_at(store, state, true, &kept);
    return slot;
}

static struct kept_name draft_name(void)
{
    struct kept_name name;

    snprintf(name.text, sizeof(name.text), "draft-%d", gettid());
    return name;
}

static int copy(const struct kept_store *store, int pinned, const char *draft, const struct file_state *state)
{
    auto_close int from = or_errno(open(PIN_PATH(pinned), O_RDONLY | O_CLOEXEC)), to = -1;
    int r;

    if (from < 0)
        return from;
    to = openat(store->folder, draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (to < 0)
        return last_error();
    r = copy_contents(from, to);
    if (r < 0)
        return r;
    copy_attributes(from, to);
    /* Its size and time say which version it is. */
    return file_state_apply_time(to, state);
}

int keep_by_copy(const struct kept_store *store, int pinned, const struct file_state *state)
{
    struct slot slot = find_slot(store, state);
    struct kept_name draft = draft_name();
    int r;

    if (slot.has_copy)
        return slot.result;
    if ((double)state->size > store->max_file_bytes)
        return KEEP_TOO_LARGE;
    if ((double)(store->totals->copied + state->size) > store->max_copied_bytes)
        return KEEP_TOO_MUCH;
    r = copy(store, pinned, draft.text, state);
    /* Another thread may have finished its copy meanwhile, and let the file be written. */
    slot = find_slot(store, state);
    if (r == 0 && !slot.has_copy)
        r = or_errno(renameat(store->folder, draft.text, store->folder, slot.name.text));
    if (r < 0 || slot.has_copy) {
        unlinkat(store->folder, draft.text, 0);
        return slot.has_copy ? slot.result : r;
    }
    store->totals->bytes += state->size;
    store->totals->copied += state->size;
    return slot.result;
}

int keep_by_link(const struct kept_store *store, int folder, const char *name, const struct file_state *state)
{
    struct slot slot = { .name = kept_name(state, false, 0) };
    int r = or_errno(linkat(folder, name, store->folder, slot.name.text, 0));

    if (r == -EEXIST) {
        slot = find_slot(store, state);
        if (slot.has_link || slot.has_copy)
            return slot.result;
        r = or_errno(linkat(folder, name, store->folder, slot.name.text, 0));
    }
    if (r < 0)
        return r;
    store->totals->bytes += state->size;
    return slot.result;
}

int keep_later_link(const struct kept_store *store, int folder, const char *name, const struct file_state *state)
{
    struct kept_name kept = kept_name(state, true, contents_fingerprint(state));
    int r = or_errno(linkat(folder, name, store->folder, kept.text, 0));

    if (r == 0)
        store->totals->bytes += state->size;
    return r;
}

bool keep_has_equal_copy(const struct kept_store *store, int folder, const char *name, const struct file_state *state)
{
    struct slot slot = find_slot(store, state);
    auto_close int copied = openat(store->folder, slot.name.text, O_RDONLY | O_CLOEXEC);
    auto_close int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    return slot.has_copy && equal_contents(copied, file);
}

int keep_link_instead(const struct kept_store *store, int folder, const char *name, const struct file_state *state)
{
    struct kept_name draft = draft_name();
    struct slot slot = find_slot(store, state);

    if (linkat(folder, name, store->folder, draft.text, 0) < 0 ||
        renameat(store->folder, draft.text, store->folder, slot.name.text) < 0)
        return last_error();
    return slot.result;
}

const char *keep_failure_text(int failure)
{
    switch (failure) {
    case KEEP_TOO_LARGE:
        return "it is larger than history.maxFileMiB";
    case KEEP_TOO_MUCH:
        return "this run's copies would pass history.maxMiB";
    case -EFBIG:
        return "it is larger than `ulimit -f` allows";
    default:
        return strerror(-failure);
    }
}
