/* What stile undo and stile redo say. */
#pragma once

#include "store/undo/undo.h"

/* Names what is in the way, and appends the sentence that ends that: what was not done, and the way on. */
void print_undo_obstacle(const struct undo *undo, struct buf *conclusion);

/* Returns whether the undo would be whole. With `quiet`, it prints only its warnings. */
bool print_undo_preview(struct undo *undo, bool quiet);

/* What could not be restored. */
void print_undo_shortfalls(const struct undo *undo);

void print_undo_outcome(struct undo *undo);
