#include "store/undo/past_run.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/os/linux/copy.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/conflicts.h"
#include "store/undo/databases.h"
#include "store/undo/recreated.h"
#include "store/undo/repository.h"
#include "store/undo/review.h"

void past_run_free(struct past_run *past)
{
    close_fd(&past->folder);
    close_fd(&past->journal);
    close_fd(&past->kept);
    json_decref(past->start);
    journal_info_free(&past->info);
    change_tree_free(&past->tree);
    path_opener_free(&past->opener);
    strv_free(&past->projects);
    undo_marks_free(&past->marks);
    run_set_free(&past->set);
    *past = NO_PAST_RUN;
}

int past_run_mark_undone(const struct past_run *past, const char *by)
{
    char target[RUN_ID_SIZE + 24];

    snprintf(target, sizeof(target), past->is_live ? "%s:%lld" : "%s", by, (long long)past->info.length);
    unlinkat(past->folder, UNDONE_LINK, 0);
    return or_errno(symlinkat(target, past->folder, UNDONE_LINK));
}

int past_run_open_ignoring(struct past_run *past, const struct world *world, const char *id, const struct strv *ignored)
{
    char name[RUN_ID_SIZE];
    int r;

    copy_text(name, sizeof(name), id);
    past_run_free(past);
    copy_text(past->id, sizeof(past->id), name);
    past->folder = store_open_run(world, name);
    if (past->folder < 0)
        return take_fd(&past->folder);
    past->start = store_read_start(past->folder);
    r = undo_marks_read(world, past->folder, ignored, &past->marks);
    if (r < 0)
        return r;
    if (*past->marks.undone_by)
        copy_text(past->undone_by, sizeof(past->undone_by), past->marks.undone_by);
    else if (!past->marks.has_void_link)
        read_undone_link(past->folder, past->undone_by, &past->undone_up_to);
    return 0;
}

int past_run_open(struct past_run *past, const struct world *world, const char *id)
{
    return past_run_open_ignoring(past, world, id, NULL);
}

static const char *new_place_of(const struct journal_project *project, const struct setup *setup, bool adopt)
{
    const struct strv *ours = &setup->policy.projects;

    for (size_t i = 0; i < ours->count; i++)
        if (folder_belonging(project->path, project->identity, ours->items[i]) == BELONGS_HERE)
            return ours->items[i];
    if (setup->world.kind(project->path) >= FILE_FOLDER)
        return project->path;
    if (!adopt || ours->count != 1)
        return NULL;
    return ours->items[0];
}

static int find_projects_again(struct past_run *past, const struct setup *setup, bool adopt)
{
    for (size_t i = 0; i < past->info.project_count; i++) {
        struct journal_project *project = &past->info.projects[i];
        const char *now = new_place_of(project, setup, adopt && past->info.project_count == 1);

        if (!now)
            past->lost_project = project->path;
        else if (!text_equal(now, project->path) && !(project->now = strdup(now)))
            return -ENOMEM;
        if (strv_add(&past->projects, text_or(now, project->path)) < 0)
            return -ENOMEM;
    }
    return 0;
}

static bool is_false_suspicion(const struct foreign_change *foreign_change, const void *context)
{
    const struct past_run *past = context;
    struct file_state kept;

    return foreign_change->is_suspected && (file_state_at(past->kept, foreign_change->kept.text, &kept, NULL) < 0 ||
                                            contents_fingerprint(&kept) == foreign_change->fingerprint);
}

int past_run_settle_tree(struct past_run *past)
{
    struct review review = { .tree = &past->tree, .kept = past->kept };
    int r = change_tree_finish(&past->tree);

    if (!past->is_live)
        review.last_sign_of_life = &past->info.modified;
    if (r < 0)
        return r;
    if (!*past->undone_by)
        r = review_change_tree(&review);
    if (r < 0)
        return r;
    change_tree_drop_foreign_changes(&past->tree, is_false_suspicion, past);
    spare_repositories(past);
    spare_database_scratch(past);
    return 0;
}

static int read_story(struct past_run *past)
{
    const struct journal_info *info = &past->info;
    int r = journal_read_span(past->journal, info->start, info->length, info, &past->tree);

    if (r < 0)
        return r;
    return past_run_settle_tree(past);
}

bool past_run_went_on_after_undo(const struct past_run *past)
{
    return past->undone_up_to && past->info.length > past->undone_up_to + END_RECORD_SIZE;
}

/* What its background jobs changed after it was undone still stands. */
static int read_what_stands(struct past_run *past)
{
    char undone_by[RUN_ID_SIZE];
    int r;

    if (!past_run_went_on_after_undo(past))
        return read_story(past);
    copy_text(undone_by, sizeof(undone_by), past->undone_by);
    *past->undone_by = '\0';
    r = read_story(past);
    conflicts_pass_over_restored(past);
    if (!past_run_has_changes(past))
        copy_text(past->undone_by, sizeof(past->undone_by), undone_by);
    return r;
}

