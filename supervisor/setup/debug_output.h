/* Switches on the output that $STILE_DEBUG asks for. */
#pragma once

#include "policy/settings/setup.h"

/*
 * "1" is stderr, "0" is off, and any other name a file to append to. That file is written with the user's rights and
 * holds names that a command chose, so a sandboxed command must have had no say in where it is.
 */
void debug_output_start(const struct setup *setup);
