/* The places that are an agent's own: its notes, which it may write, and its settings, which no edit may. */
#pragma once

#include "app/hook/edit.h"
#include "supervisor/edit/edit_request.h"

/* Sets the target's `owner`, and what goes with it. */
void edit_find_owner(const struct edit_call *call, struct edit_target *target);
