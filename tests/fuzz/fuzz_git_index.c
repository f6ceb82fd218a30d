/* A git index, which a sandboxed command can write and the supervisor then reads. */
#include "store/undo/formats.h"
#include "tests/fuzz/fuzz.h"

#define FIRST_ENTRY_AT 12
#define ENTRY_TIMES_SIZE 16

void fuzz_one(const char *bytes, size_t length)
{
    /* Of the exact size, so that a sanitizer sees any read past its end. */
    auto_free char *copy = malloc(length ? length : 1);
    uint32_t fingerprint;

    require(copy);
    memcpy(copy, bytes, length);
    fingerprint = git_index_fingerprint_of(copy, length);
    if (!fingerprint || memcmp(copy + FIRST_ENTRY_AT - 4, "\0\0\0\0", 4) == 0)
        return;
    memset(copy + FIRST_ENTRY_AT, 0x55, ENTRY_TIMES_SIZE);
    require(git_index_fingerprint_of(copy, length) == fingerprint);
}
