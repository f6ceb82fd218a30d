/* What a pending edit is to write, by which a file shows whether its tool has been at work already. */
#pragma once

#include "store/edits/edit_undo.h"

/* From the weakest to the strongest. */
enum evidence { EVIDENCE_NONE, EVIDENCE_UNCLEAR, EVIDENCE_MADE };

/* Two versions of a file. */
struct text_change {
    const char *path, *was, *is;
};

/* Notes it in the edit's folder. Without that note, the evidence of the edit is always unclear. */
void proposal_save(const struct pending_edit *edit, const struct edit_account *account, const struct task_ref *task);

/* Whether this edit is a part of the change. */
enum evidence proposal_evidence(const struct pending_edit *edit, const struct text_change *change);

/* The strongest of that among the other pending edits of the file. */
enum evidence proposal_evidence_of_others(int edits, const struct pending_edit *edit, const struct text_change *change);
