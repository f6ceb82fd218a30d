#include "store/undo/change_tree_tables.h"

#include <stddef.h>
#include <sys/param.h>

#include "base/number_map.h"

#define FIRST_TABLE_SIZE 64

static bool is_named(const char *name, struct tree_position position)
{
    size_t length = position_name_length(position.name);

    return strncmp(name, position.name, length) == 0 && !name[length];
}

static size_t bucket(struct tree_position position, size_t table_size)
{
    return hash_bytes((uintptr_t)position.folder, position.name, position_name_length(position.name)) &
           (table_size - 1);
}

static struct node **present_chain(const struct change_tree *tree, const struct node *node)
{
    return &tree->present[bucket((struct tree_position){ node->is_in, node->name }, tree->table_size)];
}

static struct node **departed_chain(const struct change_tree *tree, const struct node *node)
{
    return &tree->departed[bucket((struct tree_position){ node->was_in, node->first_name }, tree->departed_size)];
}

struct node *change_tree_find(const struct change_tree *tree, const struct node *folder, const char *name)
{
    struct tree_position position = { (struct node *)folder, name };
    struct node *node = NULL;

    if (tree->table_size)
        node = tree->present[bucket(position, tree->table_size)];
    while (node && (node->is_in != folder || !is_named(node->name, position)))
        node = node->next_present;
    return node;
}

struct node *change_tree_find_departed(const struct change_tree *tree, const struct node *folder, const char *name)
{
    struct tree_position position = { (struct node *)folder, name };
    struct node *node = NULL;

    if (tree->departed_size)
        node = tree->departed[bucket(position, tree->departed_size)];
    while (node && (node->was_in != folder || !is_named(node->first_name, position)))
        node = node->next_departed;
    return node;
}

static void link_present(const struct change_tree *tree, struct node *node)
{
    struct node **chain = present_chain(tree, node);

    node->next_present = *chain;
    *chain = node;
}

static void link_departed(const struct change_tree *tree, struct node *node)
{
    struct node **chain = departed_chain(tree, node);

    node->next_departed = *chain;
    *chain = node;
}

/* Doubles one of the two tables once it holds two nodes a bucket. */
static int make_room(struct change_tree *tree, bool departed)
{
    struct node ***table = departed ? &tree->departed : &tree->present;
    size_t *size = departed ? &tree->departed_size : &tree->table_size;
    size_t count = departed ? tree->departed_count : tree->count;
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
                link_departed(tree, node);
            } else {
                next = node->next_present;
                link_present(tree, node);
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

int change_tree_take_away(struct change_tree *tree, struct node *node)
{
    struct node **link;

    if (node->was_in && !change_tree_find_departed(tree, node->was_in, node->first_name)) {
        if (make_room(tree, true) < 0)
            return -ENOMEM;
        link_departed(tree, node);
        tree->departed_count++;
    }
    for (link = present_chain(tree, node); *link != node;)
        link = &(*link)->next_present;
    *link = node->next_present;
    node->is_in->children--;
    node->is_in = NULL;
    forget_name(node);
    return 0;
}

int change_tree_delete_node(struct change_tree *tree, struct node *node)
{
    int r = change_tree_take_away(tree, node);

    if (r < 0 || node->was_in)
        return r;
    tree->count--;
    if (!node->children && !tree->runs) {
        node_free(node);
        return 0;
    }
    node->next_present = tree->orphans;
    tree->orphans = node;
    return 0;
}

void change_tree_put(struct change_tree *tree, struct node *node, struct node *folder)
{
    node->is_in = folder;
    folder->children++;
    link_present(tree, node);
}

static size_t node_size(size_t name_length)
{
    return MAX(offsetof(struct node, first_name) + name_length + 1, sizeof(struct node));
}

int change_tree_make_root(struct change_tree *tree)
{
    if (!tree->root)
        tree->root = calloc(1, node_size(0));
    if (!tree->root)
        return -ENOMEM;
    tree->root->is_root = true;
    return 0;
}

struct node *change_tree_new_node(struct change_tree *tree, struct tree_position position)
{
    size_t length = position_name_length(position.name);
    struct node *node = NULL;

    if (make_room(tree, false) >= 0)
        node = calloc(1, node_size(length));
    if (!node)
        return NULL;
    memcpy(node->first_name, position.name, length);
    node->name = node->first_name;
    tree->count++;
    change_tree_put(tree, node, position.folder);
    return node;
}

int change_tree_put_at(struct change_tree *tree, struct node *node, struct tree_position position)
{
    char *name;

    if (is_named(node->first_name, position))
        name = node->first_name;
    else
        name = strndup(position.name, position_name_length(position.name));
    if (name)
        node->name = name;
    change_tree_put(tree, node, position.folder);
    if (!name)
        return -ENOMEM;
    return 0;
}

static void for_each_node(const struct change_tree *tree, void (*visit)(struct node *node, void *context),
                          void *context)
{
    /* A moved node is in both tables, and `visit` may free it. */
    for (size_t i = 0; i < tree->departed_size; i++) {
        for (struct node *node = tree->departed[i], *next; node; node = next) {
            next = node->next_departed;
            if (!node->is_in)
                visit(node, context);
        }
    }
    for (size_t i = 0; i < tree->table_size; i++) {
        for (struct node *node = tree->present[i], *next; node; node = next) {
            next = node->next_present;
            visit(node, context);
        }
    }
}

static void list_node(struct node *node, void *context)
{
    struct change_tree *tree = context;

    tree->nodes[tree->count++] = node;
    if (node->stays)
        node_let_stay(node);
}

int change_tree_finish(struct change_tree *tree)
{
    tree->nodes = calloc(tree->count + 1, sizeof(void *));
    if (!tree->nodes)
        return -ENOMEM;
    tree->count = 0;
    for_each_node(tree, list_node, tree);
    qsort(tree->nodes, tree->count, sizeof(void *), nodes_by_folder);
    return 0;
}

static void free_visited(struct node *node, void *context)
{
    (void)context;
    node_free(node);
}

void change_tree_free(struct change_tree *tree)
{
    for_each_node(tree, free_visited, NULL);
    while (tree->orphans) {
        struct node *node = tree->orphans;

        tree->orphans = node->next_present;
        node_free(node);
    }
    for (size_t i = 0; i < tree->foreign_change_count; i++)
        free(tree->foreign_changes[i].path);
    free(tree->foreign_changes);
    free(tree->runs);
    free(tree->root);
    free(tree->nodes);
    free(tree->present);
    free(tree->departed);
    strv_free(&tree->missed);
    *tree = (struct change_tree){ 0 };
}
