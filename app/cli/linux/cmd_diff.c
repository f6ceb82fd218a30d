/* stile diff: what a run changed. */
#include <fcntl.h>
#include <limits.h>

#include "base/io.h"
#include "base/path.h"
#include "app/commands.h"
#include "app/cli/linux/unified_diff.h"
#include "store/undo/listing.h"
#include "store/undo/repository.h"
#include "store/undo/steps.h"
#include "base/output.h"

static const char *const difference_names[] = { "added", "deleted", "modified", "moved" };

struct printer {
    struct past_run *past;
    const char *diff_program; /* NULL for --stat */
    size_t totals[DIFFERENCE_KINDS];
};

static void print_contents(struct printer *printer, const struct difference *item, const struct file_state *state)
{
    struct past_run *past = printer->past;
    bool had = item->before && node_needs_contents(item->old), has = S_ISREG(state->mode);
    auto_free char *old_label = format_text("a/%s", path_in_project(past, item->before ? item->before : item->now));
    auto_free char *new_label = format_text("b/%s", path_in_project(past, item->now ? item->now : item->before));
    auto_close int old = -1, new = -1;
    int r;

    if (had && node_has_only_grown(item->old)) {
        print_line("  its first %llu bytes are the old contents", (unsigned long long)item->old->original->state.size);
        return;
    }
    if (had && !has_kept_contents(past, item->old)) {
        print_line("  cannot compare it, as %s", why_not_kept(past));
        return;
    }
    if ((!had && !(has && (item->old != item->new || !item->before))) || !old_label || !new_label)
        return;
    if (had && item->old->appended)
        print_line("  only the first %llu bytes of the old side were there before the run",
                   (unsigned long long)item->old->original->state.size);
    if (had && kept_contents_were_written(past, item->old))
        print_line("  it has been written to since it was deleted");
    old = had ? openat(past->kept, node_kept_name(item->old).text, O_RDONLY | O_CLOEXEC) : -1;
    new = has ? reach_file(&past->reach, item->now) : -1;
    if (had && old < 0)
        r = -EACCES;
    else if (has && new < 0)
        r = new;
    else
        r = print_difference(printer->diff_program, old, old_label, new, new_label);
    if (r < 0)
        print_line("  cannot compare it: %s", strerror(-r));
}

static void print_item(const struct difference *item, void *context)
{
    struct printer *printer = context;
    struct past_run *past = printer->past;
    mode_t old_mode = item->before ? node_old_mode(item->old) : 0;
    struct file_state state = { 0 };
    auto_buf line = { 0 };
    char target[PATH_MAX];

    printer->totals[item->kind]++;
    if (item->now)
        reach_state(&past->reach, item->now, &state, NULL);
    buf_printf(&line, "%-8s ", difference_names[item->kind]);
    if (item->kind == MOVED)
        buf_printf(&line, "%s -> ", path_in_project(past, item->before));
    buf_add_text(&line, path_in_project(past, item->now ? item->now : item->before));
    if (S_ISDIR(item->now ? state.mode : old_mode))
        buf_add_char(&line, '/');
    if (S_ISLNK(old_mode))
        buf_printf(&line, " (was a link to %s)", item->old->original->target);
    if (S_ISLNK(state.mode) && read_link_at(past->reach.folder, path_name(item->now), target, sizeof(target)) == 0)
        buf_printf(&line, " (a link to %s)", target);
    if (old_mode && state.mode && (old_mode & 07777) != (state.mode & 07777))
        buf_printf(&line, " (mode %o -> %o)", old_mode & 07777, state.mode & 07777);
    if (item->now && item->new->after_mode && !node_was_left_as(item->new, &state) &&
        !is_refreshed_index(&past->reach, item->new, item->now))
        buf_add_text(&line, " (changed again since)");
    print_line("%s", buf_text(&line));
    if (printer->diff_program && !*past->undone_by)
        print_contents(printer, item, &state);
}

static void sum_up(const struct printer *printer)
{
    const struct past_run *past = printer->past;
    const size_t *totals = printer->totals;
    const char *why = why_unrecorded(past);

    for (size_t i = 0; i < past->story.missed.count; i++)
        print_line("not kept %s", path_in_project(past, past->story.missed.items[i]));
    print_line("run %s: %zu added, %zu deleted, %zu modified, %zu moved", past->id, totals[ADDED], totals[DELETED],
               totals[MODIFIED], totals[MOVED]);
    if (*past->undone_by)
        log_notice("it was undone by run %s, which now has the contents", past->undone_by);
    if (past->outline.broke_off)
        log_notice("its journal broke off, as on a full disk, so later changes are missing here");
    else if (past->outline.is_cut)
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
        .setup = &setup, .kind = STEP_SHOW, .name = arguments->operands[0], .adopt = argument(arguments, "project")
    };
    int r;

    if (arguments->operands[0] && arguments->operands[1])
        return fail(error, -EINVAL, "stile diff takes one run");
    r = setup_for_history(&setup, arguments, error);
    if (r == 0)
        r = find_step(&request, &past, error);
    if (r == 0 && !argument(arguments, "stat"))
        r = find_diff_program(&diff_program, error);
    if (r < 0)
        return r;
    printer.diff_program = diff_program;
    r = list_differences(&past.story, print_item, &printer);
    if (r < 0)
        return fail_with_cause(error, r, "cannot list the changes");
    sum_up(&printer);
    return 0;
}
