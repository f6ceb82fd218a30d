/*
 * Remembers which repositories runs have made, so that later runs can tell them from the user's. Each has a symbolic
 * link in REPOSITORIES_FOLDER, named after the birth of its `.git`, whose text is the format's version, 1, a colon, and
 * the path of that `.git`.
 */
#pragma once

#include "policy/world.h"

/* `run` is a run's open folder, through which a session reaches the state folder too. */
void made_repository_note(int run, const char *dot_git);

bool made_repository_is_noted(const struct world *world, const char *dot_git);

/* Forgets those that are over two weeks old, and no longer at their paths. */
void made_repositories_expire(const struct world *world);
