#include "base/os/sha256.h"

#include <CommonCrypto/CommonDigest.h>
#include <stdio.h>
#include <string.h>

void sha256_hex(const char *prefix, const char *bytes, size_t length, char hash[HASH_SIZE])
{
    unsigned char digest[CC_SHA256_DIGEST_LENGTH];
    CC_SHA256_CTX context;

    CC_SHA256_Init(&context);
    CC_SHA256_Update(&context, prefix, (CC_LONG)strlen(prefix));
    CC_SHA256_Update(&context, bytes, (CC_LONG)length);
    CC_SHA256_Final(digest, &context);
    for (size_t i = 0; i < sizeof(digest); i++)
        snprintf(hash + 2 * i, HASH_SIZE - 2 * i, "%02x", digest[i]);
}
