/*
 * git notes each file's inode, times and size in its index, and takes a difference for an edit. For a draft it sees
 * those of another file than the one that is installed, so the index is corrected before git puts it in place.
 */
#pragma once

#include <sys/stat.h>

#include "base/buf.h"
#include "base/os/place.h"

struct index_stats {
    struct index_stat {
        struct stat seen, installed;
    } * items;
    size_t count;
};

/* `path` is where the draft has been installed. */
void index_stats_add(struct index_stats *stats, const struct stat *seen, const char *path);
void index_stats_free(struct index_stats *stats);

/* Reads the file into `index`, and corrects it there. False if it is no whole index, or has nothing to correct. */
bool index_stats_correct(const struct index_stats *stats, const struct place *file, struct buf *index);
