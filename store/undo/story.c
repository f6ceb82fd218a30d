/* Applies the records of a journal to a story. */
#include <stddef.h>
#include <sys/param.h>

#include "base/text.h"
#include "store/undo/story_tree.h"

int story_add_intrusion(struct story *story, const char *path, const struct node *node, const struct kept_name *kept)
{
    struct intrusion *last = NULL;

    if (story->intrusion_count)
        last = &story->intrusions[story->intrusion_count - 1];
    if (!last || *last->kept.text || (kept && !node->foreign) || !equal(last->path, path)) {
        auto_free char *copy = strdup(path);

        if (!copy || array_grow(&story->intrusions, story->intrusion_count, sizeof(*last)) < 0)
            return -ENOMEM;
        last = &story->intrusions[story->intrusion_count++];
        *last = (struct intrusion){ .path = take_pointer(&copy), .index_fingerprint = node->index_fingerprint };
    }
    if (kept)
        last->kept = *kept;
    return 0;
}

void story_drop_intrusions(struct story *story, bool (*is_harmless)(const struct intrusion *, const void *context),
                           const void *context)
{
    size_t count = 0;

    for (size_t i = 0; i < story->intrusion_count; i++) {
        if (is_harmless(&story->intrusions[i], context))
            free(story->intrusions[i].path);
        else
            story->intrusions[count++] = story->intrusions[i];
    }
    story->intrusion_count = count;
}

/*
 * A node for what a record finds at the spot. In a new folder, or at a name that the run emptied, it is foreign. So it
 * is in a listed folder, unless the record is a part of that list.
 */
static struct node *node_at(struct story *story, struct spot spot, bool may_be_listing)
{
    struct node *node = story_find(story, spot.folder, spot.name);
    bool is_old;

    if (node) {
        node->is_listed |= node->was_in == spot.folder && spot.folder->is_listed;
        return node;
    }
    is_old = (spot.folder->is_root || spot.folder->was_in) && !story_find_departed(story, spot.folder, spot.name);
    node = story_new_node(story, spot);
    if (!node)
        return NULL;
    node->foreign = !is_old || (spot.folder->is_listed && !may_be_listing);
    if (!node->foreign) {
        node->was_in = spot.folder;
        node->is_listed = spot.folder->is_listed;
    }
    return node;
}

static int find_spot(struct story *story, const char *path, struct spot *ret)
{
    struct spot spot = { story->root, path };

    for (;;) {
        size_t length;

        if (*spot.name++ != '/')
            return -EBADMSG;
        length = spot_name_length(spot.name);
        if (length <= 2 && strncmp(spot.name, "..", length) == 0)
            return -EBADMSG;
        if (!spot.name[length])
            break;
        spot.folder = node_at(story, spot, false);
        if (!spot.folder)
            return -ENOMEM;
        spot.name += length;
    }
    *ret = spot;
    return 0;
}

static bool holds(const struct node *outer, const struct node *inner)
{
    while (inner && inner != outer)
        inner = inner->is_in;
    return inner;
}

static int move(struct story *story, struct node *node, struct spot from, const struct record *record)
{
    bool swaps = record->type == RECORD_SWAPPED;
    struct node *other;
    struct spot to;
    int r = find_spot(story, record->other, &to);

    if (r < 0)
        return r;
    if (swaps)
        other = node_at(story, to, false);
    else
        other = story_find(story, to.folder, to.name);
    if (swaps && !other)
        return -ENOMEM;
    if (holds(node, to.folder) || (other && holds(other, node)))
        return -EBADMSG;
    if (other) {
        if (swaps)
            r = story_take_away(story, other);
        else
            r = story_delete_node(story, other);
    }
    if (r < 0)
        return r;
    r = story_take_away(story, node);
    if (r < 0)
        return r;
    r = story_put_at(story, node, to);
    if (r < 0 || !swaps)
        return r;
    other->touched = true;
    other->after_mode = 0;
    return story_put_at(story, other, from);
}

/* A short target fits in the padding. */
static size_t original_size(const char *target)
{
    return MAX(offsetof(struct original, target) + strlen(target) + 1, sizeof(struct original));
}

static int note_original(struct node *node, const struct record *record)
{
    bool has_sample = record->type == RECORD_APPENDED && !node->appended;
    const char *target = S_ISLNK(record->state.mode) || has_sample ? record->other : "";
    struct original *original;

    if ((node->original && !has_sample) || !node->was_in || !record->state.mode || record_is_move(record))
        return 0;
    original = calloc(1, original_size(target));
    if (!original)
        return -ENOMEM;
    original->state = record->state;
    if (node->original) {
        original->state = node->original->state;
        original->kept_fingerprint = node->original->kept_fingerprint;
    }
    memcpy(original->target, target, strlen(target) + 1);
    free(node->original);
    node->original = original;
    return 0;
}

static bool keeps_contents(const struct record *record)
{
    return (record->type == RECORD_WRITTEN || record->type == RECORD_DELETED) && S_ISREG(record->state.mode);
}

/* A record has the state in which the run found the file. It should be the one in which the run had left it. */
static bool shows_foreign_change(const struct node *node, const struct record *record)
{
    if (record->type == RECORD_FOREIGN)
        return true;
    if (node->after_mode && record->state.mode)
        return !node_was_left_as(node, &record->state);
    return node->touched && S_ISREG(record->state.mode) && !record_is_move(record) &&
           equal(record->other, OTHER_UNKNOWN);
}

