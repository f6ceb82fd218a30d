/* Brings back the contents of one regular file, and drops them from the store afterwards. */
#include <fcntl.h>

#include "base/io.h"
#include "base/path.h"
#include "store/undo/restorer.h"

/* What an undo of a set copies where it could link. A small file counts for the time that it takes to make it. */
#define MAX_COPIED_BYTES (64ULL * 1024 * 1024)
#define LEAST_COPY_BYTES (32ULL * 1024)

bool restorer_is_in_use(const struct restorer *restorer, const char *path)
{
    struct file_state state;

    return path && path_opener_state(restorer->editor.opener, path, &state, NULL) == 0 &&
           writer_of(restorer->editor.writers, &state).pid;
}

/* Makes sure that there is a folder to hold `path` and, with --force, that the name is free. */
static int clear(struct restorer *restorer, const char *path, mode_t folder_mode)
{
    struct file_state folder = { S_IFDIR | folder_mode, geteuid(), getegid(), .nanoseconds = UTIME_OMIT };
    int r = path_opener_folder(restorer->editor.opener, path);
    auto_free char *parent = NULL;

    if (r >= 0 && !restorer->request->force)
        return 0;
    if (r >= 0)
        return edit_remove_tree(&restorer->editor, path);
    if (r != -ENOENT && r != -ENOTDIR)
        return r;
    parent = path_parent(path);
    if (!parent)
        return -ENOMEM;
    r = clear(restorer, parent, folder_mode);
    if (r < 0)
        return r;
    r = edit_make(&restorer->editor, parent, &folder, NULL);
    if (r < 0)
        return r;
    return edit_set_state(&restorer->editor, parent, &folder);
}

int restorer_clear_for(struct restorer *restorer, const struct node *node, const char *path)
{
    int r = clear(restorer, path, node->moved_in ? 0700 : 0755);

    if (r != 0 || !node_is_bookkeeping(node))
        return r;
    return edit_remove_tree(&restorer->editor, path);
}

static bool has_other_deleted_name(struct restorer *restorer, const char *kept_name)
{
    const uint64_t *names = kept_set_find(&restorer->deleted_files, kept_name);

    return names && (*names & HAS_SECOND_NAME);
}

/*
 * The runs of a set stand again after a redo, and then need their kept files. So they hand out copies, unless it
 * matters that the file is the very same, or copying would take long.
 */
static bool set_keeps_its_file(struct restorer *restorer, const struct file_state *kept, nlink_t links,
                               const struct content_source *source)
{
    if (links > 1 || has_other_deleted_name(restorer, source->name) || writer_of(restorer->editor.writers, kept).pid)
        return false;
    if (kept->uid != geteuid() || !(kept->mode & S_IRUSR) || restorer->copied + kept->size > MAX_COPIED_BYTES)
        return false;
    restorer->copied += LARGER(kept->size, LEAST_COPY_BYTES);
    return true;
}

static bool needs_own_copy(struct restorer *restorer, const struct node *node, const struct file_state *kept,
                           nlink_t links, const struct content_source *source)
{
    const struct past_run *past = restorer->past;

    /* A run that goes on counts on its copy, and would write through a link to it. */
    if (!same_file(kept, &node->original->state))
        return past->is_live || past->set;
    return past->set && set_keeps_its_file(restorer, kept, links, source);
}

/* The name is free. The kept file itself comes back where it can, so that whoever has it open has the right one. */
static int bring_back(struct restorer *restorer, struct node *node, const char *path, struct content_source *source)
{
    struct file_state state = node->original->state, kept;
    struct file_details details;
    int r = file_state_at(source->folder, source->name, &kept, &details);
    bool was_written = kept_contents_were_written(restorer->past, node), is_linked;

    if (r < 0)
        return r;
    if (was_written) {
        state.seconds = kept.seconds;
        state.nanoseconds = kept.nanoseconds;
        source->is_longer = false;
    }
    /* A kept link whose mode has changed is shared with a file elsewhere, which must stay as it is. */
    is_linked = !source->is_longer && !needs_own_copy(restorer, node, &kept, details.links, source) &&
                (details.links == 1 || kept.mode == state.mode) &&
                edit_link(&restorer->editor, path, source, details.links > 1) == 0;
    node->took_kept_file = is_linked && details.links == 1;
    if (!is_linked)
        r = edit_copy(&restorer->editor, path, &state, source);
    else if (details.links == 1 && !(was_written && kept.mode == state.mode))
        r = edit_set_state(&restorer->editor, path, &state);
    if (r == 0 && was_written) {
        path_messages_add(&restorer->result->written, path, NULL);
        restorer->result->is_inexact |= node->unkept || kept.size < state.size;
    }
    return r;
}

