#include "policy/paths/pattern.h"

static bool ends_name(char c)
{
    return c == '/' || c == '\0';
}

static int lower(char c)
{
    if (c < 'A' || c > 'Z')
        return c;
    return c - 'A' + 'a';
}

bool pattern_matches_name(const char *pattern, const char *name, bool ignore_case)
{
    const char *after_star = NULL, *retry = NULL;

    while (!ends_name(*name)) {
        const char *literal = pattern + (pattern[0] == '\\' && !ends_name(pattern[1]));

        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*literal == *name || (ignore_case && lower(*literal) == lower(*name))) {
            pattern = literal + 1;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return ends_name(pattern[strspn(pattern, "*")]);
}

enum relation pattern_relate(const char *pattern, const char *path, bool ignore_case)
{
    const char *whole = pattern, *wildcard;

    for (;;) {
        pattern += *pattern == '/';
        path += *path == '/';
        if (!*pattern)
            return *path ? BELOW : SAME;
        if (!*path)
            break;
        if (!pattern_matches_name(pattern, path, ignore_case))
            return UNRELATED;
        pattern += strcspn(pattern, "/");
        path += strcspn(path, "/");
    }
    wildcard = pattern_wildcard(whole);
    if (wildcard && wildcard < pattern)
        return ABOVE_SOME;
    return ABOVE;
}

const char *pattern_wildcard(const char *pattern)
{
    while ((pattern = strpbrk(pattern, "*\\")) && *pattern == '\\')
        pattern += pattern[1] ? 2 : 1;
    return pattern;
}

void pattern_quote(struct buf *out, const char *text)
{
    for (;;) {
        size_t plain = strcspn(text, "*\\");

        buf_add(out, text, plain);
        if (!text[plain])
            return;
        buf_add(out, (char[]){ '\\', text[plain] }, 2);
        text += plain + 1;
    }
}

void pattern_unquote(struct buf *out, const char *pattern, size_t length)
{
    for (const char *end = pattern + length, *slash; pattern < end; pattern = slash + 2) {
        slash = memchr(pattern, '\\', (size_t)(end - pattern) - 1);
        buf_add(out, pattern, (size_t)((slash ? slash : end) - pattern));
        if (!slash)
            return;
        buf_add_char(out, slash[1]);
    }
}
