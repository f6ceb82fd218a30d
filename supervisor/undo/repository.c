#include "supervisor/undo/repository.h"

#include <fcntl.h>

#include "base/path.h"
#include "base/text.h"
#include "supervisor/undo/formats.h"

/* `shallow` lists the commits whose parents are missing, so it goes with the objects. */
static bool is_object_store_name(const char *name)
{
    return among(name, "objects lfs shallow") || after_prefix(name, "sharedindex.");
}

static bool holds(struct reach *reach, const char *folder, const char *name)
{
    auto_free char *path = path_join(folder, name);
    struct file_state state;

    return path && reach_state(reach, path, &state, NULL) == 0;
}

static bool is_git_directory(struct reach *reach, const char *folder)
{
    if (!holds(reach, folder, "HEAD"))
        return false;
    return holds(reach, folder, "commondir") || (holds(reach, folder, "objects") && holds(reach, folder, "refs"));
}

static const struct node *folder_of(const struct node *node)
{
    return node->is_in ? node->is_in : node->was_in;
}

/* A repository that the run made goes as a whole, and one that it removed comes back as a whole. */
static bool is_object_store(struct reach *reach, const struct node *node)
{
    const struct node *folder = folder_of(node);
    auto_buf path = { 0 };

    return is_object_store_name(node->name) && folder->was_in && path_now(folder, &path) &&
           is_git_directory(reach, path.data);
}

static bool is_among_objects(const struct node *node)
{
    while (node && !node->object_store)
        node = folder_of(node);
    return node;
}

/* These say what the objects are, and the newer one speaks of objects that stay. */
static bool describes_objects(const struct node *node)
{
    const struct node *folder = node->was_in;

    return node->object_store || after_prefix(node->first_name, "multi-pack-index") ||
           among(folder->first_name, "info commit-graphs");
}

/* An object that is there again needs no restoring, unless the run itself has put something else in its place. */
static void settle_removed(const struct story *story, struct reach *reach, struct node *node)
{
    struct node *successor = story_find(story, node->was_in, node->first_name);
    struct file_state state;
    auto_buf path = { 0 };

    if (!S_ISREG(node_old_mode(node)) || !path_before(node, &path) || reach_state(reach, path.data, &state, NULL) < 0)
        return;
    if (successor && !successor->was_in && !describes_objects(node))
        successor->stays = false;
    else
        node->stays = true;
}

static void spare_objects(struct story *story, struct reach *reach)
{
    for (size_t i = 0; i < story->count; i++) {
        struct node *node = story->nodes[i];

        if (!is_among_objects(node))
            continue;
        if (node_is_made(node))
            node_let_stay(node);
        /* git gives an object the present time when it would have written it anew. */
        else if (node_is_altered(node) && !node_is_moved(node) && !node->written && !node->state_changed)
            node->stays = true;
    }
    for (size_t i = 0; i < story->count; i++)
        if (node_is_gone(story->nodes[i]) && is_among_objects(story->nodes[i]))
            settle_removed(story, reach, story->nodes[i]);
}

static bool lies_among_objects(const struct story *story, const char *path)
{
    const struct node *node = story->root;

    for (const char *slash = path; node && slash && !node->object_store; slash = strchr(slash + 1, '/'))
        node = story_find(story, node, slash + 1);
    return node && node->object_store;
}

static bool is_housekeeping(const struct intrusion *intrusion, const void *context)
{
    const struct past_run *past = context;
    auto_close int fd =
        intrusion->index_fingerprint ? openat(past->kept, intrusion->kept.text, O_RDONLY | O_CLOEXEC) : -1;

    return (fd >= 0 && git_index_fingerprint(fd) == intrusion->index_fingerprint) ||
           lies_among_objects(&past->story, intrusion->path);
}

void spare_repositories(struct past_run *past)
{
    struct story *story = &past->story;
    bool has_objects = false;

    for (size_t i = 0; i < story->count; i++) {
        story->nodes[i]->object_store = is_object_store(&past->reach, story->nodes[i]);
        has_objects |= story->nodes[i]->object_store;
    }
    if (has_objects)
        spare_objects(story, &past->reach);
    story_drop_intrusions(story, is_housekeeping, past);
}

bool is_refreshed_index(struct reach *reach, const struct node *node, const char *path)
{
    auto_close int fd = node->index_fingerprint ? reach_file(reach, path) : -1;

    return fd >= 0 && git_index_fingerprint(fd) == node->index_fingerprint;
}
