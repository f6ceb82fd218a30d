/* A set of files, known by device and inode, in bounded memory. Safe from many threads. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "base/number_map.h"

#define INODE_SET_LIMIT 98000

struct inode_set {
    pthread_mutex_t lock;
    struct number_map inodes;
    atomic_bool overflowed; /* some file could not be added */
};

/* One number for a file, to use as a key. */
static inline uint64_t inode_key(const struct stat *st)
{
    return (uint64_t)st->st_dev << 40 ^ st->st_ino;
}

void inode_set_init(struct inode_set *set);
void inode_set_free(struct inode_set *set);

void inode_set_add(struct inode_set *set, const struct stat *st);
void inode_set_remove(struct inode_set *set, const struct stat *st);
bool inode_set_has(struct inode_set *set, const struct stat *st);
