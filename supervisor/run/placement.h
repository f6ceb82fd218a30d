/* Decides before the command starts whether it runs inside, outside or not at all, and asks what that takes. */
#pragma once

#include "supervisor/run/front.h"

/* Sets the first attempt's `outside` and what goes with it or, for a command that is not to run, the result. */
int place_command(struct front *front, struct error *error);
