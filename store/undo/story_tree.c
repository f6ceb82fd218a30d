#include "store/undo/story_tree.h"

#include <stddef.h>
#include <sys/param.h>

#include "base/number_map.h"

#define FIRST_TABLE_SIZE 64

static bool is_named(const char *name, struct spot spot)
{
    size_t length = spot_name_length(spot.name);

    return strncmp(name, spot.name, length) == 0 && !name[length];
}

static size_t bucket(struct spot spot, size_t table_size)
{
    return hash_bytes((uintptr_t)spot.folder, spot.name, spot_name_length(spot.name)) & (table_size - 1);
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
    struct node *node = NULL;

    if (story->table_size)
        node = story->present[bucket(spot, story->table_size)];
    while (node && (node->is_in != folder || !is_named(node->name, spot)))
        node = node->next_present;
    return node;
}

struct node *story_find_departed(const struct story *story, const struct node *folder, const char *name)
{
    struct spot spot = { (struct node *)folder, name };
    struct node *node = NULL;

    if (story->departed_size)
        node = story->departed[bucket(spot, story->departed_size)];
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
    size_t count = departed ? story->departed_count : story->count;
    size_t old_size = *size, new_size = LARGER(2 * old_size, FIRST_TABLE_SIZE);
    struct node **old = *table, **grown;

    if (count < 2 * old_size)
        return 0;
    grown = calloc(new_size, sizeof(void *));
    if (!grown)
        return -ENOMEM;
    *table = grown;
    *size = new_size;
    for (size_t i = 0; i < old_size; i++) {
        for (struct node *node = old[i], *next; node; node = next) {
            if (departed) {
                next = node->next_departed;
                link_departed(story, node);
            } else {
                next = node->next_present;
                link_present(story, node);
            }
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

int story_take_away(struct story *story, struct node *node)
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

int story_delete_node(struct story *story, struct node *node)
{
    int r = story_take_away(story, node);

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

void story_put(struct story *story, struct node *node, struct node *folder)
{
    node->is_in = folder;
    folder->children++;
    link_present(story, node);
}

static size_t node_size(size_t name_length)
{
    return MAX(offsetof(struct node, first_name) + name_length + 1, sizeof(struct node));
}

int story_make_root(struct story *story)
{
    if (!story->root)
        story->root = calloc(1, node_size(0));
    if (!story->root)
        return -ENOMEM;
    story->root->is_root = true;
    return 0;
}

struct node *story_new_node(struct story *story, struct spot spot)
{
    size_t length = spot_name_length(spot.name);
    struct node *node = NULL;

    if (make_room(story, false) >= 0)
        node = calloc(1, node_size(length));
    if (!node)
        return NULL;
    memcpy(node->first_name, spot.name, length);
    node->name = node->first_name;
    story->count++;
    story_put(story, node, spot.folder);
    return node;
}

int story_put_at(struct story *story, struct node *node, struct spot spot)
{
    char *name;

    if (is_named(node->first_name, spot))
        name = node->first_name;
    else
        name = strndup(spot.name, spot_name_length(spot.name));
    if (name)
        node->name = name;
    story_put(story, node, spot.folder);
    if (!name)
        return -ENOMEM;
    return 0;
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
