#include "store/undo/seal.h"

#include <fcntl.h>

#include "base/io.h"
#include "store/undo/formats.h"
#include "store/undo/journal_reader.h"
#include "store/undo/kept_set.h"
#include "store/undo/path_opener.h"
#include "store/undo/review.h"

/* Only what has not been found to be unchanged. A file that is not as it was noted could not be compared. */
static bool may_be_needed(const struct node *node)
{
    return S_ISREG(node_old_mode(node)) && !node->stays && (node->written || !node->is_in);
}

static int list_needed(const struct change_tree *tree, struct kept_set *needed)
{
    for (size_t i = 0; i < tree->count; i++)
        if (may_be_needed(tree->nodes[i]) && kept_set_add(needed, node_kept_name(tree->nodes[i]).text, 0) < 0)
            return -ENOMEM;
    for (size_t i = 0; i < tree->foreign_change_count; i++)
        if (kept_set_add(needed, tree->foreign_changes[i].kept.text, 0) < 0)
            return -ENOMEM;
    return 0;
}

static void drop_unneeded(struct journal *journal, struct kept_set *needed)
{
    struct keep_totals *totals = &journal->shared->totals;
    auto_closedir DIR *folder = open_folder_at(journal->kept, ".");

    for (const char *name; folder && (name = next_name(folder));) {
        struct stat st;

        if (kept_set_find(needed, name) || fstatat(journal->kept, name, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
            unlinkat(journal->kept, name, 0) < 0)
            continue;
        totals->bytes -= SMALLER((uint64_t)st.st_size, totals->bytes);
    }
}

/* Adding to a file loses nothing, and a warning for each statement on a large database would be no help. */
static bool is_unasked_loss(const struct journal *journal, struct path_opener *opener, const struct node *node)
{
    auto_buf path = { 0 };
    auto_close int fd = -1;
    struct stat st;

    if (!node->is_in || !node->written || !node_needs_contents(node) ||
        faccessat(journal->kept, node_kept_name(node).text, F_OK, 0) == 0 || !node_path_now(node, &path))
        return false;
    fd = path_opener_file(opener, path.data);
    if (fstat(fd, &st) < 0 || (uint64_t)st.st_size > node->original->state.size)
        return false;
    return (uint64_t)st.st_size < node->original->state.size || !sqlite_database_size(fd);
}

static void count_unasked_losses(struct journal *journal, const struct change_tree *tree)
{
    auto_path_opener(opener);
    uint64_t count = 0;

    for (size_t i = 0; journal->shared->unasked_failure && i < tree->count; i++)
        count += is_unasked_loss(journal, &opener, tree->nodes[i]);
    journal->shared->unasked_losses = count;
}

static int review_and_drop(struct journal *journal)
{
    auto_kept_set needed = { 0 };
    auto_change_tree tree = { 0 };
    int r = journal_read_span(journal->fd, sizeof(JOURNAL_HEADER) - 1, journal->shared->size, NULL, &tree);

    if (r < 0)
        return r;
    r = change_tree_finish(&tree);
    if (r < 0)
        return r;
    r = review_change_tree(&(struct review){ .tree = &tree, .kept = journal->kept, .journal = journal });
    if (r < 0)
        return r;
    count_unasked_losses(journal, &tree);
    /* A copy may go only once the journal says that it is not needed. */
    if (!journal_commit_notes(journal))
        return -ENOSPC;
    r = list_needed(&tree, &needed);
    change_tree_free(&tree);
    if (r == 0)
        drop_unneeded(journal, &needed);
    return 0;
}

/* A supervisor that was killed may have written a change down and made it, without counting it. */
static int adopt_last_change(struct journal *journal)
{
    auto_journal_info info = { 0 };
    struct error error;
    struct stat st;

    if (fstat(journal->fd, &st) < 0)
        return last_error();
    if (st.st_size == journal->shared->size)
        return 0;
    if (journal_read_info(journal->fd, &info, &error) < 0)
        return -EBADMSG;
    journal_drop_unmade_change(journal->fd, &info);
    if (info.length > journal->shared->size)
        journal->shared->size = info.length;
    journal->shared->needs_review = true;
    return or_errno(ftruncate(journal->fd, journal->shared->size));
}

void journal_seal(int run, struct journal_shared *shared)
{
    CLEANUP(journal_free) struct journal journal;
    int r;

    journal_init(&journal, run, NULL, shared);
    if (run < 0 || !shared->size || shared->supervisors || journal_lock(&journal) < 0)
        return;
    /* A retry may have begun meanwhile. */
    if (shared->supervisors)
        r = -EBUSY;
    else
        r = adopt_last_change(&journal);
    if (r == 0 && (shared->needs_review || shared->unnoted))
        r = review_and_drop(&journal);
    if (r == 0) {
        journal_add(&journal, RECORD_END, NULL, "", NULL);
        journal_commit_notes(&journal);
    }
    journal_roll_back(&journal);
    journal_unlock(&journal);
}
