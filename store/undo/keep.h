/* Keeps the contents of files that are about to be lost, in a run's own folder. Safe from many threads. */
#pragma once

#include <stdatomic.h>

#include "store/undo/record.h"

/* Besides 0 and -errno, keeping a file may end in one of these. */
#define KEPT_AS_LATER_COPY 1   /* see kept_name() */
#define KEEP_TOO_LARGE (-6000) /* past history.maxFileMiB */
#define KEEP_TOO_MUCH (-6001)  /* the run's copies would pass history.maxMiB */

/* In memory that the front sees too. */
struct keep_totals {
    _Atomic uint64_t bytes, copied;
};

struct kept_store {
    int folder; /* KEPT_FOLDER */
    double max_file_bytes, max_copied_bytes;
    struct keep_totals *totals;
};

/* For a file whose name is about to go: by a link, which takes no time and no room. */
int keep_by_link(const struct kept_store *store, int folder, const char *name, const struct file_state *state);

/* The same for a version that is not the old one. Returns 0 or -errno. */
int keep_later_link(const struct kept_store *store, int folder, const char *name, const struct file_state *state);

/* For a pinned file that lives on. A link that was made to it earlier gives way to the copy. */
int keep_by_copy(const struct kept_store *store, int pinned, const struct file_state *state);

/* For a file of which there is a copy: whether that holds the same bytes as the file does now. */
bool keep_has_equal_copy(const struct kept_store *store, int folder, const char *name, const struct file_state *state);

/* Puts a link to the file in place of that copy. */
int keep_link_instead(const struct kept_store *store, int folder, const char *name, const struct file_state *state);

/* Why a file could not be kept, as a clause. */
const char *keep_failure_text(int failure);
