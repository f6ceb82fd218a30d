#include "app/actions/linux/file_change.h"

#include "base/output.h"
#include "base/text.h"
#include "store/undo/path_messages.h"

void file_change_free(struct file_change *change)
{
    strv_free(&change->notes);
    comparison_free(&change->comparison);
}

bool file_change_inspect(struct file_change *change, struct past_run *past, struct later_runs *later,
                         const struct difference *difference)
{
    change->past = past;
    change->difference = difference;
    change->old_name = path_in_project(past, text_or(difference->before, difference->now));
    change->new_name = path_in_project(past, text_or(difference->now, difference->before));
    difference_inspect(past, difference, &change->details);
    difference_look_back(later, past, difference, &change->details);
    return !past_run_is_range(past) || !difference_is_void(past, difference, &change->details);
}

/* Takes over `note`. */
static void add_note(struct file_change *change, char *note)
{
    if (note && change->comparison.prints)
        print_line("  %s", note);
    strv_adopt(&change->notes, note);
}

void file_change_compare(struct file_change *change)
{
    struct past_run *past = change->past;
    auto_difference_contents contents;
    unsigned long long old_size;
    int r;

    difference_open_contents(past, change->difference, &change->details, &contents);
    old_size = contents.old_size;
    if (contents.state == CONTENTS_ONLY_GROWN)
        add_note(change, format_text("its first %llu bytes are the old contents", old_size));
    if (contents.state == CONTENTS_NOT_KEPT)
        add_note(change, format_text("cannot compare it, as %s", past_run_why_not_kept(past)));
    if (contents.state != CONTENTS_COMPARABLE)
        return;
    if (contents.old_has_grown)
        add_note(change, format_text("only the first %llu bytes of the old side were there before the run", old_size));
    if (contents.old_was_written)
        add_note(change, strdup("it has been written to since it was deleted"));
    r = contents.failure;
    if (r == 0)
        r = compare_files(&change->comparison, contents.old, change->old_name, contents.new, change->new_name);
    if (r < 0)
        add_note(change, format_text("cannot compare it: %s", strerror(-r)));
}

const char *difference_name(enum difference_kind kind)
{
    static const char *const names[] = { "added", "deleted", "modified", "moved" };

    return names[kind];
}

bool file_change_is_of_folder(const struct file_change *change)
{
    if (change->difference->now)
        return S_ISDIR(change->details.new_mode);
    return S_ISDIR(change->details.old_mode);
}

json_t *mode_to_json(mode_t mode)
{
    return mode ? json_sprintf("%06o", mode) : NULL;
}

json_t *file_change_to_json(const struct file_change *change)
{
    const struct difference *difference = change->difference;
    const struct difference_details *details = &change->details;
    json_t *object = json_pack("{ss so so* so* so* so* so* sb so*}", "change", difference_name(difference->kind),
                               "path", json_bytes(text_or(difference->now, difference->before)), "from",
                               json_bytes(difference->kind == MOVED ? difference->before : NULL), "oldMode",
                               mode_to_json(details->old_mode), "mode", mode_to_json(details->new_mode), "oldTarget",
                               json_bytes(details->old_target), "target",
                               json_bytes(*details->new_target ? details->new_target : NULL), "changedAgain",
                               details->has_changed_again, "diff", json_bytes(change->comparison.text.data));

    if (change->notes.count)
        json_object_set_new(object, "notes", json_strv(&change->notes));
    return object;
}

static void warn_of_range(const struct past_run *past)
{
    const struct run_set *set = past->set;

    for (size_t i = 0; i < SMALLER(set->gaps.count, MAX_PATH_MESSAGES); i++)
        log_notice("changes may be missing here: %s", set->gaps.items[i]);
    for (size_t i = 0; i < SMALLER(past->tree.foreign_change_count, MAX_PATH_MESSAGES); i++)
        log_notice("also changed by something else in between: %s",
                   path_in_project(past, past->tree.foreign_changes[i].path));
}

static void warn_of_run(const struct past_run *past)
{
    const char *why = past_run_why_unrecorded(past);

    if (*past->undone_by)
        log_notice("it was undone by run %s, which now has the contents", past->undone_by);
    if (past->info.broke_off)
        log_notice("its journal broke off, as on a full disk, so later changes are missing here");
    else if (past->info.is_cut)
        log_notice("its journal has been cut short, so later changes are missing here");
    else if (why)
        log_notice("it %s, and what it changed that way is missing here", why);
}

void warn_of_missing_changes(const struct past_run *past)
{
    if (past_run_is_range(past))
        warn_of_range(past);
    else
        warn_of_run(past);
}
