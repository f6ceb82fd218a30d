#include "policy/settings/spelling.h"

#include <ctype.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/text.h"
#include "policy/settings/settings.h"

size_t edit_distance(const char *a, const char *b)
{
    size_t row[65], length = strnlen(b, COUNT(row) - 1);

    for (size_t j = 0; j < COUNT(row); j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < COUNT(row); i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            size_t shifted = SMALLER(row[j], row[j - 1]) + 1;

            diagonal = row[j];
            row[j] = SMALLER(replaced, shifted);
        }
    }
    return row[length];
}

size_t settings_nearest_key(const char *name, bool is_object, char nearest[MAX_KEY_NAME])
{
    size_t least = SIZE_MAX;

    for (const struct key *key = settings_keys; key->name; key++) {
        const char *dot = strchr(key->name, '.');
        char candidate[MAX_KEY_NAME];
        size_t distance;

        copy_text(candidate, sizeof(candidate), key->name);
        if (dot && is_object)
            candidate[dot - key->name] = '\0';
        distance = edit_distance(name, candidate);
        /* A member written at the top level is a near miss too. */
        if (dot && !is_object && edit_distance(name, dot + 1) < distance)
            distance = edit_distance(name, dot + 1);
        if (distance < least) {
            least = distance;
            copy_text(nearest, MAX_KEY_NAME, candidate);
        }
    }
    return least;
}
