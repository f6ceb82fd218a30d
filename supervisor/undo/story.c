#include "supervisor/undo/story.h"

#include <stddef.h>

#include "base/number_map.h"
#include "base/text.h"

#define FIRST_TABLE_SIZE 64

/* A name in a folder. It points into a path, so it ends at a slash as well. */
struct spot {
    struct node *folder;
    const char *name;
};

static size_t name_length(const char *name)
{
    return (size_t)(strchrnul(name, '/') - name);
}

static bool is_named(const char *name, struct spot spot)
{
    size_t length = name_length(spot.name);

    return strncmp(name, spot.name, length) == 0 && !name[length];
}

static size_t bucket(struct spot spot, size_t table_size)
{
    return hash_bytes((uintptr_t)spot.folder, spot.name, name_length(spot.name)) & (table_size - 1);
}

static struct node **present_chain(const struct story *story, const struct node *node)
{
    return &story->present[bucket((struct spot){ node->is_in, node->name }, story->table_size)];
}

static struct node **departed_chain(const struct story *story, const struct node *node)
{
    return &story->departed[bucket((struct spot){ node->was_in, node->first_name }, story->departed_size)];
}

struct node *story_find(const struct story *story, const struct node *folder, const char *name)
{
    struct spot spot = { (struct node *)folder, name };
    struct node *node = story->table_size ? story->present[bucket(spot, story->table_size)] : NULL;

    while (node && (node->is_in != folder || !is_named(node->name, spot)))
        node = node->next_present;
    return node;
}

struct node *story_find_departed(const struct story *story, const struct node *folder, const char *name)
{
    struct spot spot = { (struct node *)folder, name };
    struct node *node = story->departed_size ? story->departed[bucket(spot, story->departed_size)] : NULL;

    while (node && (node->was_in != folder || !is_named(node->first_name, spot)))
        node = node->next_departed;
    return node;
}

static void link_present(const struct story *story, struct node *node)
{
    struct node **chain = present_chain(story, node);

    node->next_present = *chain;
    *chain = node;
}

static void link_departed(const struct story *story, struct node *node)
{
    struct node **chain = departed_chain(story, node);

    node->next_departed = *chain;
    *chain = node;
}

/* Doubles one of the two tables once it holds two nodes a bucket. */
static int make_room(struct story *story, bool departed)
{
    struct node ***table = departed ? &story->departed : &story->present;
    size_t *size = departed ? &story->departed_size : &story->table_size;
    size_t old_size = *size, new_size = old_size ? 2 * old_size : FIRST_TABLE_SIZE;
    struct node **old = *table, **grown;

    if ((departed ? story->departed_count : story->count) < 2 * old_size)
        return 0;
    grown = calloc(new_size, sizeof(void *));
    if (!grown)
        return -ENOMEM;
    *table = grown;
    *size = new_size;
    for (size_t i = 0; i < old_size; i++) {
        for (struct node *node = old[i], *next; node; node = next) {
            next = departed ? node->next_departed : node->next_present;
            (departed ? link_departed : link_present)(story, node);
        }
    }
    free(old);
    return 0;
}

static void forget_name(struct node *node)
{
    if (node->name != node->first_name)
        free((char *)node->name);
    node->name = node->first_name;
}

static void node_free(struct node *node)
{
    forget_name(node);
    free(node->original);
    free(node);
}

static int take_away(struct story *story, struct node *node)
{
    struct node **link;

    if (node->was_in && !story_find_departed(story, node->was_in, node->first_name)) {
        if (make_room(story, true) < 0)
            return -ENOMEM;
        link_departed(story, node);
        story->departed_count++;
    }
    for (link = present_chain(story, node); *link != node;)
        link = &(*link)->next_present;
    *link = node->next_present;
    node->is_in->children--;
    node->is_in = NULL;
    forget_name(node);
    return 0;
}

/* An old node is still in the table of the departed. A new one goes, unless a node in it points to it. */
static int delete_node(struct story *story, struct node *node)
{
    int r = take_away(story, node);

    if (r < 0 || node->was_in)
        return r;
    story->count--;
    if (!node->children) {
        node_free(node);
        return 0;
    }
    node->next_present = story->orphans;
    story->orphans = node;
    return 0;
}

