#include "base/os/token.h"

#include <sys/random.h>

#include "base/cleanup.h"

int random_token(char token[RANDOM_TOKEN_SIZE])
{
    unsigned char bytes[RANDOM_TOKEN_SIZE / 2];

    if (getentropy(bytes, sizeof(bytes)) < 0)
        return last_error();
    for (size_t i = 0; i < sizeof(bytes); i++)
        snprintf(token + 2 * i, 3, "%02x", bytes[i]);
    return 0;
}
