/* stile diff: what a run changed, or the net change of a range. */
#include "app/cli/history.h"
#include "app/cli/linux/commands.h"
#include "app/cli/linux/print_diff.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "base/text.h"
#include "store/undo/diff.h"
#include "store/undo/path_messages.h"
#include "store/undo/steps.h"
#include "supervisor/setup/diff_program.h"

static const char *const difference_names[] = { "added", "deleted", "modified", "moved" };

struct printer {
    struct past_run *past;
    struct later_runs later;
    const char *diff_program; /* NULL for --stat */
    bool json;
    size_t totals[DIFFERENCE_KINDS];
};

/* One difference, with all that is known of it. */
struct item {
    const struct difference *difference;
    struct difference_details details;
    const char *old_name, *new_name;
    struct strv notes;
    struct buf text; /* for --json, the unified diff */
};

static void item_free(struct item *item)
{
    strv_free(&item->notes);
    buf_free(&item->text);
}

/* Takes over `note`. */
static void add_note(const struct printer *printer, struct item *item, char *note)
{
    if (note && !printer->json)
        print_line("  %s", note);
    strv_adopt(&item->notes, note);
}

static void compare_contents(struct printer *printer, struct item *item)
{
    struct past_run *past = printer->past;
    auto_difference_contents contents;
    unsigned long long old_size;
    int r;

    difference_open_contents(past, item->difference, &item->details, &contents);
    old_size = contents.old_size;
    if (contents.state == CONTENTS_ONLY_GROWN)
        add_note(printer, item, format_text("its first %llu bytes are the old contents", old_size));
    if (contents.state == CONTENTS_NOT_KEPT)
        add_note(printer, item, format_text("cannot compare it, as %s", past_run_why_not_kept(past)));
    if (contents.state != CONTENTS_COMPARABLE)
        return;
    if (contents.old_has_grown)
        add_note(printer, item,
                 format_text("only the first %llu bytes of the old side were there before the run", old_size));
    if (contents.old_was_written)
        add_note(printer, item, strdup("it has been written to since it was deleted"));
    r = contents.failure;
    if (r == 0 && printer->json)
        r = collect_diff(printer->diff_program, contents.old, item->old_name, contents.new, item->new_name,
                         &item->text);
    else if (r == 0)
        r = print_diff(printer->diff_program, contents.old, item->old_name, contents.new, item->new_name);
    if (r < 0)
        add_note(printer, item, format_text("cannot compare it: %s", strerror(-r)));
}

static mode_t latest_mode(const struct item *item)
{
    return item->difference->now ? item->details.new_mode : item->details.old_mode;
}

static void print_heading(const struct item *item)
{
    const struct difference_details *details = &item->details;
    auto_buf line = { 0 };

    buf_printf(&line, "%-8s ", difference_names[item->difference->kind]);
    if (item->difference->kind == MOVED)
        buf_printf(&line, "%s -> ", item->old_name);
    buf_add_text(&line, item->new_name);
    if (S_ISDIR(latest_mode(item)))
        buf_add_char(&line, '/');
    if (details->old_target)
        buf_printf(&line, " (was a link to %s)", details->old_target);
    if (*details->new_target)
        buf_printf(&line, " (a link to %s)", details->new_target);
    if (details->old_mode && details->new_mode && (details->old_mode & 07777) != (details->new_mode & 07777))
        buf_printf(&line, " (mode %o -> %o)", details->old_mode & 07777, details->new_mode & 07777);
    if (details->has_changed_again)
        buf_add_text(&line, " (changed again since)");
    print_line("%s", buf_text(&line));
}

static json_t *mode_value(mode_t mode)
{
    return mode ? json_sprintf("%06o", mode) : NULL;
}

static void print_object(const struct item *item)
{
    const struct difference *difference = item->difference;
    const struct difference_details *details = &item->details;
    auto_json *object = json_pack("{ss so so* so* so* so* so* sb so*}", "change", difference_names[difference->kind],
                                  "path", json_bytes(text_or(difference->now, difference->before)), "from",
                                  json_bytes(difference->kind == MOVED ? difference->before : NULL), "oldMode",
                                  mode_value(details->old_mode), "mode", mode_value(details->new_mode), "oldTarget",
                                  json_bytes(details->old_target), "target",
                                  json_bytes(*details->new_target ? details->new_target : NULL), "changedAgain",
                                  details->has_changed_again, "diff", json_bytes(item->text.data));

    if (item->notes.count)
        json_object_set_new(object, "notes", json_strv(&item->notes));
    json_print(object);
}

static bool is_range(const struct past_run *past)
{
    return past->set && past->set->is_range;
}

static void print_item(const struct difference *difference, void *context)
{
    struct printer *printer = context;
    struct past_run *past = printer->past;
    CLEANUP(item_free)
    struct item item = { .difference = difference,
                         .old_name = path_in_project(past, text_or(difference->before, difference->now)),
                         .new_name = path_in_project(past, text_or(difference->now, difference->before)) };

    difference_inspect(past, difference, &item.details);
    if (is_range(past))
        difference_look_back(&printer->later, past, difference, &item.details);
    if (is_range(past) && difference_is_void(past, difference, &item.details))
        return;
    printer->totals[difference->kind]++;
    if (!printer->json)
        print_heading(&item);
    if (printer->diff_program && !*past->undone_by)
        compare_contents(printer, &item);
    if (printer->json)
        print_object(&item);
}

static void print_totals(const struct printer *printer)
{
    const struct past_run *past = printer->past;
    const size_t *totals = printer->totals;
    auto_buf title = { 0 };

    if (is_range(past))
        range_describe(&past->set->range, &title);
    else
        buf_printf(&title, "run %s", past->id);
    for (size_t i = 0; i < past->tree.missed.count; i++)
        print_line("not kept %s", path_in_project(past, past->tree.missed.items[i]));
    print_line("%s: %zu added, %zu deleted, %zu modified, %zu moved", buf_text(&title), totals[ADDED], totals[DELETED],
               totals[MODIFIED], totals[MOVED]);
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

static void sum_up(const struct printer *printer)
{
    const struct past_run *past = printer->past;

    if (!printer->json)
        print_totals(printer);
    for (size_t i = 0; printer->json && i < past->tree.missed.count; i++)
        log_notice("not kept: %s", past->tree.missed.items[i]);
    if (is_range(past))
        warn_of_range(past);
    else
        warn_of_run(past);
}

int cmd_diff(const struct arguments *arguments, struct error *error)
{
    auto_free char *diff_program = NULL;
    auto_setup setup = { 0 };
    auto_strv paths = { 0 };
    auto_history(index);
    auto_past_run(past);
    struct printer printer = { .past = &past, .later.index = &index, .json = option_value(arguments, "json") };
    struct step_request request = { .setup = &setup, .index = &index, .kind = STEP_SHOW };
    int r = load_from_options(setup_load_projects, &setup, arguments, error);

    if (r < 0)
        return r;
    r = step_request_read(&request, &paths, "diff", arguments, error);
    if (r < 0)
        return r;
    r = index_open(&index, &setup, error);
    if (r < 0)
        return r;
    r = step_find(&request, &past, error);
    if (r < 0)
        return r;
    history_save(&index);
    if (!option_value(arguments, "stat"))
        r = find_diff_program(&diff_program, error);
    if (r < 0)
        return r;
    printer.diff_program = diff_program;
    r = change_tree_list_differences(&past.tree, print_item, &printer);
    later_runs_free(&printer.later);
    if (r < 0)
        return fail_with_cause(error, r, "cannot list the changes");
    sum_up(&printer);
    return 0;
}
