/* Finds what still stands of a range of runs, as one step. */
#pragma once

#include "store/undo/steps.h"

/* Gives `past` a set, which has no member if nothing stands. */
int range_step_find(const struct step_request *request, struct past_run *past, struct error *error);
