#include "store/undo/made.h"

#include <fcntl.h>
#include <time.h>

#include "store/undo/record.h"

#define MAX_REMEMBERED 98000

void made_init(struct made *made)
{
    *made = (struct made){ PTHREAD_MUTEX_INITIALIZER };
    clock_gettime(CLOCK_REALTIME, &made->since);
}

bool made_has(struct made *made, const struct stat *st)
{
    bool found;

    pthread_mutex_lock(&made->lock);
    found = number_map_find(&made->inodes, inode_key(st));
    pthread_mutex_unlock(&made->lock);
    return found;
}

bool made_likely(struct made *made, int folder, const char *name, const struct stat *st)
{
    struct statx born;

    if (made_has(made, st))
        return true;
    if (!made->overflowed || statx(folder, name, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &born) < 0 ||
        !(born.stx_mask & STATX_BTIME))
        return false;
    return born.stx_btime.tv_sec > made->since.tv_sec ||
           (born.stx_btime.tv_sec == made->since.tv_sec && born.stx_btime.tv_nsec > made->since.tv_nsec);
}

const struct stat *stat_made(const struct change *change, int result, struct stat *room)
{
    const struct place *place = change->at;

    if (change->kind != CHANGE_MAKE || result < 0)
        return NULL;
    if (change->opens)
        return fstat(result, room) == 0 ? room : NULL;
    return fstatat(place->folder, place->name, room, AT_SYMLINK_NOFOLLOW) == 0 ? room : NULL;
}

void made_note(struct made *made, const struct change *change, const struct stat *st)
{
    const struct place *lost = change_loses(change);
    /* A second name does not make a file new. */
    bool is_new = st && (S_ISDIR(st->st_mode) || st->st_nlink == 1);

    if (!lost && !is_new)
        return;
    pthread_mutex_lock(&made->lock);
    /* The next file may get its inode. */
    if (lost)
        number_map_remove(&made->inodes, inode_key(&lost->st));
    if (is_new && (made->inodes.count == MAX_REMEMBERED || !number_map_add(&made->inodes, inode_key(st))))
        made->overflowed = true;
    pthread_mutex_unlock(&made->lock);
}
