#include "policy/paths/sketch.h"

#include "base/cleanup.h"
#include "policy/paths/pattern.h"

/* The two cases of a letter differ only in this. */
#define CASE_BIT 0x20U

/* Every byte with four bits set. */
static const uint8_t codes[] = {
    0x0f, 0x17, 0x1b, 0x1d, 0x1e, 0x27, 0x2b, 0x2d, 0x2e, 0x33, 0x35, 0x36, 0x39, 0x3a, 0x3c, 0x47, 0x4b, 0x4d,
    0x4e, 0x53, 0x55, 0x56, 0x59, 0x5a, 0x5c, 0x63, 0x65, 0x66, 0x69, 0x6a, 0x6c, 0x71, 0x72, 0x74, 0x78, 0x87,
    0x8b, 0x8d, 0x8e, 0x93, 0x95, 0x96, 0x99, 0x9a, 0x9c, 0xa3, 0xa5, 0xa6, 0xa9, 0xaa, 0xac, 0xb1, 0xb2, 0xb4,
    0xb8, 0xc3, 0xc5, 0xc6, 0xc9, 0xca, 0xcc, 0xd1, 0xd2, 0xd4, 0xd8, 0xe1, 0xe2, 0xe4, 0xe8, 0xf0,
};

/* By its length and three of its bytes, as reading them all would take longer than the rest of adding a rule. */
static uint8_t code_of_name(const char *name, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)name;
    uint32_t hash = (uint32_t)length;

    if (length)
        hash ^= (bytes[length > 1] | CASE_BIT) << 8 | (bytes[length / 2] | CASE_BIT) << 16 |
                (bytes[length - 1] | CASE_BIT) << 24;
    hash *= 0x9e3779b1U;
    return codes[(uint64_t)hash * COUNT(codes) >> 32];
}

/* Of the names that end within the first `known` bytes. */
static uint64_t sketch_names(const char *text, size_t known, uint8_t flipped)
{
    const char *end = text + known;
    uint64_t sketch = 0;

    for (unsigned shift = 0; shift < 64; shift += 8) {
        const char *name = text + (*text == '/');

        if (name >= end)
            break;
        text = memchr(name, '/', (size_t)(end - name));
        if (!text && *end)
            break;
        if (!text)
            text = end;
        sketch |= (uint64_t)(code_of_name(name, (size_t)(text - name)) ^ flipped) << shift;
    }
    return sketch;
}

uint64_t sketch_of_pattern(const char *pattern)
{
    return sketch_names(pattern, pattern_plain_length(pattern), 0);
}

uint64_t sketch_of_path(const char *path)
{
    return sketch_names(path, strlen(path), 0xff);
}
