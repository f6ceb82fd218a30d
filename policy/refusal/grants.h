/* Finds what would let a refused call through, and puts that into force. */
#pragma once

#include "policy/refusal/denial.h"
#include "policy/settings/setup.h"

/* The narrowest grant that helps, or GRANT_NONE. Its path may point into the denial, the policy or `room`. */
struct grant grant_for_denial(const struct setup *setup, const struct denial *denial, struct buf *room);

/* Whether a GRANT_WRITE or a GRANT_HOST allows all that `other`, of the same kind, does. */
bool grant_covers(const struct grant *grant, const struct grant *other);

/* Widens the policy. Other threads may go on judging, but only one may do this at a time. */
int grant_apply(struct policy *policy, const struct world *world, const struct grant *grant, struct error *error);
