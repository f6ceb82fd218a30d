/* Gives a file the state that a record has for it. */
#pragma once

#include "store/undo/record.h"

/* Gives an open or pinned file the owner, as far as it may, and the mode and the time of `state`. */
int file_state_apply(int fd, const struct file_state *state);

/* The time alone. */
int file_state_apply_time(int fd, const struct file_state *state);
