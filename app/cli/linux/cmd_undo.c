/* stile undo and stile redo. */
#include "app/cli/linux/commands.h"
#include "app/cli/linux/undo_wording.h"
#include "app/options/requests.h"
#include "base/os/signals.h"
#include "base/output.h"
#include "supervisor/platform.h"
#include "supervisor/wording/summary.h"

static int carry_out(struct undo *undo, struct error *error)
{
    struct inherited_signals signals;
    int r;

    /* Cut short, it would leave the files half restored. */
    signals_block_all(&signals);
    r = undo_carry_out(undo, error);
    if (r < 0)
        return r;
    print_undo_outcome(undo);
    undo_finish(undo);
    print_log_failure(&undo->log, false);
    if (undo->journal.failure)
        log_notice("the undo journal broke off, so this run cannot be undone whole: %s",
                   keep_failure_text(undo->journal.failure));
    return undo->is_whole ? 0 : STATUS_NOT_UNDONE;
}

static int undo_or_redo(enum step_kind kind, const struct arguments *arguments, struct error *error)
{
    auto_setup setup = { 0 };
    auto_undo(undo);
    struct step_request request = {
        .setup = &setup, .kind = kind, .name = arguments->operands[0], .adopt = option_value(arguments, "project")
    };
    int r = require_outside(kind == STEP_UNDO ? "undo a run" : "redo a run", error);

    if (r < 0)
        return r;
    r = load_from_options(setup_load_projects, &setup, arguments, error);
    if (r < 0)
        return r;
    r = undo_prepare(&undo, &request, option_value(arguments, "force"), error);
    if (r == STEP_REFUSED) {
        log_notice("%s", error->text);
        return STATUS_NOT_UNDONE;
    }
    if (r < 0)
        return r;
    if (undo.obstacle != UNDO_IS_FREE) {
        print_undo_obstacle(&undo);
        return STATUS_NOT_UNDONE;
    }
    if (!option_value(arguments, "dry-run"))
        return carry_out(&undo, error);
    if (!print_undo_preview(&undo))
        return STATUS_NOT_UNDONE;
    return 0;
}

int cmd_undo(const struct arguments *arguments, struct error *error)
{
    if (arguments->operands[0] && arguments->operands[1])
        return fail(error, -EINVAL, "stile undo takes one run");
    return undo_or_redo(STEP_UNDO, arguments, error);
}

int cmd_redo(const struct arguments *arguments, struct error *error)
{
    if (arguments->operands[0])
        return fail(error, -EINVAL, "stile redo takes no run; to reverse an earlier undo, name that in stile undo");
    return undo_or_redo(STEP_REDO, arguments, error);
}
