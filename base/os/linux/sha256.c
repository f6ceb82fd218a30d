#include "store/log/chain.h"

#include <sha2.h>
#include <string.h>

void chain_hash(const char *previous, const char *bytes, size_t length, char hash[HASH_SIZE])
{
    SHA2_CTX context;

    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)previous, strlen(previous));
    SHA256Update(&context, (const uint8_t *)bytes, length);
    SHA256End(&context, hash);
}
