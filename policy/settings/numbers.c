#include "policy/settings/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

#define DIGITS "0123456789"

static const struct size_unit {
    const char *names[3]; /* the first is the one that is written */
    uint64_t bytes;
} size_units[] = {
    { { "T", "TB", "TiB" }, 1ULL << 40 }, { { "G", "GB", "GiB" }, 1ULL << 30 }, { { "M", "MB", "MiB" }, 1ULL << 20 },
    { { "K", "KB", "KiB" }, 1ULL << 10 }, { { "", "B", "bytes" }, 1 },
};

static const struct size_unit *find_unit(const char *name)
{
    for (const struct size_unit *unit = size_units; unit < size_units + COUNT(size_units); unit++)
        for (size_t i = 0; i < COUNT(unit->names); i++)
            if (strcasecmp(name, unit->names[i]) == 0)
                return unit;
    return NULL;
}

/* In bytes; negative for what is no size. strtod() alone would also take signs, exponents and hexadecimal. */
static double parse_size(const char *text)
{
    const char *end = text + strspn(text, DIGITS);
    const struct size_unit *unit;

    if (*end == '.')
        end += 1 + strspn(end + 1, DIGITS);
    if (end == text || end[-1] == '.')
        return -1;
    unit = find_unit(end + (*end == ' '));
    if (!unit)
        return -1;
    return strtod(text, NULL) * (double)unit->bytes;
}

static int read_size(const struct value *value, double *ret, struct error *error)
{
    double bytes = value->number;

    if (value->text)
        bytes = parse_size(value->text);
    if (bytes < 0 && value->text)
        return fail(error, -EINVAL, "takes a size such as 512M or 1.5G, or 0 for no limit, not \"%.80s\"", value->text);
    if (bytes != 0 && !(bytes >= (double)SMALLEST_SIZE && bytes <= (double)LARGEST_SIZE))
        return fail(error, -EINVAL,
                    "takes a size from 1M to 1024T, or 0 for no limit; a number with no unit counts bytes");
    *ret = (double)(uint64_t)bytes;
    return 0;
}

static bool is_count(double number)
{
    return number >= 0 && number <= LARGEST_COUNT && number == (int)number;
}

int number_read(const struct key *key, const struct value *value, double *ret, struct error *error)
{
    bool is_in_range = value->number >= 0 && value->number <= MAX_SECONDS;

    if (key->type == KEY_SIZE)
        return read_size(value, ret, error);
    if (key->type == KEY_COUNT && !is_count(value->number))
        return fail(error, -EINVAL, "takes a whole number up to %d, or 0 for no limit", LARGEST_COUNT);
    if (key->type == KEY_SECONDS && !is_in_range)
        return fail(error, -EINVAL, "takes a number of seconds from 0 to %d", MAX_SECONDS);
    if (!is_in_range)
        return fail(error, -EINVAL, "takes a number from 0 to %d", MAX_SECONDS);
    *ret = value->number;
    return 0;
}

double number_rank(const struct key *key, double number)
{
    if (key->type != KEY_NUMBER && number == 0)
        return INFINITY;
    return number;
}

struct size_text size_text(uint64_t bytes)
{
    static const char *const quarters[] = { "", ".25", ".5", ".75" };
    const struct size_unit *unit = size_units;
    struct size_text size;

    while (unit->bytes > 1 && (bytes < unit->bytes || bytes % (unit->bytes / 4) != 0))
        unit++;
    snprintf(size.text, sizeof(size.text), "%" PRIu64 "%s%s", bytes / unit->bytes,
             quarters[bytes % unit->bytes * 4 / unit->bytes], unit->names[0]);
    return size;
}
