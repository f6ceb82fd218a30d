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
    PLACE_NAMELESS, /* a pipe, a socket, a memfd, a file with no links, or one of the broker's `deep_files` */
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
    const struct broker *broker; /* that resolved it, or NULL */
    unsigned renames;            /* the broker's count at that time */
    struct stat st;
    char name[PLACE_NAME_MAX];
    char path[PLACE_PATH_MAX]; /* as the policy knows it */
};

/* The name under which the kernel reopens a pinned file: whole, and relative to /proc/self/fd. */
struct pin_name {
    char path[32];
};

struct pin_name pin_name(int fd);
#define PIN_PATH(fd) (pin_name(fd).path)
#define PIN_LINK(fd) (pin_name(fd).path + sizeof("/proc/self/fd"))

/*
 * Replaces a folder by one above it whose path is still past PATH_MAX, and returns how many levels that is. Each try at
 * naming such a folder is slow, so this goes in strides, and may stop a few levels short.
 */
size_t skip_unnamed_folders(int *folder);

void place_free(struct place *place);

/*
 * Brings `path` up to date with the renames that the broker has made since the place was resolved. False if the pinned
 * file no longer has that name.
 */
bool place_refresh(struct place *place);

/* False if a rename between these two folders is sure to fail with EXDEV. */
bool on_same_mount(int a, int b);

/* The buffers are large, so they are left as they are. */
#define auto_place(variable)                                    \
    __attribute__((cleanup(place_free))) struct place variable; \
    memset(&(variable), 0, offsetof(struct place, name) + 1);   \
    (variable).folder = (variable).fd = -1
