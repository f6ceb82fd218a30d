/* On Linux, each attempt has a supervisor, and all the parts are there. */
#include "supervisor/run/runner.h"

#include "base/output.h"
#include "store/edits/linux/edit_journal.h"
#include "store/undo/shed.h"
#include "store/undo/steps.h"
#include "supervisor/isolate/mode.h"
#include "supervisor/isolate/session_hold.h"
#include "supervisor/limits/findings.h"
#include "supervisor/live/linux/notices.h"
#include "supervisor/run/linux/supervised.h"

static void print_undo_notices(const struct run *run)
{
    const struct journal_shared *journal = &run->shared->journal;
    auto_free char *folder = NULL;

    if (journal->failure)
        log_notice("the undo journal broke off, so this run cannot be undone whole: %s",
                   keep_failure_text(journal->failure));
    if (journal->unasked_losses)
        log_notice("undo could not keep %llu of the files that this run changed in place (%s); stile diff names them",
                   (unsigned long long)journal->unasked_losses, keep_failure_text(journal->unasked_failure));
    if (run->shared->has_shredded && journal->totals.bytes)
        folder = store_run_path(&run->setup->world, run->record->id);
    if (folder)
        log_notice("undo has kept the old contents of the files that this run shredded or changed; to be rid of them, "
                   "remove %s/" KEPT_FOLDER,
                   folder);
}

static const struct isolation isolation = {
    .settle = mode_settle,
    .enter_session = session_hold_take,
    .leave_session = session_hold_release,
};

const struct runner runner = {
    .run_attempt = run_supervised,
    .isolation = &isolation,
    .undo = { .find_changed_paths = find_changed_paths, .shed_kept_files = shed_kept_files },
    .edit_undo = &edit_undo,
    .print_undo_notices = print_undo_notices,
    .examine_limits = limits_examine,
    .point_to_other_runs = live_point_to_other_runs,
    .tell_if_stopped = live_tell_if_stopped,
};
