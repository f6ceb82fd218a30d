/* The lines that agents run with no prompt, and would prompt for once they are rewritten. */
#pragma once

#include "supervisor/risk/plan.h"

/* Whether it only calls well-known programs that read, and names nothing outside the projects. */
bool plan_is_plain_reading(const struct plan *plan);
