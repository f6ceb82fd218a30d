#include "store/undo/review.h"

#include <fcntl.h>

#include "base/os/linux/copy.h"
#include "store/undo/formats.h"
#include "store/undo/notes.h"

/* A write follows the record of its file's opening. */
#define LATEST_OWN_CHANGE_MS (NOTE_DELAY_MS + 50)

static void note(const struct review *review, struct node *node, const char *path, const struct file_state *state,
                 const char *word)
{
    change_tree_note(review->tree, node, state, word);
    if (review->journal)
        journal_add(review->journal, RECORD_AFTER, state, path, word);
}

static int open_kept(const struct review *review, const struct node *node)
{
    return or_errno(openat(review->kept, node_kept_name(node).text, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
}

/* Merely opening a file does not change it, and `cp -p` or `touch -r` can put the old size and time on new contents. */
static void compare_with_copy(const struct review *review, struct path_opener *opener, struct node *node,
                              const char *path, const struct file_state *state)
{
    auto_close int old = -1, new = -1;

    if (!node->written || !node->original || node->appended || node->unkept ||
        state->size != node->original->state.size)
        return;
    old = open_kept(review, node);
    new = path_opener_file(opener, path);
    if (old >= 0 && new >= 0)
        note(review, node, path, state, equal_contents(old, new) ? OTHER_SAME : OTHER_REWRITTEN);
}

/* `git status` writes a new index with the same entries. */
static void compare_indexes(const struct review *review, struct node *node, const char *path)
{
    const struct node *old = NULL;
    auto_close int fd = -1;

    if (node_is_made(node))
        old = change_tree_find_departed(review->tree, node->is_in, node->name);
    if (old && node_is_gone(old) && old->original)
        fd = open_kept(review, old);
    if (fd >= 0 && git_index_fingerprint(fd) == node->index_fingerprint)
        note(review, node, path, &old->original->state, OTHER_SAME);
}

static bool changed_later(const struct timespec *last, const struct file_details *details)
{
    return last &&
           (details->changed.tv_sec - last->tv_sec) * 1000 + (details->changed.tv_nsec - last->tv_nsec) / 1000000 >
               LATEST_OWN_CHANGE_MS;
}

/* Renaming or linking a file, as the undo of a later run does, sets its change time too. */
static bool modified_later(const struct review *review, const struct node *node, const struct file_state *state,
                           const struct file_details *details)
{
    struct file_details modified = { .changed = { state->seconds, state->nanoseconds } };
    const struct timespec *last = review->last_sign_of_life;

    if (review->tree->runs && node->run)
        last = review->tree->runs[node->run].last_sign_of_life;
    return !S_ISDIR(state->mode) && changed_later(last, details) && changed_later(last, &modified);
}

static int review_node(const struct review *review, struct path_opener *opener, struct node *node, const char *path)
{
    struct file_details details;
    struct file_state state;

    if (path_opener_state(opener, path, &state, &details) == 0) {
        bool was_noted = node->after_mode;

        if (!was_noted)
            note(review, node, path, &state, note_word_for(opener, path, &state).text);
        if (!was_noted && !node->index_fingerprint && modified_later(review, node, &state, &details))
            return change_tree_add_foreign_change(review->tree, path, node, NULL);
        if (node_was_left_as(node, &state))
            compare_with_copy(review, opener, node, path, &state);
    }
    if (node->index_fingerprint)
        compare_indexes(review, node, path);
    return 0;
}

int review_change_tree(const struct review *review)
{
    const struct change_tree *tree = review->tree;
    auto_path_opener(opener);
    auto_buf path = { 0 };
    int r = 0;

    for (size_t i = 0; r == 0 && i < tree->count; i++) {
        struct node *node = tree->nodes[i];
        bool is_open_question = !node->after_mode || (!tree->sealed && (node->written || node->index_fingerprint));

        buf_cut(&path, 0);
        if (node->touched && !node->stays && is_open_question && node_path_now(node, &path))
            r = review_node(review, &opener, node, path.data);
    }
    if (r < 0)
        return r;
    return buf_status(&path);
}
