#include "supervisor/guard/index_stats.h"

#include <arpa/inet.h>

#include "base/inode_set.h"
#include "base/io.h"
#include "base/os/linux/digest.h"
#include "base/text.h"

#define INDEX_MAGIC "DIRC"
#define MAX_INDEX_BYTES (1 << 30)

/* The start of an entry, in every version of gitformat-index(5). */
struct entry_stat {
    struct {
        uint32_t ctime[2], mtime[2], device, inode;
    } identity;
    uint32_t mode, uid, gid, size;
};

void index_stats_add(struct index_stats *stats, const struct stat *seen, const char *path)
{
    struct index_stat added = { .seen = *seen };

    if (seen->st_mode && lstat(path, &added.installed) == 0 &&
        array_grow(&stats->items, stats->count, sizeof(added)) == 0)
        stats->items[stats->count++] = added;
}

void index_stats_free(struct index_stats *stats)
{
    free(stats->items);
}

static struct entry_stat entry_for(const struct stat *st)
{
    return (struct entry_stat){
        .identity = { .ctime = { htonl((uint32_t)st->st_ctim.tv_sec), htonl((uint32_t)st->st_ctim.tv_nsec) },
                      .mtime = { htonl((uint32_t)st->st_mtim.tv_sec), htonl((uint32_t)st->st_mtim.tv_nsec) },
                      .device = htonl((uint32_t)st->st_dev),
                      .inode = htonl((uint32_t)st->st_ino) },
        .uid = htonl(st->st_uid),
        .gid = htonl(st->st_gid),
        .size = htonl((uint32_t)st->st_size)
    };
}

/* Found by what it says of its file, which needs no knowledge of how each version spells paths. */
static char *find_entry(const struct buf *index, const struct stat *seen)
{
    struct entry_stat wanted = entry_for(seen);

    return memmem(index->data, index->length - sizeof(wanted), &wanted.identity, sizeof(wanted.identity));
}

/* The size of the hash that ends it; 0 if index.skipHash has left zeros, and -1 if the hash is wrong. */
static int hash_size_of(const struct buf *index)
{
    static const unsigned char zeros[SHA1_BYTES];
    static const int sizes[] = { SHA1_BYTES, SHA256_BYTES };
    const char *end = index->data + index->length;
    unsigned char digest[SHA256_BYTES];

    if (memcmp(end - sizeof(zeros), zeros, sizeof(zeros)) == 0)
        return 0;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        digest_bytes(index->data, index->length - (size_t)sizes[i], digest, (size_t)sizes[i]);
        if (memcmp(end - sizes[i], digest, (size_t)sizes[i]) == 0)
            return sizes[i];
    }
    return -1;
}

static bool correct(const struct index_stats *stats, struct buf *index)
{
    int hash_size = -1;

    for (size_t i = 0; i < stats->count; i++) {
        struct entry_stat installed = entry_for(&stats->items[i].installed);
        char *entry = find_entry(index, &stats->items[i].seen);

        if (!entry)
            continue;
        if (hash_size < 0)
            hash_size = hash_size_of(index);
        if (hash_size < 0)
            return false;
        memcpy(&installed.mode, entry + offsetof(struct entry_stat, mode), sizeof(installed.mode));
        memcpy(entry, &installed, sizeof(installed));
    }
    if (hash_size > 0) {
        size_t length = index->length - (size_t)hash_size;

        digest_bytes(index->data, length, (unsigned char *)index->data + length, (size_t)hash_size);
    }
    return hash_size >= 0;
}

bool index_stats_correct(const struct index_stats *stats, const struct place *file, struct buf *index)
{
    char magic[sizeof(INDEX_MAGIC)] = "";
    auto_close int fd = -1;
    struct stat st;

    if (stats->count && S_ISREG(file->st.st_mode))
        fd = openat(file->folder, file->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &st) < 0 || inode_key(&st) != inode_key(&file->st))
        return false;
    if (pread(fd, magic, strlen(INDEX_MAGIC), 0) < 0 || !text_equal(magic, INDEX_MAGIC))
        return false;
    if (read_all(fd, MAX_INDEX_BYTES, index) < 0 || index->length < sizeof(struct entry_stat) + SHA256_BYTES)
        return false;
    return correct(stats, index);
}
