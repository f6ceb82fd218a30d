#include "tracer/linux/kept_sockets.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/os/linux/listeners.h"
#include "base/os/linux/proc.h"
#include "base/os/tree.h"

/* For so long, one that no call has named may still be on its way to the caller. */
#define HANDOVER_MS 5000
#define SWEEP_MS 1000
#define LEAST_TO_SWEEP 64
#define MAX_PASSES 8

struct record {
    ino_t inode;
    int fd;
    int64_t made_at;
    bool has_arrived, is_bound, is_held;
};

static void drop(struct kept_sockets *kept, ino_t socket)
{
    auto_free struct record *record = number_map_find_record(&kept->sockets, socket);

    if (record)
        close(record->fd);
    number_map_remove(&kept->sockets, socket);
}

static void mark_held_by(struct kept_sockets *kept, pid_t pid)
{
    auto_closedir DIR *descriptors = process_open_descriptors(process_living_thread(pid));

    for (const char *name; descriptors && (name = next_name(descriptors));) {
        struct record *record = number_map_find_record(&kept->sockets, socket_inode_at(dirfd(descriptors), name));

        if (record)
            record->is_held = true;
    }
}

/* A process can fork and then close its own descriptor meanwhile, so the list is read until it has no new one. */
static void mark_held(struct kept_sockets *kept)
{
    auto_pids processes = { 0 };
    size_t done = 0;

    for (int pass = 0; pass < MAX_PASSES; pass++) {
        tree_list_descendants(getpid(), &processes);
        if (done == processes.count)
            return;
        for (; done < processes.count; done++)
            mark_held_by(kept, processes.items[done]);
    }
}

static void sweep(struct kept_sockets *kept)
{
    int64_t now = now_ms();
    auto_buf closed = { 0 };

    mark_held(kept);
    for (size_t i = 0; i < kept->sockets.capacity; i++) {
        struct record *record = number_map_record_at(&kept->sockets, i);

        if (!record)
            continue;
        if (!record->is_held && (record->has_arrived || now - record->made_at > HANDOVER_MS))
            buf_add(&closed, &record->inode, sizeof(record->inode));
        record->has_arrived |= record->is_held;
        record->is_held = false;
    }
    for (size_t i = 0; i < closed.length / sizeof(ino_t); i++)
        drop(kept, ((const ino_t *)closed.data)[i]);
    kept->left_by_sweep = kept->sockets.count;
    kept->swept_at = now_ms();
}

static bool sweep_is_due(const struct kept_sockets *kept)
{
    size_t count = kept->sockets.count;

    return count >= 2 * kept->left_by_sweep + LEAST_TO_SWEEP || (count && now_ms() - kept->swept_at > SWEEP_MS);
}

/* A thread that asks for another socket has got its last one. */
static void note_maker(struct kept_sockets *kept, struct socket_maker maker)
{
    struct socket_maker *slot = &kept->makers[maker.thread % MAKER_SLOTS];
    struct record *last = NULL;

    if (slot->thread == maker.thread)
        last = number_map_find_record(&kept->sockets, slot->latest);
    if (last)
        last->has_arrived = true;
    *slot = maker;
}

int kept_sockets_add(struct kept_sockets *kept, int fd, pid_t thread)
{
    auto_close int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    struct record *record;
    struct stat st;

    if (copy < 0 || fstat(copy, &st) < 0)
        return last_error();
    pthread_mutex_lock(&kept->lock);
    note_maker(kept, (struct socket_maker){ .thread = thread, .latest = st.st_ino });
    if (!kept->swept_at)
        kept->swept_at = now_ms();
    if (sweep_is_due(kept))
        sweep(kept);
    drop(kept, st.st_ino);
    record = number_map_add_record(&kept->sockets, st.st_ino, sizeof(*record));
    if (record)
        *record = (struct record){ .inode = st.st_ino, .fd = take_fd(&copy), .made_at = now_ms() };
    pthread_mutex_unlock(&kept->lock);
    return record ? 0 : -ENOMEM;
}

int kept_sockets_open(struct kept_sockets *kept, ino_t socket)
{
    struct record *record;
    int fd = -ENOENT;

    pthread_mutex_lock(&kept->lock);
    record = number_map_find_record(&kept->sockets, socket);
    if (record) {
        record->has_arrived = true;
        fd = or_errno(fcntl(record->fd, F_DUPFD_CLOEXEC, 0));
    }
    pthread_mutex_unlock(&kept->lock);
    return fd;
}

void kept_sockets_drop(struct kept_sockets *kept, ino_t socket)
{
    pthread_mutex_lock(&kept->lock);
    drop(kept, socket);
    pthread_mutex_unlock(&kept->lock);
}

static bool has_bound_socket(const struct kept_sockets *kept)
{
    for (size_t i = 0; i < kept->sockets.capacity; i++) {
        const struct record *record = number_map_record_at(&kept->sockets, i);

        if (record && record->is_bound)
            return true;
    }
    return false;
}

void kept_sockets_prepare_bind(struct kept_sockets *kept, ino_t socket)
{
    struct record *record;

    pthread_mutex_lock(&kept->lock);
    if (has_bound_socket(kept))
        sweep(kept);
    record = number_map_find_record(&kept->sockets, socket);
    if (record)
        record->is_bound = record->has_arrived = true;
    pthread_mutex_unlock(&kept->lock);
}
