#include "app/actions/linux/undo_order.h"

#include "app/actions/linux/undo_report.h"
#include "app/actions/linux/undo_wording.h"
#include "base/os/signals.h"
#include "base/output.h"
#include "supervisor/wording/summary.h"

static int refuse(const struct undo *undo, const char *reason, struct undo_order *order)
{
    log_notice("%s", reason);
    order->report = undo_report_refusal(undo, reason);
    return STATUS_NOT_UNDONE;
}

static void finish(struct undo *undo)
{
    undo_finish(undo);
    print_log_failure(&undo->log, false);
    if (undo->journal.failure)
        log_notice("the undo journal broke off, so this run cannot be undone whole: %s",
                   keep_failure_text(undo->journal.failure));
}

/* A range is undone whole or not at all, also where the disk fails in a way that no check could foresee. */
static int take_back(struct undo *undo, struct undo_order *order)
{
    auto_json *report = undo_report_outcome(undo);
    auto_buf reason = { 0 };
    struct error error;

    finish(undo);
    if (undo_roll_back(undo, &error) < 0) {
        buf_printf(&reason, "%s was undone only in part, and that still stands: %s", buf_text(&undo->origin.title),
                   error.text);
    } else {
        buf_printf(&reason, "%s (%s) was not undone: all is as it was; --force undoes what can be",
                   buf_text(&undo->origin.title), buf_text(&undo->origin.command));
        json_object_update_new(report, json_pack("{ss s[]}", "outcome", "refused", "changes"));
    }
    log_notice("%s", buf_text(&reason));
    json_object_set_new(report, "reason", json_bytes(buf_text(&reason)));
    order->report = json_incref(report);
    return STATUS_NOT_UNDONE;
}

static int carry_out(struct undo *undo, struct undo_order *order, struct error *error)
{
    struct inherited_signals signals;
    int r;

    /* Cut short, it would leave the files half restored. */
    signals_block_all(&signals);
    r = undo_carry_out(undo, error);
    if (r < 0)
        return r;
    print_undo_shortfalls(undo);
    if (undo_must_roll_back(undo))
        return take_back(undo, order);
    if (order->wants_report)
        order->report = undo_report_outcome(undo);
    else
        print_undo_outcome(undo);
    finish(undo);
    return undo->is_whole ? 0 : STATUS_NOT_UNDONE;
}

static int preview(struct undo *undo, struct undo_order *order)
{
    bool is_whole = print_undo_preview(undo, order->wants_report);

    if (order->wants_report)
        order->report = undo_report_preview(undo, is_whole);
    return is_whole ? 0 : STATUS_NOT_UNDONE;
}

int undo_order_serve(struct undo_order *order, struct error *error)
{
    auto_undo(undo);
    auto_buf reason = { 0 };
    int r = undo_prepare(&undo, &order->step, order->force, error);

    index_save(&undo.index);
    if (r == STEP_REFUSED)
        return refuse(&undo, error->text, order);
    if (r < 0)
        return r;
    if (undo.obstacle != UNDO_IS_FREE) {
        print_undo_obstacle(&undo, &reason);
        return refuse(&undo, buf_text(&reason), order);
    }
    if (order->is_preview)
        return preview(&undo, order);
    return carry_out(&undo, order, error);
}
