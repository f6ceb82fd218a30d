#include "app/cli/linux/undo_wording.h"

#include "supervisor/setup/describe.h"
#include "store/undo/listing.h"
#include "base/output.h"

/* Of the removed files, and of the others. */
#define MAX_LISTED 20

struct file_list {
    const struct undoing *undoing;
    bool is_preview;
    size_t removed, restored, unlisted, unkept;
};

void undoing_free(struct undoing *undoing)
{
    step_origin_free(&undoing->origin);
    free(undoing->kept_path);
}

static const char *shown(const struct undoing *undoing, const char *path)
{
    return shown_path(undoing->setup, path);
}

static void say_remarks(const struct undoing *undoing, const char *what, const struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->kept; i++) {
        const struct remark *remark = &remarks->items[i];

        if (remark->detail)
            log_notice("%s: %s: %s", what, shown(undoing, remark->path), remark->detail);
        else
            log_notice("%s: %s", what, shown(undoing, remark->path));
    }
    if (remarks->count > remarks->kept)
        log_notice("%s: %zu more", what, remarks->count - remarks->kept);
}

/* With `only_kept`, those of which the store has the only copy. */
static void say_intrusions(const struct undoing *undoing, bool only_kept)
{
    const struct past_run *past = undoing->past;
    CLEANUP(remarks_free) struct remarks remarks = { 0 };

    for (size_t i = 0; i < past->story.intrusion_count; i++) {
        const struct intrusion *intrusion = &past->story.intrusions[i];

        if (*intrusion->kept.text && store_run_has(past->kept, intrusion->kept.text))
            remarks_add(&remarks, intrusion->path,
                        format_text("that version is in %s/%s", undoing->kept_path, intrusion->kept.text));
        else if (!only_kept)
            remarks_add(&remarks, intrusion->path, NULL);
    }
    say_remarks(undoing, "changed by something other than the run", &remarks);
}

void say_what_stands_in_the_way(const struct undoing *undoing, const char *obstacle)
{
    log_notice("run %s (%s) was not %s: %s", undoing->origin.id, buf_text(&undoing->origin.command),
        undoing->origin.is_undo ? "redone" : "undone", obstacle);
}

void say_conflicts(const struct undoing *undoing, const struct conflicts *conflicts)
{
    say_remarks(undoing, undoing->origin.is_undo ? "changed since the undo" : "changed since the run",
                &conflicts->changed);
    say_intrusions(undoing, false);
    say_remarks(undoing, "open for writing", &conflicts->in_use);
    say_what_stands_in_the_way(undoing, conflicts->in_use.count
                                            ? "nothing was changed; end what has those files open, and try again"
                                            : "nothing was changed; --force goes on, and keeps what it overwrites");
}

static void list_file(const struct difference *difference, void *context)
{
    static const char *const verbs[][DIFFERENCE_KINDS] = {
        { [ADDED] = "removed", [DELETED] = "restored", [MODIFIED] = "restored", [MOVED] = "moved" },
        { [ADDED] = "remove", [DELETED] = "restore", [MODIFIED] = "restore", [MOVED] = "move" },
    };
    struct file_list *list = context;
    const struct undoing *undoing = list->undoing;
    const struct node *old = difference->old;
    const char *verb = verbs[list->is_preview][difference->kind];
    const char *path = shown(undoing, difference->before ? difference->before : difference->now);
    size_t *count = difference->kind == ADDED ? &list->removed : &list->restored;

    if (old->failed)
        return;
    if (list->is_preview && node_needs_contents(old) && !can_restore_contents(undoing->past, old)) {
        log_notice("would not be restored, as %s: %s", why_not_kept(undoing->past), path);
        list->unkept++;
    } else if (++*count > MAX_LISTED && !list->is_preview) {
        list->unlisted++;
    } else if (difference->kind == MOVED) {
        print_line("  %-8s %s -> %s", verb, shown(undoing, difference->now), path);
    } else {
        print_line("  %-8s %s%s", verb, path, S_ISDIR(node_old_mode(old) | difference->new->after_mode) ? "/" : "");
    }
}

/* Returns whether the journal has all that the run changed. */
static bool say_gaps(const struct undoing *undoing)
{
    const struct past_run *past = undoing->past;
    const char *why = why_unrecorded(past);

    if (past->outline.is_cut || past->outline.broke_off)
        log_notice("the journal of run %s is not whole, so some of its changes still stand; what it kept is in %s", past->id,
            undoing->kept_path);
    else if (why)
        log_notice("run %s %s; what it changed that way still stands", past->id, why);
    return !why && !past->outline.is_cut && !past->outline.broke_off;
}

bool say_preview(const struct undoing *undoing)
{
    struct file_list list = { .undoing = undoing, .is_preview = true };
    const struct story *story = &undoing->past->story;

    print_line("would %s run %s: %s", undoing->origin.is_undo ? "redo" : "undo", undoing->origin.id,
               buf_text(&undoing->origin.command));
    list_differences(&undoing->past->story, list_file, &list);
    for (size_t i = 0; i < story->missed.count; i++)
        log_notice("would not be restored, as it could not be kept: %s", shown(undoing, story->missed.items[i]));
    return say_gaps(undoing) && !list.unkept && !story->missed.count;
}

bool say_outcome(const struct undoing *undoing, const struct restoration *result, const char *run)
{
    const struct step_origin *origin = &undoing->origin;
    auto_free char *unkept = format_text("not restored, as %s", why_not_kept(undoing->past));
    struct file_list list = { .undoing = undoing };
    char earlier[RUN_ID_SIZE];
    bool is_whole;

    say_remarks(undoing, "put back with what was written to it since", &result->written);
    say_remarks(undoing, unkept ? unkept : "not restored", &result->unkept);
    say_remarks(undoing, "could not restore", &result->failures);
    say_intrusions(undoing, true);
    is_whole = say_gaps(undoing) && !result->unkept.count && !result->failures.count && !result->is_inexact;
    if (!is_whole && !result->restored && !result->removed) {
        print_line("nothing of run %s could be %s: %s", origin->id, origin->is_undo ? "redone" : "undone",
                   buf_text(&origin->command));
        if (!origin->is_undo && find_earlier_step(undoing->setup, undoing->past->id, earlier))
            print_line("to go further back: stile undo %s", earlier);
        return false;
    }
    print_line("%s %srun %s: %s", origin->is_undo ? "redid" : "undid", is_whole ? "" : "part of ", origin->id,
               buf_text(&origin->command));
    list_differences(&undoing->past->story, list_file, &list);
    if (list.unlisted)
        print_line("  and %zu more", list.unlisted);
    if (run)
        print_line("%zu restored, %zu removed, by run %s; `stile %s` reverses this", list.restored, list.removed, run,
                   origin->is_undo ? "undo" : "redo");
    else
        print_line("%zu restored, %zu removed", list.restored, list.removed);
    return is_whole;
}
