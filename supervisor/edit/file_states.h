/* Looks at the files of an edit, and keeps them where the system and the settings have undo. */
#pragma once

#include "supervisor/edit/edit_request.h"

/* Whether edits are kept for undo. */
bool edits_are_kept(const struct setup *setup);

/* The state of what is at `path`, with a mode of 0 if nothing is. */
struct file_state edit_look_at(const char *path);

bool edit_states_equal(const struct file_state *a, const struct file_state *b);

/* Appends the request's targets, each after the folders that it lacks. */
int edit_list_files(const struct edit_request *request, struct pending_edit *edit);

/* Takes the file as it is now for its state before the edit. Fails as edit_undo.keep() does. */
int edit_take_before(const struct setup *setup, const struct pending_edit *edit, struct edited_file *file,
                     bool is_removal);
