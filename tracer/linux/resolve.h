/* Resolves a path as the caller's own call would, to pinned descriptors and the path that the policy judges. */
#pragma once

#include "tracer/linux/trap.h"

enum lookup {
    LOOKUP_NAME,     /* only the folder is pinned: the call makes, moves or removes the name itself */
    LOOKUP_NOFOLLOW, /* the file is pinned too */
    LOOKUP_FOLLOW,
};

/* An absent last name is no error. On success the thread acts as the caller. */
int path_resolve(struct trap *trap, const struct operand *operand, enum lookup lookup, struct place *place);

/* Like path_resolve(), for a call that needs the file to exist. */
int path_resolve_existing(struct trap *trap, const struct operand *operand, bool follow, struct place *place);

/* The same for a call that only reads or runs the file. Its folder may stay unpinned, which takes fewer calls. */
int path_resolve_file(struct trap *trap, const struct operand *operand, bool follow, struct place *place);

/* Lets place_locate() place `fd`, which was just opened for writing at `place`, should its path be too long to read. */
void remember_if_deep(struct broker *broker, const struct place *place, int fd);

/* The rest are the steps of path_resolve(). */

/* Looks at the place's name in its folder. */
int place_inspect_name(enum lookup lookup, struct place *place);

/* Follows `path` one name at a time from `start`, for what the kernel cannot do on the caller's behalf. */
int path_walk(struct trap *trap, int start, const char *path, enum lookup lookup, struct place *place);

/* Fills in `path` and `placement` from the descriptors. */
void place_locate(const struct broker *broker, struct place *place);

/* The `refresh` of a place that the broker has resolved. */
bool place_locate_again(struct place *place);

/* Rewrites a path in a project that was moved during the run to where the rules know it. */
void follow_moved_projects(const struct broker *broker, struct place *place);

bool in_procfs(int fd, const struct stat *st);