static int read_info(struct past_run *past, struct error *error)
{
    struct journal_info *info = &past->info;
    struct error cause;
    struct stat folder;
    int r;

    if (past->journal < 0 && past->journal != -ENOENT)
        return fail_with_cause(error, past->journal, "cannot read the undo journal of run %s", past->id);
    if (past->journal < 0) {
        info->is_cut = past->kept >= 0;
        return 0;
    }
    r = journal_read_info(past->journal, info, &cause);
    if (r < 0)
        return fail(error, r, "run %s: %.500s", past->id, cause.text);
    if (*info->undone_by && !*past->undone_by)
        copy_text(past->undone_by, sizeof(past->undone_by), info->undone_by);
    /* `chmod -R a-w` gives every journal that mode. */
    if (fstat(past->folder, &folder) == 0 && !(folder.st_mode & S_IWUSR))
        info->broke_off = false;
    /* Version 1 does not note its length, but is ended before its log is sealed. */
    if (info->version == 1 && !info->ended && store_run_has(past->folder, SEAL_FILE))
        info->is_cut = true;
    info->is_cut &= !past->is_live && !info->broke_off;
    return 0;
}

int past_run_read_outline(struct past_run *past, const struct setup *setup, bool adopt, struct error *error)
{
    int r;

    past->is_live = store_run_is_live(past->folder);
    past->kept = openat(past->folder, KEPT_FOLDER, O_PATH | O_DIRECTORY | O_CLOEXEC);
    past->journal = or_errno(openat(past->folder, JOURNAL_FILE, O_RDONLY | O_CLOEXEC));
    r = read_info(past, error);
    if (r < 0 || past->journal < 0)
        return r;
    r = find_projects_again(past, setup, adopt);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the undo journal of run %s", past->id);
    journal_drop_unmade_change(past->journal, &past->info);
    return 0;
}

int past_run_read(struct past_run *past, const struct setup *setup, bool adopt, struct error *error)
{
    int r = past_run_read_outline(past, setup, adopt, error);

    if (r < 0 || past->journal < 0)
        return r;
    r = read_what_stands(past);
    if (r == -EBADMSG)
        return fail(error, r, "run %s: its undo journal is damaged", past->id);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the undo journal of run %s", past->id);
    return 0;
}

const char *past_run_why_unrecorded(const struct past_run *past)
{
    if (past->folder < 0)
        return NULL;
    if (store_run_went_outside(past->folder))
        return "ran outside the sandbox";
    if (store_run_has(past->folder, UNRECORDED_MARK))
        return "changed files, and that was not recorded";
    if (!past->start && !store_run_has(past->folder, JOURNAL_FILE) && !store_run_is_live(past->folder))
        return "has a damaged log";
    return NULL;
}

static bool has_changed_node(const struct change_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        if (node_is_changed(tree->nodes[i]))
            return true;
    return false;
}

/* A git command that stile has taken back leaves copies of what it had replaced. */
static bool has_visible_change(const struct past_run *past)
{
    size_t made = 0, back = 0;

    for (size_t i = 0; i < past->tree.count; i++) {
        struct node *node = past->tree.nodes[i];

        if (!node_is_changed(node) || node_is_bookkeeping(node))
            continue;
        if (node_is_made(node))
            made++;
        else if (node_is_back_as_it_was(&past->tree, past->kept, node))
            back++;
        else
            return true;
    }
    return made != back;
}

/* Changes that no node shows. */
static bool has_other_changes(const struct past_run *past)
{
    const struct change_tree *tree = &past->tree;

    for (size_t i = 0; i < tree->foreign_change_count; i++)
        if (*tree->foreign_changes[i].kept.text)
            return true;
    return past->info.broke_off || past->info.is_cut || tree->missed.count;
}

bool past_run_has_changes(const struct past_run *past)
{
    return has_changed_node(&past->tree) || has_other_changes(past);
}

bool past_run_is_a_step(const struct past_run *past)
{
    return has_visible_change(past) || has_other_changes(past);
}

bool is_newer_than_run(const struct past_run *past, const struct file_state *state)
{
    const struct timespec *end = &past->info.modified;

    return state->seconds > end->tv_sec || (state->seconds == end->tv_sec && state->nanoseconds > end->tv_nsec);
}

bool starts_as_before(const struct node *node, int fd)
{
    return fd >= 0 && sample_contents(fd, node->original->state.size) == strtoul(node->original->target, NULL, 16);
}

bool can_restore_contents(struct past_run *past, const struct node *node)
{
    auto_buf path = { 0 };
    auto_close int fd = -1;

    if (!node_has_only_grown(node))
        return has_kept_contents(past, node);
    if (node_path_now(node, &path))
        fd = path_opener_file(&past->opener, path.data);
    return starts_as_before(node, fd);
}

bool has_kept_contents(const struct past_run *past, const struct node *node)
{
    if (node_has_only_grown(node) || (node->is_in && kept_contents_were_written(past, node)))
        return false;
    return store_run_has(past->kept, node_kept_name(node).text);
}

bool kept_contents_were_written(const struct past_run *past, const struct node *node)
{
    struct file_state kept;

    /* A copy that was made in time cannot have changed, though its disk may have rounded its time. */
    return file_state_at(past->kept, node_kept_name(node).text, &kept, NULL) == 0 &&
           (node->unkept || kept.inode == node->original->state.inode) &&
           contents_fingerprint(&kept) != node->original->kept_fingerprint;
}

const char *past_run_why_not_kept(const struct past_run *past)
{
    bool was_pruned = past->set ? past->set->was_pruned : store_run_has(past->folder, PRUNED_MARK);

    return was_pruned ? "its old contents were pruned" : "it could not be kept";
}

const char *path_in_project(const struct past_run *past, const char *path)
{
    const char *rest = NULL;

    if (past->projects.count == 1)
        rest = path_below(path, past->projects.items[0]);
    if (!rest)
        return path;
    return *rest ? rest : ".";
}
