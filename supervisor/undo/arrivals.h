/*
 * What a run moved from a place outside its projects goes back there, and that may be a temporary folder. These are the
 * files that would take somebody's later work along.
 */
#pragma once

#include "supervisor/undo/past.h"

/* Adds the present paths of the regular files, at the node or below it, that have been written since the run. */
int find_written_arrivals(struct past_run *past, const struct node *node, struct strv *paths);
