/* Finds runs by a piece of text. */
#pragma once

#include "store/runs/run_facts.h"

/*
 * Whether the text, in any case, is part of the run's name, its task, a command that it started, a path or a host in
 * its log, or a path that it changed.
 */
bool run_mentions(const struct world *world, const struct run_facts *facts, const char *text);
