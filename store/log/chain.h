/*
 * The hash chain of a log. Each line ends in ,"hash":"HEX"} where HEX is the SHA-256 of the previous line's HEX
 * (nothing, for the first line) followed by this line up to that comma.
 */
#pragma once

#include "base/os/sha256.h"

#define HASH_OPENING ",\"hash\":\""
#define HASH_CLOSING "\"}\n"