static bool is_kept_file(const struct restorer *restorer, const struct node *node, const struct file_state *state)
{
    struct file_state kept;

    return file_state_at(restorer->past->kept, node_kept_name(node).text, &kept, NULL) == 0 && same_file(&kept, state);
}

/* A set may have been undone and redone since, which can give a file and its other names a new inode. */
static bool is_still_the_file(const struct past_run *past, const struct node *node, const struct file_state *state)
{
    return node->is_in && (state->inode == node->original->state.inode || (past->set && node_was_left_as(node, state)));
}

/* What was written in place is restored in place, where its other names and its readers see it. */
static int restore_file(struct restorer *restorer, struct node *node, const char *path)
{
    const struct file_state *old = &node->original->state;
    struct kept_name name = node_kept_name(node);
    struct content_source source = { .folder = restorer->past->kept, .name = name.text, .is_longer = node->appended };
    uint64_t none = 0, *known = kept_set_find(&restorer->written_files, name.text);
    struct file_details details;
    struct file_state state;
    bool is_there = path_opener_state(restorer->editor.opener, path, &state, &details) == 0 && S_ISREG(state.mode);
    bool is_same = is_there && is_still_the_file(restorer->past, node, &state);
    bool in_use = is_there && restorer_is_in_use(restorer, path);
    int r;

    if (!known)
        known = &none;
    if (is_same && (*known & WAS_OVERWRITTEN))
        return 0;
    if (in_use || (is_same && (details.links > 1 || !(*known & HAS_DELETED_NAME)))) {
        /* The kept file must not be emptied as its own target. */
        if (is_kept_file(restorer, node, &state))
            r = 0;
        else
            r = edit_overwrite(&restorer->editor, path, old, &source);
        if (r == 0)
            *known |= WAS_OVERWRITTEN;
        if (r != -ETXTBSY && r != -EACCES)
            return r;
    }
    r = restorer_clear_for(restorer, node, path);
    if (r < 0)
        return r;
    if (node->is_in)
        r = edit_remove(&restorer->editor, path);
    if (r < 0)
        return r;
    return bring_back(restorer, node, path, &source);
}

static int cut_off_appended(struct restorer *restorer, const struct node *node, const char *path)
{
    const struct file_state *old = &node->original->state;
    auto_close int fd = path_opener_file(restorer->editor.opener, path);
    struct stat st;

    if (!starts_as_before(node, fd) || fstat(fd, &st) < 0)
        return NOT_KEPT;
    if ((uint64_t)st.st_size == old->size)
        return edit_set_state(&restorer->editor, path, old);
    return edit_overwrite(&restorer->editor, path, old, NULL);
}

/* What was kept of a file that the run had appended to should start with its old contents. */
static void check_kept_start(struct restorer *restorer, const struct node *node, const char *path)
{
    auto_close int fd = openat(restorer->past->kept, node_kept_name(node).text, O_RDONLY | O_CLOEXEC);

    if (starts_as_before(node, fd))
        return;
    path_messages_add(&restorer->result->written, path, NULL);
    restorer->result->is_inexact = true;
}

int restorer_restore_contents(struct restorer *restorer, struct node *node, const char *path)
{
    if (node_has_only_grown(node))
        return cut_off_appended(restorer, node, path);
    if (!has_kept_contents(restorer->past, node))
        return NOT_KEPT;
    if (node->appended)
        check_kept_start(restorer, node, path);
    return restore_file(restorer, node, path);
}

static bool is_spent(const struct past_run *past, const struct node *node)
{
    return node->restored && S_ISREG(node_old_mode(node)) && (!past->set || node->took_kept_file);
}

bool drop_restored_contents(const struct past_run *past)
{
    const struct change_tree *tree = &past->tree;
    auto_kept_set wanted = { 0 };
    auto_closedir DIR *left = NULL;
    bool has_room = true;

    /* What went back to a place that is not covered may soon be cleared away there. */
    for (size_t i = 0; i < tree->count; i++)
        if (node_needs_contents(tree->nodes[i]) && (!tree->nodes[i]->restored || tree->nodes[i]->is_listed))
            has_room &= kept_set_add(&wanted, node_kept_name(tree->nodes[i]).text, 0) == 0;
    for (size_t i = 0; i < tree->foreign_change_count; i++)
        has_room &= kept_set_add(&wanted, tree->foreign_changes[i].kept.text, 0) == 0;
    /* A run that goes on may change a file again, and will not copy it twice. */
    for (size_t i = 0; has_room && !past->is_live && i < tree->count; i++) {
        const struct node *node = tree->nodes[i];

        if (is_spent(past, node) && !kept_set_find(&wanted, node_kept_name(node).text))
            unlinkat(past->kept, node_kept_name(node).text, 0);
    }
    if (past->set)
        return wanted.count;
    left = open_folder_at(past->kept, ".");
    return left && next_name(left);
}
