/* is_secret_name() of secrets.h. */
#include <ctype.h>

#include "base/text.h"
#include "policy/secrets/secrets.h"

#define MAX_NAME 80

/* A name is judged by its parts: GITHUB_TOKEN, api-key and clientSecret have two each. */
static const char *const secret_endings[] = { "password", "passwd", "passphrase", "token", "secret", "apikey" };
static const char secret_last[] = "pass sshpass storepass keypass auth authorization bearer cookie credentials";
static const char secret_last_of_several[] = "pwd pw pat";
static const char secret_keys[] = "api access private license master encryption signing account app auth subscription";
static const char harmless_first[] = "no ask use with without show skip enable disable max num";
static const char harmless_last[] = "file path dir stdin fd env url uri endpoint name id type count limit length size "
                                    "ttl command cmd helper store prompt";

/* Copies the part at `*at` in lower case, and moves on. Returns its length, which is 0 at the end. */
static size_t next_part(const char *name, size_t length, size_t *at, char *part)
{
    size_t i = *at, size = 0;

    while (i < length && !isalpha((unsigned char)name[i]))
        i++;
    for (; i < length && isalpha((unsigned char)name[i]); i++) {
        if (size && isupper((unsigned char)name[i]) && islower((unsigned char)name[i - 1]))
            break;
        part[size++] = (char)tolower((unsigned char)name[i]);
    }
    part[size] = '\0';
    *at = i;
    return size;
}

static bool has_secret_ending(const char *part, size_t size)
{
    for (size_t i = 0; i < COUNT(secret_endings); i++) {
        size_t length = strlen(secret_endings[i]);

        if (size >= length && part[size - length] == *secret_endings[i] && ends_with(part, secret_endings[i]))
            return true;
    }
    return false;
}

bool is_secret_name(const char *name, size_t length)
{
    char parts[3][MAX_NAME + 1]; /* taken in turns */
    const char *last = "", *before = "";
    bool secret = false;

    if (length > MAX_NAME) {
        name += length - MAX_NAME;
        length = MAX_NAME;
    }
    for (size_t at = 0, count = 0;; count++) {
        char *part = parts[count % COUNT(parts)];
        size_t size = next_part(name, length, &at, part);

        if (!size)
            break;
        if (!*last && name[0] == '-' && word_in_list(part, harmless_first))
            return false;
        secret |= has_secret_ending(part, size);
        before = last;
        last = part;
    }
    if (secret)
        return !word_in_list(last, harmless_last);
    if (*before && text_equal(last, "key"))
        return word_in_list(before, secret_keys) ||
               (name[length - 1] == 'Y' && !word_in_list(before, "public pub gpg sort cache"));
    return word_in_list(last, secret_last) || (*before && word_in_list(last, secret_last_of_several));
}
