/* An undo or a redo as the user orders it: it is made, previewed or refused, and says so. */
#pragma once

#include "store/runs/undo_operations.h"

struct undo_order {
    struct step_request step;
    bool force, is_preview;
    bool wants_report; /* in place of the lines on standard output */

    json_t *report; /* see undo_report.h; it may be there unasked */
};

static inline void undo_order_free(struct undo_order *order)
{
    json_decref(order->report);
}

#define auto_undo_order CLEANUP(undo_order_free) struct undo_order

/* Outside a run only. Returns the exit status of `stile undo`, or -errno. */
int undo_order_serve(struct undo_order *order, struct error *error);
