#include "store/undo/formats.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/number_map.h"
#include "base/os/linux/pin.h"

/* From gitformat-index(5). An entry has ten 32-bit numbers, an object's name, flags and a path. */
#define INDEX_HEADER_SIZE 12
#define ENTRY_NUMBERS_SIZE 40
#define ENTRY_MODE_AT 24
#define ENTRY_FLAG_EXTENDED 0x40
#define EXTENSION_HEADER_SIZE 8
#define SHA1_SIZE 20
#define SHA256_SIZE 32
#define MAX_INDEX_SIZE (64 << 20)

/* From SQLite's "Database File Format". */
#define SQLITE_MAGIC "SQLite format 3"
#define SQLITE_PAGE_SIZE_AT 16
#define SQLITE_PAGE_COUNT_AT 28

static uint32_t big_endian(const unsigned char *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* Hashes the entry at `at`, and returns where the next one starts; 0 if it does not fit before `end`. */
static size_t hash_entry(const unsigned char *bytes, size_t at, size_t end, size_t name_size, uint64_t *hash)
{
    bool compressed = big_endian(bytes + 4) == 4;
    size_t object = at + ENTRY_NUMBERS_SIZE, path = object + name_size + 2;
    const unsigned char *last = NULL;

    if (path > end)
        return 0;
    if (bytes[path - 2] & ENTRY_FLAG_EXTENDED)
        path += 2;
    /* In version 4 the path follows a number of varying length. */
    while (compressed && path < end && (bytes[path++] & 0x80))
        ;
    if (path < end)
        last = memchr(bytes + path, '\0', end - path);
    if (!last)
        return 0;
    *hash = hash_bytes(*hash, bytes + at + ENTRY_MODE_AT, sizeof(uint32_t));
    *hash = hash_bytes(*hash, bytes + object, (size_t)(last - bytes) - object);
    if (compressed)
        return (size_t)(last - bytes) + 1;
    return at + (((size_t)(last - bytes) - at + 8) & ~(size_t)7);
}

/* The file does not say which hash function names its objects, but only the right one leads to its very end. */
static uint32_t hash_index(const unsigned char *bytes, size_t length, size_t name_size)
{
    size_t at = INDEX_HEADER_SIZE, end = length - name_size;
    uint64_t hash = 0;

    if (length < INDEX_HEADER_SIZE + name_size)
        return 0;
    for (uint32_t left = big_endian(bytes + 8); left && at; left--)
        at = hash_entry(bytes, at, end, name_size, &hash);
    while (at && at + EXTENSION_HEADER_SIZE <= end && memcmp(bytes + at, "link", 4) != 0)
        at += EXTENSION_HEADER_SIZE + (size_t)big_endian(bytes + at + 4);
    if (at != end)
        return 0;
    return (uint32_t)hash | 1;
}

uint32_t git_index_fingerprint_of(const char *bytes, size_t length)
{
    uint32_t found = hash_index((const unsigned char *)bytes, length, SHA1_SIZE);

    if (found)
        return found;
    return hash_index((const unsigned char *)bytes, length, SHA256_SIZE);
}

uint32_t git_index_fingerprint(int fd)
{
    auto_buf index = { 0 };
    char magic[4];

    if (pread(fd, magic, sizeof(magic), 0) != sizeof(magic) || memcmp(magic, "DIRC", sizeof(magic)) != 0 ||
        lseek(fd, 0, SEEK_SET) < 0 || read_all(fd, MAX_INDEX_SIZE, &index) < 0)
        return 0;
    return git_index_fingerprint_of(index.data, index.length);
}

uint64_t sqlite_database_size(int fd)
{
    auto_close int file = open(PIN_PATH(fd), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    unsigned char header[SQLITE_PAGE_COUNT_AT + sizeof(uint32_t)];
    uint64_t page_size;

    if (pread(file, header, sizeof(header), 0) != sizeof(header) ||
        memcmp(header, SQLITE_MAGIC, sizeof(SQLITE_MAGIC)) != 0)
        return 0;
    page_size = big_endian(header + SQLITE_PAGE_SIZE_AT) >> 16;
    return (page_size == 1 ? 65536 : page_size) * big_endian(header + SQLITE_PAGE_COUNT_AT);
}
