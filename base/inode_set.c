#include "base/inode_set.h"

void inode_set_init(struct inode_set *set)
{
    *set = (struct inode_set){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void inode_set_free(struct inode_set *set)
{
    number_map_free(&set->inodes);
}

void inode_set_add(struct inode_set *set, const struct stat *st)
{
    pthread_mutex_lock(&set->lock);
    if (set->inodes.count == INODE_SET_LIMIT || !number_map_add(&set->inodes, inode_key(st)))
        set->overflowed = true;
    pthread_mutex_unlock(&set->lock);
}

void inode_set_remove(struct inode_set *set, const struct stat *st)
{
    pthread_mutex_lock(&set->lock);
    number_map_remove(&set->inodes, inode_key(st));
    pthread_mutex_unlock(&set->lock);
}

bool inode_set_has(struct inode_set *set, const struct stat *st)
{
    bool found;

    pthread_mutex_lock(&set->lock);
    found = number_map_find(&set->inodes, inode_key(st));
    pthread_mutex_unlock(&set->lock);
    return found;
}
