#include "store/undo/run_set.h"

#include "base/io.h"
#include "base/os/linux/copy.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/journal_merge.h"
#include "store/undo/past_run.h"
#include "store/undo/path_choice.h"

void run_set_free(struct run_set **pointer)
{
    struct run_set *set = take_pointer(pointer);

    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++) {
        journal_info_free(&set->members[i].info);
        undo_marks_free(&set->members[i].marks);
        free(set->members[i].chosen.items);
    }
    free(set->members);
    strv_free(&set->projects);
    strv_free(&set->live);
    strv_free(&set->gaps);
    free(set);
}

/* What it had done when it was undone by itself, while its background jobs went on. */
static int leave_out_start(struct journal_spans *undone, off_t length)
{
    if (array_grow(&undone->items, undone->count, sizeof(*undone->items)) < 0)
        return -ENOMEM;
    memmove(undone->items + 1, undone->items, undone->count++ * sizeof(*undone->items));
    undone->items[0] = (struct journal_span){ .to = length };
    return 0;
}

int run_set_add(struct run_set *set, struct past_run *past)
{
    struct set_member *member;

    for (size_t i = 0; i < past->projects.count; i++) {
        const char *project = past->projects.items[i];

        if (!strv_contains(&set->projects, project) && strv_add(&set->projects, project) < 0)
            return -ENOMEM;
    }
    if (past->undone_up_to && leave_out_start(&past->marks.undone, past->undone_up_to) < 0)
        return -ENOMEM;
    if (array_grow(&set->members, set->count, sizeof(*member)) < 0)
        return -ENOMEM;
    member = &set->members[set->count++];
    *member = (struct set_member){ .info = past->info, .marks = past->marks, .is_live = past->is_live };
    copy_text(member->id, sizeof(member->id), past->id);
    set->was_pruned |= store_run_has(past->folder, PRUNED_MARK);
    past->info = (struct journal_info){ 0 };
    past->marks = (struct undo_marks){ 0 };
    return 0;
}

static bool is_later(struct timespec one, struct timespec other)
{
    return one.tv_sec > other.tv_sec || (one.tv_sec == other.tv_sec && one.tv_nsec > other.tv_nsec);
}

static void sum_up_members(struct past_run *past)
{
    past->is_live = false;
    past->tree.sealed = true;
    for (size_t i = 0; i < past->set->count; i++) {
        const struct set_member *member = &past->set->members[i];

        past->is_live |= member->is_live;
        past->tree.sealed &= member->info.ended;
        past->info.is_cut |= member->info.is_cut;
        past->info.broke_off |= member->info.broke_off;
        if (is_later(member->info.modified, past->info.modified))
            past->info.modified = member->info.modified;
    }
}

static int to_name(const void *id, const void *member)
{
    return strcmp(id, ((const struct set_member *)member)->id);
}

/* An undo gives a deleted file back, and the redo that deletes it again keeps it under the same name. */
static void find_heir(struct past_run *past, struct node *node)
{
    const char *own = node->original->run;
    const struct set_member *member = bsearch(own, past->set->members, past->set->count, sizeof(*member), to_name);
    const struct strv *heirs = &member->marks.heirs;

    for (size_t i = heirs->count; i-- > 0;) {
        struct file_state kept;

        node->original->run = heirs->items[i];
        if (!is_run_name(heirs->items[i]) || file_state_at(past->kept, node_kept_name(node).text, &kept, NULL) < 0)
            continue;
        /* The undo has given it its old time. */
        if (contents_fingerprint(&kept) == contents_fingerprint(&node->original->state))
            node->original->kept_fingerprint = contents_fingerprint(&kept);
        if (contents_fingerprint(&kept) == node->original->kept_fingerprint)
            return;
    }
    node->original->run = own;
}

