/* SHA-256, from the system's own library. */
#pragma once

#include <stddef.h>

#define HASH_SIZE 65

/* The hash, in hexadecimal, of the text `prefix` followed by the bytes. */
void sha256_hex(const char *prefix, const char *bytes, size_t length, char hash[HASH_SIZE]);
