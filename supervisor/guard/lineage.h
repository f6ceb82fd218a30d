/* The chain of processes that led to a caller. */
#pragma once

#include "base/json.h"
#include "tracer/linux/caller.h"

#define MAX_LINEAGE 64

/* A process, and not just its number, which another may get later. */
struct member {
    pid_t pid;
    unsigned long long started;
};

/* The caller's process first, the command's last. */
struct lineage {
    struct member members[MAX_LINEAGE];
    size_t count;
};

void lineage_of(struct caller *caller, struct lineage *lineage);
bool lineage_has(const struct lineage *lineage, struct member member);

/* Whether any of them is git. */
bool lineage_has_git(const struct lineage *lineage);

/* Whether any of them is a script or a build tool, so that the command was not simply typed. */
bool lineage_has_script(const struct lineage *lineage);

/* Their programs, the command's first. A fork that still runs its parent's program is not listed again. */
json_t *lineage_chain(const struct lineage *lineage);
