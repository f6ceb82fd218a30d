#include "store/undo/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/sysmacros.h>

#include "base/number_map.h"
#include "base/text.h"
#include "store/layout.h"

#define RECORD_TYPES "NPTMCKWGDRIOSFALZU"
#define FIELDS 3

void record_add(struct buf *out, const struct record *record)
{
    const struct file_state *state = &record->state;
    const char *other = text_or(record->other, "");
    char head[160] = { (char)record->type, record->more ? '+' : '.', ' ', '0' };

    if (state->mode)
        snprintf(head + 3, sizeof(head) - 3, "%o %u %u %" PRIu64 " %" PRId64 " %" PRIu32 " %" PRIu64 " %" PRIu64,
                 state->mode, state->uid, state->gid, state->size, state->seconds, state->nanoseconds, state->inode,
                 state->birth);
    buf_add(out, head, strlen(head) + 1);
    buf_add(out, record->path, strlen(record->path) + 1);
    buf_add(out, other, strlen(other) + 1);
}

size_t record_length(const char *bytes, size_t length)
{
    size_t used = 0;

    for (int i = 0; i < FIELDS; i++) {
        const char *end = memchr(bytes + used, '\0', length - used);

        if (!end)
            return 0;
        used = (size_t)(end - bytes) + 1;
    }
    return used;
}

ssize_t record_parse(const char *bytes, size_t length, struct record *ret)
{
    enum { MODE, UID, GID, SIZE, SECONDS, NANOSECONDS, INODE, BIRTH, NUMBERS };
    size_t used = record_length(bytes, length);
    uint64_t numbers[NUMBERS] = { 0 };
    char *at;

    if (!used)
        return 0;
    if (strlen(bytes) < 4 || !strchr(RECORD_TYPES, bytes[0]) || !strchr("+.", bytes[1]))
        return -EBADMSG;
    at = (char *)bytes + 2;
    for (int i = 0; i < NUMBERS && *at; i++)
        numbers[i] = strtoull(at, &at, i == MODE ? 8 : 10);
    if (*at)
        return -EBADMSG;
    *ret = (struct record){
        .type = (enum record_type)bytes[0],
        .more = bytes[1] == '+',
        .state = { .mode = (mode_t)numbers[MODE],
                   .uid = (uid_t)numbers[UID],
                   .gid = (gid_t)numbers[GID],
                   .nanoseconds = (uint32_t)numbers[NANOSECONDS],
                   .seconds = (int64_t)numbers[SECONDS],
                   .size = numbers[SIZE],
                   .inode = numbers[INODE],
                   .birth = numbers[BIRTH] },
        .path = at + 1,
        .other = at + 1 + strlen(at + 1) + 1,
    };
    return (ssize_t)used;
}

int file_state_at(int folder, const char *name, struct file_state *ret, struct file_details *ret_details)
{
    struct statx st;

    if (statx(folder, name, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &st) < 0)
        return last_error();
    *ret = (struct file_state){ .mode = st.stx_mode,
                                .uid = st.stx_uid,
                                .gid = st.stx_gid,
                                .nanoseconds = st.stx_mtime.tv_nsec,
                                .seconds = st.stx_mtime.tv_sec,
                                .size = st.stx_size,
                                .inode = st.stx_ino };
    if (st.stx_mask & STATX_BTIME)
        ret->birth = (uint64_t)st.stx_btime.tv_sec * 1000000000 + st.stx_btime.tv_nsec;
    /* Inode numbers repeat across file systems. */
    ret->birth ^= (uint64_t)st.stx_dev_major << 52 ^ (uint64_t)st.stx_dev_minor << 32;
    if (ret_details) {
        struct stat identity = { .st_dev = makedev(st.stx_dev_major, st.stx_dev_minor), .st_ino = st.stx_ino };

        *ret_details = (struct file_details){ .links = st.stx_nlink,
                                              .key = inode_key(&identity),
                                              .changed = { st.stx_ctime.tv_sec, st.stx_ctime.tv_nsec } };
    }
    return 0;
}

uint64_t file_state_key(const struct file_state *state)
{
    const uint64_t numbers[] = { state->inode, state->birth };

    return hash_bytes(0, numbers, sizeof(numbers)) | 1;
}

uint32_t contents_fingerprint(const struct file_state *state)
{
    const uint64_t numbers[] = { state->size, (uint64_t)state->seconds, state->nanoseconds };

    return (uint32_t)hash_bytes(0, numbers, sizeof(numbers));
}

uint32_t stat_fingerprint(const struct stat *st)
{
    return contents_fingerprint(&(struct file_state){
        .size = (uint64_t)st->st_size, .seconds = st->st_mtim.tv_sec, .nanoseconds = (uint32_t)st->st_mtim.tv_nsec });
}

struct kept_name kept_name(const struct file_state *state, bool later, uint32_t fingerprint)
{
    struct kept_name name;
    int length = snprintf(name.text, sizeof(name.text), "%" PRIx64 "-%" PRIx64, state->inode, state->birth);

    if (later)
        snprintf(name.text + length, sizeof(name.text) - (size_t)length, "-%" PRIx32, fingerprint);
    return name;
}

struct kept_name kept_name_in(const char *run, struct kept_name name)
{
    struct kept_name path;

    if (!run)
        return name;
    snprintf(path.text, sizeof(path.text), "%.22s/" KEPT_FOLDER "/%.48s", run, name.text);
    return path;
}

uint64_t kept_name_key(const char *name)
{
    return hash_bytes(0, name, strlen(name));
}
