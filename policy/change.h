/* A change to the disk that is about to be made, by the broker or by an undo. */
#pragma once

#include <stdint.h>

#include "base/os/place.h"
#include "policy/op.h"

enum change_kind {
    CHANGE_MAKE,  /* `at` does not exist yet */
    CHANGE_WRITE, /* its contents may change */
    CHANGE_META,
    CHANGE_REMOVE,
    CHANGE_MOVE, /* to `to`, which it may replace */
    CHANGE_SWAP,
};

/* What a CHANGE_WRITE does to the contents that are there. */
enum writing {
    WRITING_OVER,     /* it discards them, or is for nothing but overwriting them */
    WRITING_ANYWHERE, /* it may or may not change them, as a database does */
    WRITING_UNLIKELY, /* it could change them, but is opened to read and append, or as `touch` does */
    WRITING_AT_END,
};

struct change {
    enum change_kind kind;
    enum op op; /* for the log */
    struct place *at, *to;
    struct place *linked; /* the file to which `at` becomes a hard link */
    bool has_other_names; /* for an undo, which links `at` to a kept file and does not know them */
    enum writing writing;
    uint64_t spared; /* for WRITING_OVER, how many bytes at the start stay */
    bool opens;      /* the result is a descriptor of the file */
};

/* What makes the change. `make` returns the call's result, or -errno. */
struct change_maker {
    int (*make)(void *context);
    void *context;
};

/* The file that a change leaves with no name, or NULL. */
const struct place *change_loses(const struct change *change);

/* The file or folder whose contents a change puts at stake. */
const struct place *change_victim(const struct change *change);
