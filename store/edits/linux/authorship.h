/* Tells an edit tool's change to a file from what somebody else did to it while the agent waited for permission. */
#pragma once

#include "store/edits/edit_undo.h"

/* For a file whose `after` and `has_changed` are set. May correct that, `before` and the kept contents, or set
 * `is_in_doubt`. */
void attribute_edit(int edits, const struct pending_edit *edit, struct edited_file *file,
                    const struct edit_account *account);
