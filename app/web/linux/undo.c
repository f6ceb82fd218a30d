/* An undo in two steps: a preview, and then the undo itself if the preview still holds. */
#include "app/actions/linux/undo_order.h"
#include "app/actions/linux/undo_report.h"
#include "app/web/history.h"
#include "app/web/linux/handlers.h"
#include "base/os/sha256.h"
#include "base/text.h"

/* Of each list in a report; more are only counted. */
#define MAX_LISTED 500

static int read_step(struct call *call, struct setup *setup, struct strv *paths, struct step_request *step,
                     struct error *error)
{
    int r = call_paths(call, paths, error);

    if (r < 0)
        return r;
    *step = (struct step_request){
        .setup = setup, .kind = STEP_UNDO, .name = call_text(call, "run"), .range = call_range(call)
    };
    if (paths->count)
        step->paths = paths;
    if ((step->name != NULL) == range_is_given(&step->range))
        return fail(error, -EINVAL, "an undo takes a run or a range");
    return call_load_projects(call, setup, error);
}

/*
 * A forced undo overwrites the files in conflict, so the digest tells their versions too. Not for a live run, whose own
 * open files are among them, and would never stay as they were.
 */
static int add_digest(json_t *report, const struct undo *undo)
{
    const struct conflicts *conflicts = &undo->conflicts;
    char digest[HASH_SIZE];
    auto_buf text = { 0 };

    if (json_add_line(&text, report) < 0)
        return -ENOMEM;
    buf_printf(&text, "%zu", conflicts->changed.count);
    for (size_t i = 0; undo->obstacle != UNDO_RUN_IS_LIVE && i < conflicts->changed.kept; i++) {
        struct stat st;

        if (lstat(conflicts->changed.items[i].path, &st) == 0)
            buf_printf(&text, " %lld.%ld", (long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
    }
    sha256_hex("", buf_text(&text), text.length, digest);
    if (text.failed || json_object_set_new(report, "digest", json_string(digest)) < 0)
        return -ENOMEM;
    return 0;
}

/* Unlike a dry run, it has the changes and the obstacles together. */
static int make_preview(const struct step_request *step, json_t **ret, struct error *error)
{
    static const char *const obstacles[] = {
        [UNDO_RUN_IS_LIVE] = "live",          [UNDO_RANGE_HAS_GAPS] = "gaps", [UNDO_JOURNAL_IS_CUT] = "journal",
        [UNDO_JOURNAL_BROKE_OFF] = "journal", [UNDO_LACKS_MEMORY] = "memory", [UNDO_HAS_CONFLICTS] = "conflicts",
        [UNDO_LACKS_CONTENTS] = "contents",
    };
    auto_json *report = NULL, *refusal = NULL;
    auto_undo(undo);
    int r = undo_prepare(&undo, step, false, error);

    if (r < 0)
        return r;
    r = undo_find_conflicts(&undo);
    if (r < 0)
        return fail_with_cause(error, r, "cannot look for later changes");
    report = undo_report_preview(&undo, !undo_has_gaps(&undo) && !undo.past.tree.missed.count);
    if (undo.obstacle != UNDO_IS_FREE) {
        refusal = undo_report_refusal(&undo, NULL);
        json_object_set_new(report, "obstacle", json_string(obstacles[undo.obstacle]));
        json_object_set(report, "obstacles", json_object_get(refusal, "problems"));
    }
    json_object_set_new(report, "conflictCount", json_integer((json_int_t)undo.conflicts.changed.count));
    if (!report || add_digest(report, &undo) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot make the preview");
    *ret = json_incref(report);
    return 0;
}

static int reply_with(struct call *call, json_t *report, struct error *error)
{
    json_t *changes = json_object_get(report, "changes");
    size_t count = json_array_size(changes);

    while (json_array_size(changes) > MAX_LISTED)
        json_array_remove(changes, json_array_size(changes) - 1);
    json_object_set_new(report, "changeCount", json_integer((json_int_t)count));
    return call_reply(call, error, "O", report);
}

int post_preview(struct call *call, struct error *error)
{
    auto_setup setup = { 0 };
    auto_strv paths = { 0 };
    auto_json *report = NULL;
    struct step_request step;
    int r = read_step(call, &setup, &paths, &step, error);

    if (r < 0)
        return r;
    r = make_preview(&step, &report, error);
    if (r < 0)
        return r;
    return reply_with(call, report, error);
}

int post_undo(struct call *call, struct error *error)
{
    auto_setup setup = { 0 };
    auto_strv paths = { 0 };
    auto_json *preview = NULL;
    auto_undo_order order = { .force = call_flag(call, "force"), .wants_report = true };
    int r = read_step(call, &setup, &paths, &order.step, error);

    if (r < 0)
        return r;
    r = make_preview(&order.step, &preview, error);
    if (r < 0)
        return r;
    if (!text_equal(json_text(preview, "digest"), json_text(call->given, "digest")))
        return fail(error, -ESTALE, "things have changed since the preview, so nothing was undone");
    r = undo_order_serve(&order, error);
    if (r < 0)
        return r;
    return reply_with(call, order.report, error);
}