/* The spot is free. */
static void put(struct story *story, struct node *node, struct node *folder)
{
    node->is_in = folder;
    folder->children++;
    link_present(story, node);
}

static size_t node_size(size_t name_length)
{
    size_t size = offsetof(struct node, first_name) + name_length + 1;

    return size < sizeof(struct node) ? sizeof(struct node) : size;
}

static struct node *new_node(struct story *story, struct spot spot)
{
    size_t length = name_length(spot.name);
    struct node *node = make_room(story, false) < 0 ? NULL : calloc(1, node_size(length));

    if (!node)
        return NULL;
    memcpy(node->first_name, spot.name, length);
    node->name = node->first_name;
    story->count++;
    put(story, node, spot.folder);
    return node;
}

int story_add_intrusion(struct story *story, const char *path, const struct node *node, const struct kept_name *kept)
{
    struct intrusion *last = story->intrusion_count ? &story->intrusions[story->intrusion_count - 1] : NULL;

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

/* A node for what a record finds at the spot. In a folder or at a name that the run emptied, others must have put it.
 */
static struct node *node_at(struct story *story, struct spot spot)
{
    struct node *node = story_find(story, spot.folder, spot.name);
    bool is_old;

    if (node)
        return node;
    is_old = (spot.folder->is_root || spot.folder->was_in) && !story_find_departed(story, spot.folder, spot.name);
    node = new_node(story, spot);
    if (node && is_old)
        node->was_in = spot.folder;
    else if (node)
        node->foreign = true;
    return node;
}

static int find_spot(struct story *story, const char *path, struct spot *ret)
{
    struct spot spot = { story->root, path };

    for (;;) {
        size_t length;

        if (*spot.name++ != '/')
            return -EBADMSG;
        length = name_length(spot.name);
        if (length <= 2 && strncmp(spot.name, "..", length) == 0)
            return -EBADMSG;
        if (!spot.name[length])
            break;
        spot.folder = node_at(story, spot);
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

/* For a node that has been taken away. */
static int put_at(struct story *story, struct node *node, struct spot spot)
{
    char *name = is_named(node->first_name, spot) ? node->first_name : strndup(spot.name, name_length(spot.name));

    if (name)
        node->name = name;
    put(story, node, spot.folder);
    return name ? 0 : -ENOMEM;
}

static int move(struct story *story, struct node *node, struct spot from, const struct record *record)
{
    bool swaps = record->type == RECORD_SWAPPED;
    struct node *other;
    struct spot to;
    int r = find_spot(story, record->other, &to);

    if (r < 0)
        return r;
    other = swaps ? node_at(story, to) : story_find(story, to.folder, to.name);
    if (swaps && !other)
        return -ENOMEM;
    if (holds(node, to.folder) || (other && holds(other, node)))
        return -EBADMSG;
    if (other)
        r = swaps ? take_away(story, other) : delete_node(story, other);
    if (r == 0)
        r = take_away(story, node);
    if (r == 0)
        r = put_at(story, node, to);
    if (r < 0 || !swaps)
        return r;
    other->touched = true;
    other->after_mode = 0;
    return put_at(story, other, from);
}

static bool is_move(const struct record *record)
{
    return record->type == RECORD_MOVED || record->type == RECORD_MOVED_IN || record->type == RECORD_SWAPPED;
}

static int note_original(struct node *node, const struct record *record)
{
    bool has_sample = record->type == RECORD_APPENDED && !node->appended;
    const char *target = S_ISLNK(record->state.mode) || has_sample ? record->other : "";
    struct original *original;

    if ((node->original && !has_sample) || !node->was_in || !record->state.mode || is_move(record))
        return 0;
    original = calloc(1, sizeof(*original) + strlen(target) + 1);
    if (!original)
        return -ENOMEM;
    *original = node->original ? *node->original : (struct original){ .state = record->state };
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
    return node->touched && S_ISREG(record->state.mode) && !is_move(record) && equal(record->other, OTHER_UNKNOWN);
}

static int check_continuity(struct story *story, struct node *node, const struct record *record)
{
    uint32_t fingerprint = contents_fingerprint(&record->state);
    bool is_later = keeps_contents(record) && equal(record->other, OTHER_LATER_COPY), is_foreign;
    struct kept_name kept;
    int r;

    node->foreign |= shows_foreign_change(node, record);
    is_foreign = node->foreign;
    if (!is_foreign && !(is_later && node->written && record->type == RECORD_DELETED))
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
    int r = check_continuity(story, node, record);

    if (r == 0)
        r = note_original(node, record);
    if (r < 0)
        return r;
    node->touched = true;
    node->after_mode = 0;
    if (node->original && !node->written && keeps_contents(record)) {
        node->original->kept_fingerprint = contents_fingerprint(&record->state);
        node->later_copy = equal(record->other, OTHER_LATER_COPY);
        node->unkept = equal(record->other, OTHER_UNKEPT);
    }
    node->appended |= record->type == RECORD_APPENDED && !node->written;
    node->written |= record->type == RECORD_WRITTEN;
    node->moved_in |= record->type == RECORD_MOVED_IN;
    if (record->type == RECORD_DELETED)
        return delete_node(story, node);
    return is_move(record) ? move(story, node, spot, record) : 0;
}

static int make_node(struct story *story, struct spot spot, const struct record *record)
{
    struct node *node = story_find(story, spot.folder, spot.name);

    /* The name was free, so somebody else has removed what the story has there. */
    if (node && delete_node(story, node) < 0)
        return -ENOMEM;
    node = new_node(story, spot);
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
    if (delete_node(story, node) < 0)
        return -ENOMEM;
    free(take_pointer(&old->original));
    old->touched = old->written = false;
    put(story, old, folder);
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
    if (!story->root && !(story->root = calloc(1, node_size(0))))
        return -ENOMEM;
    story->root->is_root = true;
    r = find_spot(story, record->path, &spot);
    if (r < 0)
        return r;
    if (record->type == RECORD_MADE || record->type == RECORD_STORE)
        return make_node(story, spot, record);
    node = node_at(story, spot);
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
    if (index || !*other)
        node->index_fingerprint = index ? (uint32_t)strtoul(index, NULL, 16) : 0;
    if (old) {
        bool differs = !S_ISDIR(old->mode) && contents_fingerprint(old) != node->after_fingerprint;

        node->written &= !equal(other, OTHER_SAME);
        node->contents_changed = differs || equal(other, OTHER_REWRITTEN);
        node->state_changed = old->mode != state->mode || old->uid != state->uid || old->gid != state->gid;
    } else if (equal(other, OTHER_SAME) && (replaced = story_find_departed(story, node->is_in, node->name))) {
        node->stays = replaced->stays = true;
    }
}

static void for_each_node(const struct story *story, void (*visit)(struct node *node, void *context), void *context)
{
    /* A moved node is in both tables, and `visit` may free it. */
    for (size_t i = 0; i < story->departed_size; i++) {
        for (struct node *node = story->departed[i], *next; node; node = next) {
            next = node->next_departed;
            if (!node->is_in)
                visit(node, context);
        }
    }
    for (size_t i = 0; i < story->table_size; i++) {
        for (struct node *node = story->present[i], *next; node; node = next) {
            next = node->next_present;
            visit(node, context);
        }
    }
}

static void list_node(struct node *node, void *context)
{
    struct story *story = context;

    story->nodes[story->count++] = node;
    if (node->stays)
        node_let_stay(node);
}

int story_finish(struct story *story)
{
    story->nodes = calloc(story->count + 1, sizeof(void *));
    if (!story->nodes)
        return -ENOMEM;
    story->count = 0;
    for_each_node(story, list_node, story);
    qsort(story->nodes, story->count, sizeof(void *), nodes_by_folder);
    return 0;
}

static void free_visited(struct node *node, void *context)
{
    (void)context;
    node_free(node);
}

void story_free(struct story *story)
{
    for_each_node(story, free_visited, NULL);
    while (story->orphans) {
        struct node *node = story->orphans;

        story->orphans = node->next_present;
        node_free(node);
    }
    for (size_t i = 0; i < story->intrusion_count; i++)
        free(story->intrusions[i].path);
    free(story->intrusions);
    free(story->root);
    free(story->nodes);
    free(story->present);
    free(story->departed);
    strv_free(&story->missed);
    *story = (struct story){ 0 };
}
