/* The paths by which a look at past runs is narrowed. */
#pragma once

#include "policy/settings/setup.h"

/* Appends a path as a log or a journal would spell it. A link stands for itself, and for what it leads to. */
int add_given_path(struct strv *paths, const struct setup *setup, const char *text);
