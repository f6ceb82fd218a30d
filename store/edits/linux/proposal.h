/* What a pending edit is to write, by which a file shows whether its tool has been at work already. */
#pragma once

#include "store/edits/edit_undo.h"

/* Puts the account's texts into the edit's folder. An edit without them is taken for one that may have been made. */
void proposal_save(const struct pending_edit *edit, const struct edit_account *account);

/* Whether a pending edit other than `edit` may have had a part in turning the file at `path` from `was` into `is`. */
bool other_edit_may_explain(int edits, const struct pending_edit *edit, const char *path, const char *was,
                            const char *is);
