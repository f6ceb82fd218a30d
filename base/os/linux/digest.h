/* The two hashes with which git ends its files, as bytes. */
#pragma once

#include <stddef.h>

#define SHA1_BYTES 20
#define SHA256_BYTES 32

/* `size` is one of the two, and picks the hash. */
void digest_bytes(const void *bytes, size_t length, unsigned char *digest, size_t size);
