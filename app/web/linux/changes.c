/* What a run or a range changed, as `stile diff` has it. */
#include "app/actions/linux/file_change.h"
#include "app/web/history.h"
#include "app/web/linux/file_page.h"
#include "app/web/linux/handlers.h"
#include "base/output.h"
#include "base/text.h"
#include "store/undo/path_messages.h"
#include "store/undo/steps.h"

struct lister {
    struct past_run *past;
    struct later_runs later;
    struct file_page *page;
    bool is_partly_undone;
    struct strv standing; /* then, the paths of which something stands; sorted */
};

static void note_standing(const struct difference *difference, void *paths)
{
    strv_add(paths, text_or(difference->now, difference->before));
}

/* The diff of one run has all that it did, and an undo of it what still stands. */
static void find_standing(struct step_request request, struct lister *lister)
{
    auto_past_run(rest);
    struct error unused;
    int r;

    if (!request.name || *lister->past->undone_by || !lister->past->marks.undone.count)
        return;
    request.kind = STEP_UNDO;
    r = step_find(&request, &rest, &unused);
    if (r == 0)
        r = change_tree_list_differences(&rest.tree, note_standing, &lister->standing);
    strv_sort(&lister->standing);
    lister->is_partly_undone = r == 0 || r == STEP_REFUSED;
}

static void add_change(const struct difference *difference, void *context)
{
    struct lister *lister = context;
    auto_file_change change = { .comparison = file_page_comparison(lister->page) };
    json_t *file;

    if (!file_change_inspect(&change, lister->past, &lister->later, difference) || !file_page_takes_next(lister->page))
        return;
    if (change.comparison.program && !*lister->past->undone_by)
        file_change_compare(&change);
    file = file_change_to_json(&change);
    json_object_set_new(file, "isFolder", json_boolean(file_change_is_of_folder(&change)));
    if (lister->is_partly_undone &&
        !strv_sorted_contains(&lister->standing, text_or(difference->now, difference->before)))
        json_object_set_new(file, "isUndone", json_true());
    file_page_add(lister->page, file, &change.comparison);
}

/* The undo to take back in order to have the run, or its latest part, again. NULL if there is none. */
static const char *latest_undo(const struct past_run *past)
{
    if (*past->undone_by)
        return past->undone_by;
    if (*past->marks.latest)
        return past->marks.latest;
    return NULL;
}

int get_changes(struct call *call, struct error *error)
{
    auto_setup setup = { 0 };
    auto_run_index(index);
    auto_past_run(past);
    auto_file_page page = { 0 };
    struct lister lister = { .past = &past, .later.index = &index, .page = &page };
    struct step_request request = {
        .setup = &setup, .index = &index, .kind = STEP_SHOW, .name = call_text(call, "run"), .range = call_range(call)
    };
    int r = call_load_projects(call, &setup, error);

    if (r < 0)
        return r;
    r = index_open(&index, &setup, error);
    if (r < 0)
        return r;
    r = step_find(&request, &past, error);
    if (r < 0)
        return r;
    find_standing(request, &lister);
    file_page_open(&page, call);
    r = change_tree_list_differences(&past.tree, add_change, &lister);
    later_runs_free(&lister.later);
    strv_free(&lister.standing);
    if (r < 0)
        return fail_with_cause(error, r, "cannot list the changes");
    for (size_t i = 0; i < SMALLER(past.tree.missed.count, MAX_PATH_MESSAGES); i++)
        log_notice("not kept: %s", past.tree.missed.items[i]);
    if (!*past.undone_by)
        warn_of_missing_changes(&past);
    json_object_set_new(call->reply, "undoneBy", json_string(latest_undo(&past)));
    return file_page_reply(&page, call, error);
}
