#include "app/actions/linux/undo_wording.h"

#include "base/output.h"
#include "base/text.h"
#include "store/undo/listing.h"
#include "supervisor/wording/refusals.h"

/* Of the removed files, and of the others. */
#define MAX_LISTED 20

struct file_list {
    struct undo *undo;
    bool is_preview, is_quiet;
    size_t removed, restored, unlisted, unkept;
};

struct undo_wording {
    const char *verb, *did, *done, *opposite, *changed_since;
};

/* To undo an undo is to redo. */
static const struct undo_wording *wording_of(const struct undo *undo)
{
    static const struct undo_wording undoing = { "undo", "undid", "undone", "redo", "changed since the run" };
    static const struct undo_wording redoing = { "redo", "redid", "redone", "undo", "changed since the undo" };
    static const struct undo_wording of_range = { "undo", "undid", "undone", "redo", "changed since those runs" };

    if (undo_is_of_range(undo))
        return &of_range;
    return undo->origin.is_undo ? &redoing : &undoing;
}

static const char *shown(const struct undo *undo, const char *path)
{
    return shown_path(undo->setup, path);
}

static void print_path_messages(const struct undo *undo, const char *what, const struct path_messages *messages)
{
    for (size_t i = 0; i < messages->kept; i++) {
        const struct path_message *message = &messages->items[i];

        if (message->detail)
            log_notice("%s: %s: %s", what, shown(undo, message->path), message->detail);
        else
            log_notice("%s: %s", what, shown(undo, message->path));
    }
    if (messages->count > messages->kept)
        log_notice("%s: %zu more", what, messages->count - messages->kept);
}

/* With `only_kept`, those of which the store has the only copy. */
static void print_foreign_changes(const struct undo *undo, bool only_kept)
{
    const struct past_run *past = &undo->past;
    CLEANUP(path_messages_free) struct path_messages messages = { 0 };

    for (size_t i = 0; i < past->tree.foreign_change_count; i++) {
        const struct foreign_change *foreign_change = &past->tree.foreign_changes[i];

        if (*foreign_change->kept.text && store_run_has(past->kept, foreign_change->kept.text))
            path_messages_add(&messages, foreign_change->path,
                              format_text("that version is in %s/%s", undo->kept_path, foreign_change->kept.text));
        else if (!only_kept)
            path_messages_add(&messages, foreign_change->path, NULL);
    }
    if (undo_is_of_range(undo))
        print_path_messages(undo, "changed by something else in between", &messages);
    else
        print_path_messages(undo, "changed by something other than the run", &messages);
}

static const char *describe_obstacle(const struct undo *undo)
{
    static const char *const clauses[] = {
        [UNDO_RUN_IS_LIVE] = "it still has processes; end them, or undo what it has done so far with --force",
        [UNDO_RANGE_HAS_GAPS] = "stile lacks some of its changes; --force undoes those that it has",
        [UNDO_JOURNAL_IS_CUT] = "its journal has been cut short; --force undoes the changes up to there",
        [UNDO_JOURNAL_BROKE_OFF] = "its journal broke off, as on a full disk; --force undoes the changes up to there",
        [UNDO_LACKS_MEMORY] = "there is no memory to look for later changes",
        [UNDO_HAS_CONFLICTS] = "nothing was changed; --force goes on, and keeps what it overwrites",
        [UNDO_LACKS_CONTENTS] = "nothing was changed; --force undoes all else",
    };

    if (undo->obstacle == UNDO_HAS_CONFLICTS && undo->conflicts.in_use.count)
        return "nothing was changed; end what has those files open, and try again";
    return clauses[undo->obstacle];
}

static void print_sentences(const struct strv *sentences, const char *ending)
{
    for (size_t i = 0; i < SMALLER(sentences->count, MAX_LISTED); i++)
        log_notice("%s%s", sentences->items[i], ending);
    if (sentences->count > MAX_LISTED)
        log_notice("and so for %zu more", sentences->count - MAX_LISTED);
}

static void print_live_runs(const struct undo *undo)
{
    const struct strv *live = &undo->past.set->live;

    for (size_t i = 0; i < SMALLER(live->count, MAX_LISTED); i++) {
        auto_buf name = { 0 };

        step_name_run(&undo->setup->world, live->items[i], &name);
        log_notice("%s still has processes; to end them: stile stop %s", buf_text(&name), live->items[i]);
    }
}

void print_undo_obstacle(const struct undo *undo, struct buf *conclusion)
{
    auto_free char *unkept = format_text("cannot be restored, as %s", past_run_why_not_kept(&undo->past));

    if (undo->obstacle == UNDO_HAS_CONFLICTS) {
        print_path_messages(undo, wording_of(undo)->changed_since, &undo->conflicts.changed);
        print_foreign_changes(undo, false);
        print_path_messages(undo, "open for writing", &undo->conflicts.in_use);
    }
    if (undo_is_of_range(undo)) {
        print_live_runs(undo);
        print_sentences(&undo->past.set->gaps, "");
        print_path_messages(undo, text_or(unkept, "cannot be restored"), &undo->unkept);
    }
    buf_printf(conclusion, "%s (%s) was not %s: %s", buf_text(&undo->origin.title), buf_text(&undo->origin.command),
               wording_of(undo)->done, describe_obstacle(undo));
}

