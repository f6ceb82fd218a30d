/* A file or a name that a call refers to, pinned by descriptors so that nothing can redirect the call. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>

/* Room for the longest name that any file system takes, and a slash. */
#define PLACE_NAME_MAX 1028
#define PLACE_PATH_MAX (PATH_MAX + PLACE_NAME_MAX + 8)

enum placement {
    PLACE_LOST, /* where it lies cannot be told */
    PLACE_KNOWN,
    PLACE_NAMELESS, /* a pipe, a socket, a memfd, a file with no links, or a writable one whose path is too long */
};

struct place {
    int folder; /* -1 where the file was reached by a descriptor or a dot */
    int fd;     /* O_PATH; -1 if it is absent, or if only the name matters */
    bool exists;
    bool slash; /* the path ended in a slash */
    bool dots;  /* it ended in ".", ".." or the root, which no call makes or removes */
    bool by_descriptor;
    bool is_open;  /* `fd` is the caller's own open file instead, which spares the way through /proc */
    bool abridged; /* `path` has its middle left out */
    enum placement placement;
    /* From whoever resolved it, if renames can come between that and its use; see place_refresh(). */
    bool (*refresh)(struct place *place);
    const void *resolver;
    unsigned renames; /* how many the resolver had made by then */
    struct stat st;
    char name[PLACE_NAME_MAX];
    char path[PLACE_PATH_MAX]; /* as the policy knows it */
};

void place_free(struct place *place);

/*
 * Brings `path` up to date with the renames that have been made since the place was resolved. False if the pinned file
 * no longer has that name.
 */
bool place_refresh(struct place *place);

/* The buffers are large, so they are left as they are. */
#define auto_place(variable)                                    \
    __attribute__((cleanup(place_free))) struct place variable; \
    memset(&(variable), 0, offsetof(struct place, name) + 1);   \
    (variable).folder = (variable).fd = -1
