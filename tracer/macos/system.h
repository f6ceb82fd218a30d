/* What the Seatbelt back end needs of the system: system.c has the real thing, and the tests a stand-in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

const char *sandbox_exec_path(void);

/* The name of the system's build, such as 24F74. */
int system_build(char *name, size_t size);

/* Whether a Seatbelt sandbox holds this process. */
bool seatbelt_holds_process(void);
