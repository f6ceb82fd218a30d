/* stile undo and stile redo. */
#include "app/cli/history.h"
#include "app/cli/linux/commands.h"
#include "app/cli/linux/undo_report.h"
#include "app/cli/linux/undo_wording.h"
#include "app/options/requests.h"
#include "base/os/signals.h"
#include "base/output.h"
#include "supervisor/platform.h"
#include "supervisor/wording/summary.h"

static void print_report(json_t *report)
{
    json_print(report);
    json_decref(report);
}

static int refuse(const struct undo *undo, const char *reason, bool json)
{
    log_notice("%s", reason);
    if (json)
        print_report(undo_report_refusal(undo, reason));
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
static int take_back(struct undo *undo, bool json)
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
    if (json)
        json_print(report);
    return STATUS_NOT_UNDONE;
}

static int carry_out(struct undo *undo, bool json, struct error *error)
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
        return take_back(undo, json);
    if (json)
        print_report(undo_report_outcome(undo));
    else
        print_undo_outcome(undo);
    finish(undo);
    return undo->is_whole ? 0 : STATUS_NOT_UNDONE;
}

static int preview(struct undo *undo, bool json)
{
    bool is_whole = print_undo_preview(undo, json);

    if (json)
        print_report(undo_report_preview(undo, is_whole));
    return is_whole ? 0 : STATUS_NOT_UNDONE;
}

static int undo_or_redo(enum step_kind kind, const struct arguments *arguments, struct error *error)
{
    bool json = option_value(arguments, "json");
    auto_setup setup = { 0 };
    auto_strv paths = { 0 };
    auto_undo(undo);
    auto_buf reason = { 0 };
    struct step_request request = { .setup = &setup, .kind = kind };
    int r = require_outside(kind == STEP_UNDO ? "undo a run" : "redo a run", error);

    if (r < 0)
        return r;
    r = load_from_options(setup_load_projects, &setup, arguments, error);
    if (r < 0)
        return r;
    r = step_request_read(&request, &paths, "undo", arguments, error);
    if (r < 0)
        return r;
    r = undo_prepare(&undo, &request, option_value(arguments, "force"), error);
    history_save(&undo.index);
    if (r == STEP_REFUSED)
        return refuse(&undo, error->text, json);
    if (r < 0)
        return r;
    if (undo.obstacle != UNDO_IS_FREE) {
        print_undo_obstacle(&undo, &reason);
        return refuse(&undo, buf_text(&reason), json);
    }
    if (option_value(arguments, "dry-run"))
        return preview(&undo, json);
    return carry_out(&undo, json, error);
}

int cmd_undo(const struct arguments *arguments, struct error *error)
{
    return undo_or_redo(STEP_UNDO, arguments, error);
}

int cmd_redo(const struct arguments *arguments, struct error *error)
{
    if (arguments->operands[0])
        return fail(error, -EINVAL, "stile redo takes no run; to reverse an earlier undo, name that in stile undo");
    return undo_or_redo(STEP_REDO, arguments, error);
}
