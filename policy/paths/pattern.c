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

static const char *after_name(const char *path)
{
    path += strcspn(path, "/");
    return path + (*path == '/');
}

const char *pattern_deep_part(const char *pattern)
{
    for (; *pattern; pattern = after_name(pattern))
        if (pattern_starts_deep(pattern))
            return pattern;
    return NULL;
}

/* A `**` adds nothing before another, nor at the end, as a folder covers all in it. */
static struct pattern_progress progress_at(const char *rest)
{
    while (pattern_starts_deep(rest) && (!*after_name(rest) || pattern_starts_deep(after_name(rest))))
        rest = after_name(rest);
    return (struct pattern_progress){ .rest = rest };
}

/* The earliest match of the names between two `**` is as good as any later one, so nothing is ever tried again. */
static struct pattern_progress pass_name(struct pattern_progress progress, const char *name, bool ignore_case)
{
    const char *wanted = after_name(progress.rest);
    uint64_t before = progress.partial | 1, after = 0, bit = 1;

    if (!pattern_starts_deep(progress.rest)) {
        if (pattern_matches_name(progress.rest, name, ignore_case))
            return progress_at(wanted);
        return (struct pattern_progress){ .rest = NULL };
    }
    for (; *wanted && !pattern_starts_deep(wanted); wanted = after_name(wanted), bit <<= 1)
        if ((before & bit) && pattern_matches_name(wanted, name, ignore_case))
            after |= bit << 1;
    if (after & bit)
        return progress_at(wanted);
    return (struct pattern_progress){ .rest = progress.rest, .partial = after };
}

struct pattern_progress pattern_progress(const char *pattern, const char *path, bool ignore_case)
{
    struct pattern_progress progress = progress_at(pattern + (*pattern == '/'));

    for (path += *path == '/'; *path && progress.rest && *progress.rest; path = after_name(path))
        progress = pass_name(progress, path, ignore_case);
    return progress;
}

/* For a pattern that starts with `**`, and what is left of a path there. */
static enum relation relate_deep(const char *pattern, const char *path, bool ignore_case)
{
    struct pattern_progress progress = progress_at(pattern);

    for (; *path && progress.rest && *progress.rest; path = after_name(path))
        progress = pass_name(progress, path, ignore_case);
    if (!progress.rest || *progress.rest)
        return ABOVE_DEEP;
    if (*path)
        return BELOW;
    return SAME;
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
        if (pattern_starts_deep(pattern))
            return relate_deep(pattern, path, ignore_case);
        if (!pattern_matches_name(pattern, path, ignore_case))
            return UNRELATED;
        pattern += strcspn(pattern, "/");
        path += strcspn(path, "/");
    }
    if (!*progress_at(pattern).rest)
        return SAME;
    wildcard = pattern_wildcard(whole);
    if (!wildcard || wildcard >= pattern)
        return ABOVE;
    if (pattern_deep_part(pattern))
        return ABOVE_DEEP;
    return ABOVE_SOME;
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
        size_t plain = pattern_plain_length(text);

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
