/* Starts the running program again, as a helper. */
#pragma once

#include <sys/types.h>

struct self_spawn {
    char *const *argv;
    char *const *environment; /* NULL for this process's own */
    const char *cwd;          /* likewise */
    int link;                 /* becomes its standard input and output; its errors go nowhere */
};

/* It starts with no signal blocked. */
int spawn_self(const struct self_spawn *request, pid_t *ret);