/* A file that the set deleted and then put back, as an undo among its runs does, is no change. */
static void spare_if_put_back(struct past_run *past, struct node *node, struct buf *path)
{
    struct node *occupant = change_tree_find(&past->tree, node->was_in, node->first_name);
    auto_close int old = -1, new = -1;
    struct file_state state;
    int r;

    if (!occupant || !node_is_made(occupant) || !node_was_left_as(occupant, &node->original->state))
        return;
    if (!node_path_now(occupant, path) || !node->was_in->is_in)
        return;
    old = openat(past->kept, node_kept_name(node).text, O_RDONLY | O_CLOEXEC);
    r = path_opener_state(&past->opener, path->data, &state, NULL);
    /* `--turn last` passes over such a turn. Once the one that made the file is undone, this must not bring it back. */
    if (r == -ENOENT)
        node->stays = occupant->stays = true;
    if (r < 0 || !node_was_left_as(occupant, &state))
        return;
    new = path_opener_file(&past->opener, path->data);
    if (same_file(&state, &node->original->state) || (old >= 0 && new >= 0 && equal_contents(old, new)))
        node->stays = occupant->stays = true;
}

static int settle_kept_files(struct past_run *past)
{
    auto_buf path = { 0 };

    for (size_t i = 0; i < past->tree.count; i++) {
        struct node *node = past->tree.nodes[i];

        if (!node_needs_contents(node) || node_has_only_grown(node))
            continue;
        if (!store_run_has(past->kept, node_kept_name(node).text))
            find_heir(past, node);
        buf_cut(&path, 0);
        if (node_is_gone(node))
            spare_if_put_back(past, node, &path);
    }
    return buf_status(&path);
}

/* Between two runs, the user's own tools renew these all the time. */
static bool is_in_bookkeeping(const struct foreign_change *foreign_change, const void *context)
{
    (void)context;
    return node_is_bookkeeping(foreign_change->node);
}

static int read_tree(struct past_run *past)
{
    CLEANUP(path_choice_free) struct path_choice choice = { .paths = past->set->paths };
    int r = journals_merge(past->set, past->kept, choice.paths ? &choice : NULL, &past->tree);

    if (r < 0)
        return r;
    sum_up_members(past);
    r = past_run_settle_tree(past);
    if (r < 0)
        return r;
    change_tree_drop_foreign_changes(&past->tree, is_in_bookkeeping, NULL);
    if (choice.paths)
        r = path_choice_apply(&choice, past->set, &past->tree);
    if (r < 0)
        return r;
    return settle_kept_files(past);
}

static int by_name(const void *a, const void *b)
{
    return to_name(((const struct set_member *)a)->id, b);
}

int run_set_read(struct run_set **set, const struct world *world, struct past_run *past, struct error *error)
{
    int r;

    change_tree_free(&past->tree);
    journal_info_free(&past->info);
    strv_free(&past->projects);
    close_fd(&past->kept);
    *past->undone_by = '\0';
    past->undone_up_to = 0;
    past->set = take_pointer(set);
    if (past->set->count)
        qsort(past->set->members, past->set->count, sizeof(struct set_member), by_name);
    r = past->kept = store_open(world);
    if (r >= 0 && past->set->projects.count)
        r = strv_add_all(&past->projects, past->set->projects.items);
    if (r >= 0)
        r = read_tree(past);
    if (r == -EBADMSG)
        return fail(error, r, "the undo journals of those runs are damaged, or do not fit together");
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the undo journals of those runs");
    return 0;
}

bool run_set_undoes(const struct run_set *set, const struct set_member *member)
{
    return !set->paths || member->chosen.count;
}

size_t run_set_count_undone(const struct run_set *set)
{
    size_t count = 0;

    for (size_t i = 0; i < set->count; i++)
        count += run_set_undoes(set, &set->members[i]);
    return count;
}

static int mark(const struct world *world, const char *id, const char *by, const struct journal_spans *spans)
{
    auto_close int folder = store_open_run(world, id);

    if (folder < 0)
        return folder;
    return undo_marks_add(folder, by, spans);
}

static int mark_member(const struct run_set *set, const struct set_member *member, const struct world *world,
                       const char *by)
{
    struct journal_span so_far = { .to = member->info.length };

    if (!run_set_undoes(set, member))
        return 0;
    if (set->paths)
        return mark(world, member->id, by, &member->chosen);
    if (member->is_live)
        return mark(world, member->id, by, &(struct journal_spans){ &so_far, 1 });
    return mark(world, member->id, by, NULL);
}

int run_set_mark_undone(const struct run_set *set, const struct world *world, const char *by)
{
    int failure = 0;

    for (size_t i = set->count; i-- > 0;) {
        int r = mark_member(set, &set->members[i], world, by);

        if (r < 0)
            failure = r;
    }
    return failure;
}
