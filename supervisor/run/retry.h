/* The offer to run a failed command again, with what it was refused or outside the sandbox. */
#pragma once

#include "supervisor/run/front.h"

/* Whether the attempt that has just ended calls for the offer. */
bool retry_is_due(const struct front *front);

/* Makes the offer. If the user takes it, readies the next attempt and returns true. */
bool retry_offer(struct front *front);
