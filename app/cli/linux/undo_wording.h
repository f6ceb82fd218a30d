/* What stile undo and stile redo say. */
#pragma once

#include "store/undo/undo.h"

/* Ends in saying that nothing was done. */
void print_undo_obstacle(const struct undo *undo);

/* Returns whether the undo would be whole. */
bool print_undo_preview(struct undo *undo);

void print_undo_outcome(struct undo *undo);
