/* stile undo and stile redo. */
#include "app/actions/linux/undo_order.h"
#include "app/cli/history.h"
#include "app/cli/linux/commands.h"
#include "app/options/requests.h"
#include "supervisor/platform.h"

static int undo_or_redo(enum step_kind kind, const struct arguments *arguments, struct error *error)
{
    auto_setup setup = { 0 };
    auto_strv paths = { 0 };
    auto_undo_order order = { .step = { .setup = &setup, .kind = kind },
                              .force = option_value(arguments, "force"),
                              .is_preview = option_value(arguments, "dry-run"),
                              .wants_report = option_value(arguments, "json") };
    int r = require_outside(kind == STEP_UNDO ? "undo a run" : "redo a run", error);

    if (r < 0)
        return r;
    r = load_from_options(setup_load_projects, &setup, arguments, error);
    if (r < 0)
        return r;
    r = step_request_read(&order.step, &paths, "undo", arguments, error);
    if (r < 0)
        return r;
    r = undo_order_serve(&order, error);
    if (r >= 0 && order.wants_report)
        json_print(order.report);
    return r;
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
