/* stile diff: what a run changed, or the net change of a range. */
#include "app/actions/linux/file_change.h"
#include "app/cli/history.h"
#include "app/cli/linux/commands.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "store/undo/steps.h"
#include "supervisor/setup/diff_program.h"

struct printer {
    struct past_run *past;
    struct later_runs later;
    const char *diff_program; /* NULL for --stat */
    bool json;
    size_t totals[DIFFERENCE_KINDS];
};

static void print_heading(const struct file_change *change)
{
    const struct difference_details *details = &change->details;
    auto_buf line = { 0 };

    buf_printf(&line, "%-8s ", difference_name(change->difference->kind));
    if (change->difference->kind == MOVED)
        buf_printf(&line, "%s -> ", change->old_name);
    buf_add_text(&line, change->new_name);
    if (file_change_is_of_folder(change))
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

static void print_change(const struct difference *difference, void *context)
{
    struct printer *printer = context;
    auto_file_change change = { .comparison = { .program = printer->diff_program, .prints = !printer->json } };
    auto_json *object = NULL;

    if (!file_change_inspect(&change, printer->past, &printer->later, difference))
        return;
    printer->totals[difference->kind]++;
    if (!printer->json)
        print_heading(&change);
    if (printer->diff_program && !*printer->past->undone_by)
        file_change_compare(&change);
    if (!printer->json)
        return;
    object = file_change_to_json(&change);
    json_print(object);
}

static void print_totals(const struct printer *printer)
{
    const struct past_run *past = printer->past;
    const size_t *totals = printer->totals;
    auto_buf title = { 0 };

    if (past_run_is_range(past))
        range_describe(&past->set->range, &title);
    else
        buf_printf(&title, "run %s", past->id);
    for (size_t i = 0; i < past->tree.missed.count; i++)
        print_line("not kept %s", path_in_project(past, past->tree.missed.items[i]));
    print_line("%s: %zu added, %zu deleted, %zu modified, %zu moved", buf_text(&title), totals[ADDED], totals[DELETED],
               totals[MODIFIED], totals[MOVED]);
}

static void sum_up(const struct printer *printer)
{
    const struct past_run *past = printer->past;

    if (!printer->json)
        print_totals(printer);
    for (size_t i = 0; printer->json && i < past->tree.missed.count; i++)
        log_notice("not kept: %s", past->tree.missed.items[i]);
    warn_of_missing_changes(past);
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
    r = change_tree_list_differences(&past.tree, print_change, &printer);
    later_runs_free(&printer.later);
    if (r < 0)
        return fail_with_cause(error, r, "cannot list the changes");
    sum_up(&printer);
    return 0;
}
