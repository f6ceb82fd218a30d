/* Keeps the files of an edit before the tool runs, and makes a run's journal of them afterwards. */
#pragma once

#include "store/edits/edit_undo.h"

extern const struct edit_undo edit_undo;
