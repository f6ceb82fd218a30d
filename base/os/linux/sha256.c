#include "base/os/sha256.h"

#include <sha2.h>
#include <string.h>

void sha256_hex(const char *prefix, const char *bytes, size_t length, char hash[HASH_SIZE])
{
    SHA2_CTX context;

    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)prefix, strlen(prefix));
    SHA256Update(&context, (const uint8_t *)bytes, length);
    SHA256End(&context, hash);
}