static void list_file(const struct difference *difference, void *context)
{
    static const char *const verbs[][DIFFERENCE_KINDS] = {
        { [ADDED] = "removed", [DELETED] = "restored", [MODIFIED] = "restored", [MOVED] = "moved" },
        { [ADDED] = "remove", [DELETED] = "restore", [MODIFIED] = "restore", [MOVED] = "move" },
    };
    struct file_list *list = context;
    struct undo *undo = list->undo;
    const struct node *old = difference->old;
    const char *verb = verbs[list->is_preview][difference->kind];
    const char *path = shown(undo, text_or(difference->before, difference->now));
    size_t *count = difference->kind == ADDED ? &list->removed : &list->restored;

    if (old->failed)
        return;
    if (list->is_preview && node_needs_contents(old) && !can_restore_contents(&undo->past, old)) {
        log_notice("would not be restored, as %s: %s", past_run_why_not_kept(&undo->past), path);
        list->unkept++;
    } else if (list->is_quiet || (++*count > MAX_LISTED && !list->is_preview)) {
        list->unlisted++;
    } else if (difference->kind == MOVED) {
        print_line("  %-8s %s -> %s", verb, shown(undo, difference->now), path);
    } else {
        print_line("  %-8s %s%s", verb, path, S_ISDIR(node_old_mode(old) | difference->new->after_mode) ? "/" : "");
    }
}

static void print_gaps(const struct undo *undo)
{
    const struct past_run *past = &undo->past;
    const char *why = past_run_why_unrecorded(past);

    if (undo_is_of_range(undo))
        print_sentences(&past->set->gaps, "; some of what it changed may still stand");
    else if (past->info.is_cut || past->info.broke_off)
        log_notice("the journal of run %s is not whole, so some of its changes still stand; what it kept is in %s",
                   past->id, undo->kept_path);
    else if (why)
        log_notice("run %s %s; what it changed that way still stands", past->id, why);
}

/* Says so if only some of its paths are meant. */
static const char *extent(const struct undo *undo)
{
    return undo->request.paths ? "those paths of " : "";
}

bool print_undo_preview(struct undo *undo, bool quiet)
{
    struct file_list list = { .undo = undo, .is_preview = true, .is_quiet = quiet };
    struct change_tree *tree = &undo->past.tree;

    if (!quiet)
        print_line("would %s %s%s: %s", wording_of(undo)->verb, extent(undo), buf_text(&undo->origin.title),
                   buf_text(&undo->origin.command));
    change_tree_list_differences(tree, list_file, &list);
    for (size_t i = 0; i < tree->missed.count; i++)
        log_notice("would not be restored, as it could not be kept: %s", shown(undo, tree->missed.items[i]));
    print_gaps(undo);
    return !undo_has_gaps(undo) && !list.unkept && !tree->missed.count;
}

void print_undo_shortfalls(const struct undo *undo)
{
    const struct restoration *result = &undo->restoration;
    auto_free char *unkept = format_text("not restored, as %s", past_run_why_not_kept(&undo->past));

    if (undo->mark_failure < 0)
        log_notice("cannot note that %s is undone: %s", buf_text(&undo->origin.title), strerror(-undo->mark_failure));
    print_path_messages(undo, "put back with what was written to it since", &result->written);
    print_path_messages(undo, text_or(unkept, "not restored"), &result->unkept);
    print_path_messages(undo, "could not restore", &result->failures);
    print_foreign_changes(undo, true);
    print_gaps(undo);
}

void print_undo_outcome(struct undo *undo)
{
    const struct undo_wording *wording = wording_of(undo);
    const struct step_origin *origin = &undo->origin;
    struct file_list list = { .undo = undo };
    char earlier[RUN_ID_SIZE];

    if (!undo->is_whole && !undo->restoration.restored && !undo->restoration.removed) {
        print_line("nothing of %s could be %s: %s", buf_text(&origin->title), wording->done,
                   buf_text(&origin->command));
        if (!origin->is_undo && !undo_is_of_range(undo) && step_find_earlier(&undo->request, undo->past.id, earlier))
            print_line("to go further back: stile undo %s", earlier);
        return;
    }
    print_line("%s %s%s: %s", wording->did, undo->is_whole ? extent(undo) : "part of ", buf_text(&origin->title),
               buf_text(&origin->command));
    change_tree_list_differences(&undo->past.tree, list_file, &list);
    if (list.unlisted)
        print_line("  and %zu more", list.unlisted);
    if (undo->journal.failure)
        print_line("%zu restored, %zu removed", list.restored, list.removed);
    else
        print_line("%zu restored, %zu removed, by run %s; `stile %s` reverses this", list.restored, list.removed,
                   undo->record.id, wording->opposite);
}
