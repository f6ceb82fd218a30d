/* What stile undo and stile redo print with --json: one object. docs/undo.md has its members. */
#pragma once

#include "store/undo/undo.h"

/* With the `reason` for a refusal, `undo` may be one that undo_prepare() failed for. */
json_t *undo_report_refusal(const struct undo *undo, const char *reason);

json_t *undo_report_preview(struct undo *undo, bool is_whole);

/* Between undo_carry_out() and undo_finish(). */
json_t *undo_report_outcome(struct undo *undo);
