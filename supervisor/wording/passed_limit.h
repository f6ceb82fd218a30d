/* What stile says when a limit has ended the command. */
#pragma once

#include "policy/settings/limits.h"
#include "supervisor/wording/ways.h"

/* One line, with the limit and the way to raise it. */
void print_passed_limit(const struct reader *reader, enum limit passed);
