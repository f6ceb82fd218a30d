/*
 * The hash chain of a log. Each line ends in ,"hash":"HEX"} where HEX is the SHA-256 of the previous line's HEX
 * (nothing, for the first line) followed by this line up to that comma.
 */
#pragma once

#include <stddef.h>

#define HASH_SIZE 65
#define HASH_OPENING ",\"hash\":\""
#define HASH_CLOSING "\"}\n"

void chain_hash(const char *previous, const char *bytes, size_t length, char hash[HASH_SIZE]);
