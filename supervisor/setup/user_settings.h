/* Decides which file holds the user's own settings, when variables name another than the usual one. */
#pragma once

#include "policy/settings/setup.h"

/*
 * Sets `world.settings` to the file that counts in full. That is never one that a sandboxed command could have written.
 * If the variables and the usual place disagree, `world.other_settings` is the other file. Its restrictions hold too,
 * so that no variable can shake them off.
 */
int choose_user_settings(struct setup *setup, struct error *error);
