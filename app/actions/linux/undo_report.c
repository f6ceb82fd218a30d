#include "app/actions/linux/undo_report.h"

#include "base/text.h"
#include "store/undo/listing.h"

static json_t *list_runs(const struct undo *undo)
{
    const struct run_set *set = undo->past.set;
    json_t *runs = json_array();

    if (!undo_is_of_range(undo) && *undo->origin.id)
        json_array_append_new(runs, json_string(undo->origin.id));
    for (size_t i = 0; undo_is_of_range(undo) && set && i < set->count; i++)
        if (run_set_undoes(set, &set->members[i]))
            json_array_append_new(runs, json_string(set->members[i].id));
    return runs;
}

static void add_problem(json_t *report, const char *kind, const char *path, const char *detail)
{
    json_array_append_new(
        json_object_get(report, "problems"),
        json_pack("{ss so* so*}", "kind", kind, "path", json_bytes(path), "detail", json_bytes(detail)));
}

static void add_problems(json_t *report, const char *kind, const struct path_messages *messages)
{
    for (size_t i = 0; i < messages->kept; i++)
        add_problem(report, kind, messages->items[i].path, messages->items[i].detail);
}

static json_t *begin_report(const struct undo *undo, const char *outcome)
{
    const struct run_set *set = undo->past.set;
    bool is_redo = undo->origin.is_undo || undo->request.kind == STEP_REDO;
    json_t *report = json_pack("{ss ss so s[] s[]}", "action", is_redo ? "redo" : "undo", "outcome", outcome, "runs",
                               list_runs(undo), "changes", "problems");

    if (set && set->range.task.key)
        json_object_set_new(report, "task", json_bytes(set->range.task.name));
    if (set && set->range.turn)
        json_object_set_new(report, "turn", json_integer(set->range.turn));
    for (size_t i = 0; set && i < set->gaps.count; i++)
        add_problem(report, "unrecorded", NULL, set->gaps.items[i]);
    return report;
}

json_t *undo_report_refusal(const struct undo *undo, const char *reason)
{
    const struct past_run *past = &undo->past;
    json_t *report = begin_report(undo, "refused");

    json_object_set_new(report, "reason", json_bytes(reason));
    for (size_t i = 0; past->set && i < past->set->live.count; i++)
        add_problem(report, "live", NULL, past->set->live.items[i]);
    add_problems(report, "changed", &undo->conflicts.changed);
    for (size_t i = 0; undo->knows_conflicts && i < past->tree.foreign_change_count; i++)
        add_problem(report, "changed", past->tree.foreign_changes[i].path, NULL);
    add_problems(report, "in-use", &undo->conflicts.in_use);
    add_problems(report, "not-kept", &undo->unkept);
    return report;
}

struct reporter {
    struct undo *undo;
    json_t *report;
    bool is_preview;
};

static void add_change(const struct difference *difference, void *context)
{
    static const char *const verbs[] = {
        [ADDED] = "remove", [DELETED] = "restore", [MODIFIED] = "restore", [MOVED] = "move"
    };
    const struct reporter *reporter = context;
    const char *path = text_or(difference->before, difference->now);
    const char *from = difference->kind == MOVED ? difference->now : NULL;
    const struct node *old = difference->old;

    if (old->failed)
        return;
    if (reporter->is_preview && node_needs_contents(old) && !can_restore_contents(&reporter->undo->past, old)) {
        add_problem(reporter->report, "not-kept", path, NULL);
        return;
    }
    json_array_append_new(json_object_get(reporter->report, "changes"),
                          json_pack("{ss so so*}", "change", verbs[difference->kind], "path", json_bytes(path), "from",
                                    json_bytes(from)));
}

static json_t *report_changes(struct undo *undo, bool is_preview, bool is_whole)
{
    struct reporter reporter = { undo, begin_report(undo, is_whole ? "whole" : "incomplete"), is_preview };

    json_object_set_new(reporter.report, "dryRun", json_boolean(is_preview));
    change_tree_list_differences(&undo->past.tree, add_change, &reporter);
    return reporter.report;
}

json_t *undo_report_preview(struct undo *undo, bool is_whole)
{
    return report_changes(undo, true, is_whole);
}

json_t *undo_report_outcome(struct undo *undo)
{
    json_t *report = report_changes(undo, false, undo->is_whole);

    json_object_set_new(report, "run", json_string(undo->record.id));
    add_problems(report, "not-kept", &undo->restoration.unkept);
    add_problems(report, "failed", &undo->restoration.failures);
    return report;
}
