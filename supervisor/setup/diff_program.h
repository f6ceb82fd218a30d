/* Finds a `diff` that no sandboxed command can have put there. */
#pragma once

#include "base/error.h"

int find_diff_program(char **ret, struct error *error);
