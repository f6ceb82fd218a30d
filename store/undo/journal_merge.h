/* Reads the journals of a set into one change tree. Runs that overlapped take turns, by the times in their journals. */
#pragma once

#include "store/undo/path_choice.h"

/* `runs` is their folder. Leaves out what is undone already. `choice`, which is optional, is shown each record. */
int journals_merge(const struct run_set *set, int runs, struct path_choice *choice, struct change_tree *tree);