static int check_continuity(struct story *story, struct node *node, const struct record *record)
{
    uint32_t fingerprint = contents_fingerprint(&record->state);
    bool is_in_use = keeps_contents(record) && equal(record->other, OTHER_IN_USE);
    bool is_later = is_in_use || (keeps_contents(record) && equal(record->other, OTHER_LATER_COPY)), is_foreign;
    struct kept_name kept;
    int r;

    node->foreign |= shows_foreign_change(node, record);
    is_foreign = node->foreign;
    if (!is_foreign && !is_in_use && !(is_later && node->written && record->type == RECORD_DELETED))
        return 0;
    if (!keeps_contents(record))
        return story_add_intrusion(story, record->path, node, NULL);
    kept = kept_name(&record->state, is_later, fingerprint);
    r = story_add_intrusion(story, record->path, node, &kept);
    node->foreign = false;
    if (r == 0 && !is_foreign) {
        story->intrusions[story->intrusion_count - 1].is_suspected = true;
        story->intrusions[story->intrusion_count - 1].fingerprint = fingerprint;
    }
    return r;
}

static int change_node(struct story *story, struct node *node, struct spot spot, const struct record *record)
{
    bool is_continuous = !node->foreign && !shows_foreign_change(node, record);
    int r = check_continuity(story, node, record);

    if (r < 0)
        return r;
    r = note_original(node, record);
    if (r < 0)
        return r;
    node->touched = true;
    node->after_mode = 0;
    if (node->original && !node->written && keeps_contents(record)) {
        /* An equal file may have taken its place since an earlier record, and the contents are kept under that one. */
        if (is_continuous) {
            node->original->state.inode = record->state.inode;
            node->original->state.birth = record->state.birth;
        }
        node->original->kept_fingerprint = contents_fingerprint(&record->state);
        node->later_copy = equal(record->other, OTHER_LATER_COPY);
        node->unkept = equal(record->other, OTHER_UNKEPT);
    }
    node->appended |= record->type == RECORD_APPENDED && !node->written;
    node->written |= record->type == RECORD_WRITTEN;
    node->moved_in |= record->type == RECORD_MOVED_IN;
    node->is_listed |= node->moved_in;
    node->moved_out |= record->type == RECORD_MOVED_OUT;
    if (record->type == RECORD_DELETED)
        return story_delete_node(story, node);
    if (!record_is_move(record))
        return 0;
    return move(story, node, spot, record);
}

static int make_node(struct story *story, struct spot spot, const struct record *record)
{
    struct node *node = story_find(story, spot.folder, spot.name);

    /* The name was free, so somebody else has removed what the story has there. */
    if (node && story_delete_node(story, node) < 0)
        return -ENOMEM;
    node = story_new_node(story, spot);
    if (!node)
        return -ENOMEM;
    node->touched = record->type == RECORD_MADE;
    node->stays = record->type == RECORD_STORE;
    return 0;
}

/* A new git index with the old entries: the story is then as if neither had been touched. */
static int forget_replacement(struct story *story, struct node *node)
{
    struct node *folder = node->is_in, *old = story_find_departed(story, folder, node->name);

    if (!old || old->is_in)
        return 0;
    if (story_delete_node(story, node) < 0)
        return -ENOMEM;
    free(take_pointer(&old->original));
    old->touched = old->written = false;
    story_put(story, old, folder);
    return 0;
}

int story_add(struct story *story, const struct record *record)
{
    struct node *node;
    struct spot spot;
    int r;

    if (record->type == RECORD_LENGTH || record->type == RECORD_PROJECT || record->type == RECORD_UNDONE)
        return 0;
    story->sealed = record->type == RECORD_END;
    if (record->type == RECORD_END)
        return 0;
    if (record->type == RECORD_MISSED)
        return strv_add(&story->missed, record->path);
    if (story_make_root(story) < 0)
        return -ENOMEM;
    r = find_spot(story, record->path, &spot);
    if (r < 0)
        return r;
    if (record->type == RECORD_MADE || record->type == RECORD_STORE)
        return make_node(story, spot, record);
    node = node_at(story, spot, record->type == RECORD_AFTER);
    if (!node)
        return -ENOMEM;
    if (record->type != RECORD_AFTER)
        return change_node(story, node, spot, record);
    node->touched = true;
    if (!node->was_in && equal(record->other, OTHER_SAME))
        return forget_replacement(story, node);
    story_note(story, node, &record->state, record->other);
    return 0;
}

void story_note(const struct story *story, struct node *node, const struct file_state *state, const char *other)
{
    const struct file_state *old = node->original ? &node->original->state : NULL;
    const char *index = after_prefix(other, OTHER_INDEX);
    struct node *replaced;

    node->after_mode = (uint16_t)state->mode;
    node->was_left_empty = !state->size;
    node->after_fingerprint = contents_fingerprint(state);
    if (index || !*other) {
        if (index)
            node->index_fingerprint = (uint32_t)strtoul(index, NULL, 16);
        else
            node->index_fingerprint = 0;
    }
    if (old) {
        bool differs = !S_ISDIR(old->mode) && contents_fingerprint(old) != node->after_fingerprint;

        node->written &= !equal(other, OTHER_SAME);
        node->contents_changed = differs || equal(other, OTHER_REWRITTEN);
        node->state_changed = old->mode != state->mode || old->uid != state->uid || old->gid != state->gid;
    } else if (equal(other, OTHER_SAME) && (replaced = story_find_departed(story, node->is_in, node->name))) {
        node->stays = replaced->stays = true;
    }
}
