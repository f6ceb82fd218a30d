/* Tells which projects are work trees of one git repository. An agent that enters one is still at the same job. */
#pragma once

#include "policy/world.h"

/* Whether `other` is a work tree of the repository of `project`, or lay in its main checkout and is gone. */
bool is_work_tree_beside(const struct world *world, const char *other, const char *project);
