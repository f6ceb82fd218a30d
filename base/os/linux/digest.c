#include "base/os/linux/digest.h"

#include <sha1.h>
#include <sha2.h>

void digest_bytes(const void *bytes, size_t length, unsigned char *digest, size_t size)
{
    SHA1_CTX sha1;
    SHA2_CTX sha256;

    if (size == SHA1_BYTES) {
        SHA1Init(&sha1);
        SHA1Update(&sha1, bytes, length);
        SHA1Final(digest, &sha1);
        return;
    }
    SHA256Init(&sha256);
    SHA256Update(&sha256, bytes, length);
    SHA256Final(digest, &sha256);
}
