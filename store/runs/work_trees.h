/* Tells which projects are work trees of one git repository. An agent that enters one is still at the same job. */
#pragma once

#include "store/runs/runs.h"

/* Whether a project of `start` is a work tree of one of the setup's repositories, or lay in its checkout and is gone.
 */
bool started_in_work_tree_beside(const json_t *start, const struct setup *setup);
