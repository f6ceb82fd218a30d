/* The log's hash, from the system's own SHA-256. */
#include "store/log/chain.h"

#include <CommonCrypto/CommonDigest.h>
#include <stdio.h>
#include <string.h>

void chain_hash(const char *previous, const char *bytes, size_t length, char hash[HASH_SIZE])
{
    unsigned char digest[CC_SHA256_DIGEST_LENGTH];
    CC_SHA256_CTX context;

    CC_SHA256_Init(&context);
    CC_SHA256_Update(&context, previous, (CC_LONG)strlen(previous));
    CC_SHA256_Update(&context, bytes, (CC_LONG)length);
    CC_SHA256_Final(digest, &context);
    for (size_t i = 0; i < sizeof(digest); i++)
        snprintf(hash + 2 * i, HASH_SIZE - 2 * i, "%02x", digest[i]);
}
