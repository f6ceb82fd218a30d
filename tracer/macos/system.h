/* What the Seatbelt back end needs of the system: darwin/ has the real thing, and the tests a stand-in. */
#pragma once

#include <stddef.h>

const char *sandbox_exec_path(void);

/* The name of the system's build, such as 24F74. */
int system_build(char *name, size_t size);
