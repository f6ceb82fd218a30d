/* stile diff: what a run changed. */
#include "app/cli/linux/commands.h"
#include "app/cli/linux/print_diff.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "base/text.h"
#include "store/undo/diff.h"
#include "store/undo/steps.h"
#include "supervisor/setup/diff_program.h"

static const char *const difference_names[] = { "added", "deleted", "modified", "moved" };

struct printer {
    struct past_run *past;
    const char *diff_program; /* NULL for --stat */
    size_t totals[DIFFERENCE_KINDS];
};

static void print_contents(struct printer *printer, const struct difference *item,
                           const struct difference_details *details)
{
    struct past_run *past = printer->past;
    auto_difference_contents contents;
    unsigned long long old_size;
    int r;

    difference_open_contents(past, item, details, &contents);
    old_size = contents.old_size;
    if (contents.state == CONTENTS_ONLY_GROWN)
        print_line("  its first %llu bytes are the old contents", old_size);
    if (contents.state == CONTENTS_NOT_KEPT)
        print_line("  cannot compare it, as %s", past_run_why_not_kept(past));
    if (contents.state != CONTENTS_COMPARABLE)
        return;
    if (contents.old_has_grown)
        print_line("  only the first %llu bytes of the old side were there before the run", old_size);
    if (contents.old_was_written)
        print_line("  it has been written to since it was deleted");
    r = contents.failure;
    if (r == 0)
        r = print_diff(printer->diff_program, contents.old, path_in_project(past, text_or(item->before, item->now)),
                       contents.new, path_in_project(past, text_or(item->now, item->before)));
    if (r < 0)
        print_line("  cannot compare it: %s", strerror(-r));
}

static void print_item(const struct difference *item, void *context)
{
    struct printer *printer = context;
    struct past_run *past = printer->past;
    struct difference_details details;
    auto_buf line = { 0 };

    printer->totals[item->kind]++;
    difference_inspect(past, item, &details);
    buf_printf(&line, "%-8s ", difference_names[item->kind]);
    if (item->kind == MOVED)
        buf_printf(&line, "%s -> ", path_in_project(past, item->before));
    buf_add_text(&line, path_in_project(past, text_or(item->now, item->before)));
    if (S_ISDIR(item->now ? details.new_mode : details.old_mode))
        buf_add_char(&line, '/');
    if (details.old_target)
        buf_printf(&line, " (was a link to %s)", details.old_target);
    if (*details.new_target)
        buf_printf(&line, " (a link to %s)", details.new_target);
    if (details.old_mode && details.new_mode && (details.old_mode & 07777) != (details.new_mode & 07777))
        buf_printf(&line, " (mode %o -> %o)", details.old_mode & 07777, details.new_mode & 07777);
    if (details.has_changed_again)
        buf_add_text(&line, " (changed again since)");
    print_line("%s", buf_text(&line));
    if (printer->diff_program && !*past->undone_by)
        print_contents(printer, item, &details);
}

static void sum_up(const struct printer *printer)
{
    const struct past_run *past = printer->past;
    const size_t *totals = printer->totals;
    const char *why = past_run_why_unrecorded(past);

    for (size_t i = 0; i < past->tree.missed.count; i++)
        print_line("not kept %s", path_in_project(past, past->tree.missed.items[i]));
    print_line("run %s: %zu added, %zu deleted, %zu modified, %zu moved", past->id, totals[ADDED], totals[DELETED],
               totals[MODIFIED], totals[MOVED]);
    if (*past->undone_by)
        log_notice("it was undone by run %s, which now has the contents", past->undone_by);
    if (past->info.broke_off)
        log_notice("its journal broke off, as on a full disk, so later changes are missing here");
    else if (past->info.is_cut)
        log_notice("its journal has been cut short, so later changes are missing here");
    else if (why)
        log_notice("it %s, and what it changed that way is missing here", why);
}

int cmd_diff(const struct arguments *arguments, struct error *error)
{
    auto_free char *diff_program = NULL;
    auto_setup setup = { 0 };
    auto_past_run(past);
    struct printer printer = { .past = &past };
    struct step_request request = {
        .setup = &setup, .kind = STEP_SHOW, .name = arguments->operands[0], .adopt = option_value(arguments, "project")
    };
    int r;

    if (arguments->operands[0] && arguments->operands[1])
        return fail(error, -EINVAL, "stile diff takes one run");
    r = load_from_options(setup_load_projects, &setup, arguments, error);
    if (r < 0)
        return r;
    r = step_find(&request, &past, error);
    if (r < 0)
        return r;
    if (!option_value(arguments, "stat"))
        r = find_diff_program(&diff_program, error);
    if (r < 0)
        return r;
    printer.diff_program = diff_program;
    r = change_tree_list_differences(&past.tree, print_item, &printer);
    if (r < 0)
        return fail_with_cause(error, r, "cannot list the changes");
    sum_up(&printer);
    return 0;
}
