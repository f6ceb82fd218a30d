#include "app/cli/linux/session_diff.h"

#include <limits.h>

#include "base/io.h"
#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/setup/diff_program.h"
#include "supervisor/wording/refusals.h"

/* A folder with so many changes gets a line of its own in the summary, as `node_modules` would hide all else. */
#define MANY_CHANGES 20

struct printer {
    const struct setup *setup;
    const struct session *session;
    const struct strv *projects, *named;
    const char *diff_program; /* NULL for --stat and --json */
    bool json;
};

struct totals {
    size_t added, deleted, modified, conflicts;
};

static bool is_chosen(const struct printer *printer, const struct session_change *change)
{
    return !printer->named->count || path_within_any(change->path, printer->named);
}

static void count_change(struct totals *totals, const struct session_change *change)
{
    totals->added += !change->before;
    totals->deleted += !change->after;
    totals->modified += change->before && change->after;
    totals->conflicts += change->conflicts;
}

static void print_totals(const char *title, const struct totals *totals)
{
    auto_buf line = { 0 };

    buf_printf(&line, "%s: %zu added, %zu deleted, %zu modified", title, totals->added, totals->deleted,
               totals->modified);
    if (totals->conflicts)
        buf_printf(&line, "; %zu changed on the host too", totals->conflicts);
    print_line("%s", buf_text(&line));
}

/* How much of `path` names the entry that holds it in its project, in the home folder or else in the root. */
static size_t top_length(const struct printer *printer, const char *path)
{
    const char *below = NULL;

    for (size_t i = 0; !below && i < printer->projects->count; i++)
        below = path_below(path, printer->projects->items[i]);
    if (!below)
        below = text_or(path_below(path, printer->setup->world.home), path + 1);
    return (size_t)(below - path) + strcspn(below, "/");
}

/* The changes in one folder follow each other. */
static void print_busy_folders(const struct printer *printer, const struct session_changes *changes)
{
    for (size_t i = 0; i < changes->count;) {
        const char *first = changes->items[i].path;
        auto_free char *top = strndup(first, top_length(printer, first)), *title = NULL;
        struct totals totals = { 0 };

        if (!top)
            return;
        do {
            if (is_chosen(printer, &changes->items[i]))
                count_change(&totals, &changes->items[i]);
        } while (++i < changes->count && path_within(changes->items[i].path, top));
        if (totals.added + totals.deleted + totals.modified >= MANY_CHANGES)
            title = format_text("  in %s/", shown_path(printer->setup, top));
        if (title)
            print_totals(title, &totals);
    }
}

static void print_summary(const struct printer *printer, const struct session_changes *changes)
{
    struct totals totals = { 0 };
    char title[96];

    for (size_t i = 0; i < changes->count; i++)
        if (is_chosen(printer, &changes->items[i]))
            count_change(&totals, &changes->items[i]);
    snprintf(title, sizeof(title), "session %s", session_name(printer->session));
    print_totals(title, &totals);
    print_busy_folders(printer, changes);
    if (session_shares_project(printer->session))
        log_notice("this session works on the real project; stile diff shows what its runs changed there");
}

static void print_details(const char *diff_program, const struct session *session, const struct session_change *change,
                          const char *shown)
{
    auto_comparison comparison = { .program = diff_program, .prints = true };
    char target[PATH_MAX];
    int r;

    if (change->before && change->after && change->before != change->after)
        print_line("  mode %o -> %o", change->before & 07777, change->after & 07777);
    if (change->reowned)
        print_line("  owner -> %u:%u", change->owner, change->group);
    if (S_ISLNK(change->after) && read_link_at(session->folder, change->upper, target, sizeof(target)) == 0)
        print_line("  a link to %s", target);
    r = session_compare(&comparison, session, change, shown);
    if (r < 0)
        print_line("  its contents cannot be shown: %s", strerror(-r));
}

static void print_change(const struct printer *printer, const struct session_change *change)
{
    const char *shown = shown_path(printer->setup, change->path);
    auto_json *object = NULL;
    auto_buf line = { 0 };

    if (printer->json) {
        object = session_change_to_json(change);
        json_print(object);
        return;
    }
    buf_printf(&line, "%-8s %s", session_change_kind(change), shown);
    if (session_change_is_of_folder(change))
        buf_add_char(&line, '/');
    if (change->conflicts)
        buf_add_text(&line, " (changed on the host too)");
    print_line("%s", buf_text(&line));
    if (printer->diff_program)
        print_details(printer->diff_program, printer->session, change, shown);
}

int session_diff_print(const struct setup *setup, struct session *session, const struct arguments *arguments,
                       struct error *error)
{
    auto_free char *diff_program = NULL;
    auto_session_changes changes = { 0 };
    auto_strv projects = { 0 }, named = { 0 };
    struct printer printer = { .setup = setup,
                               .session = session,
                               .projects = &projects,
                               .named = &named,
                               .json = option_value(arguments, "json") };
    int r = session_resolve_paths(&setup->world, arguments->operands + 2, &named, error);

    if (r < 0)
        return r;
    r = session_load_changes(session, &changes, error);
    if (r < 0)
        return r;
    if (!printer.json && !option_value(arguments, "stat"))
        r = find_diff_program(&diff_program, error);
    if (r < 0)
        return r;
    session_projects(session, &projects);
    printer.diff_program = diff_program;
    if (!printer.json)
        print_summary(&printer, &changes);
    for (size_t i = 0; i < changes.count; i++)
        if (is_chosen(&printer, &changes.items[i]))
            print_change(&printer, &changes.items[i]);
    return 0;
}
