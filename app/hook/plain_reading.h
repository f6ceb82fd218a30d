/* The lines that agents run with no prompt, and would prompt for once they are rewritten. */
#pragma once

#include "policy/settings/setup.h"

/* Whether it only calls well-known programs that read, and names nothing outside the projects. */
bool is_plain_reading(const struct setup *setup, const char *text);
