/* An undo journal, less its header, and the tree of files that it comes to. Nothing is restored. */
#include "store/undo/story.h"
#include "tests/fuzz/fuzz.h"

/* An undo follows these paths, so none may climb or be empty. */
static void check_path(const struct node *node, bool (*spell)(const struct node *node, struct buf *out))
{
    auto_buf path = { 0 };

    if (!spell(node, &path))
        return;
    buf_add_char(&path, '/');
    require(path.length > 2 && *path.data == '/');
    require(!strstr(path.data, "//") && !strstr(path.data, "/./") && !strstr(path.data, "/../"));
}

static void check_rewriting(const char *bytes, size_t length)
{
    struct record record, again;
    auto_buf first = { 0 }, second = { 0 };

    if (record_parse(bytes, length, &record) <= 0)
        return;
    record_add(&first, &record);
    require(record_parse(first.data, first.length - 1, &again) == 0);
    require(record_parse(first.data, first.length, &again) == (ssize_t)first.length);
    record_add(&second, &again);
    require(first.length == second.length && memcmp(first.data, second.data, first.length) == 0);
}

static int tell(struct story *story, const char *bytes, size_t length)
{
    struct record record;
    ssize_t used;

    for (size_t at = 0; (used = record_parse(bytes + at, length - at, &record)) > 0; at += (size_t)used) {
        int r = story_add(story, &record);

        if (r < 0)
            return r;
    }
    return story_finish(story);
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_story story = { 0 };
    int r = tell(&story, bytes, length);

    check_rewriting(bytes, length);
    require(r == 0 || r == -EBADMSG);
    for (size_t i = 0; r == 0 && i < story.count; i++) {
        const struct node *node = story.nodes[i];

        require(!node->is_in || story_find(&story, node->is_in, node->name) == node);
        require(node->is_in || story_find_departed(&story, node->was_in, node->first_name) == node);
        require(node_is_made(node) + node_is_gone(node) + node_is_moved(node) <= node_is_changed(node));
        check_path(node, path_now);
        check_path(node, path_before);
    }
}
