/* Judges an edit as the broker would judge the system calls that make it. */
#pragma once

#include "base/json.h"
#include "policy/refusal/denial.h"
#include "supervisor/edit/edit_request.h"

/* False, with a denial whose path points into `room`, if the target or a folder that it needs is refused. */
bool edit_target_is_allowed(const struct setup *setup, const struct edit_target *target, struct buf *room,
                            struct denial *ret);

/* Whether the user may let that one edit through. What a rule closes stays closed until the settings open it. */
bool edit_denial_can_be_asked(const struct setup *setup, const struct edit_target *target, const struct denial *denial);

/* Appends why it is refused, as a clause. */
void describe_edit_denial(struct buf *out, const struct setup *setup, const struct denial *denial);

/* Appends what the model is told: the refusal, the setting that would lift it, and what to do. */
void describe_edit_refusal(struct buf *out, const struct edit_request *request, const struct denial *denial);

/* The `remedy` of its `deny` record, as a new object, or NULL. */
json_t *edit_remedy_for_log(const struct setup *setup, const struct denial *denial);
