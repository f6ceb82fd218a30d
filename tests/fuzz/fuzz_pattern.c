/* A pattern and a path, with a space between them. The C library's fnmatch() is the reference. */
#include <fnmatch.h>

#include "policy/paths/pattern.h"
#include "policy/paths/sketch.h"
#include "policy/risk/args.h"
#include "tests/fuzz/fuzz.h"

/* `special` is what fnmatch() would take for more than itself. A backslash with nothing to quote is literal. */
static bool reference(const char *pattern, size_t length, const char *special, const char *text, bool ignore_case)
{
    auto_buf plain = { 0 };

    for (size_t i = 0; i < length; i++) {
        bool quotes = pattern[i] == '\\' && i + 1 < length;

        i += quotes;
        if (quotes || pattern[i] == '\\' || strchr(special, pattern[i]))
            buf_add_char(&plain, '\\');
        buf_add_char(&plain, pattern[i]);
    }
    return fnmatch(buf_text(&plain), text, ignore_case ? FNM_CASEFOLD : 0) == 0;
}

/* Makes an absolute path with no empty name. */
static void make_normal(struct buf *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '/' && (i == 0 || text[i - 1] == '/'))
            buf_add_char(out, '/');
        if (text[i] != '/')
            buf_add_char(out, text[i]);
    }
}

static bool holds_wildcard(const char *pattern, size_t length)
{
    for (size_t i = 0; i < length; i += pattern[i] == '\\' ? 2 : 1)
        if (pattern[i] == '*')
            return true;
    return false;
}

static bool is_deep_name(const char *slash)
{
    return after_prefix(slash, "/**/") || text_equal(slash, "/**");
}

static size_t count_names(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += *text == '/';
    return count;
}

/* Whether the pattern matches the first `names` names of the path, by a table over all the starts of both. */
static bool matches_deep(const char *pattern, const char *path, size_t names, bool ignore_case)
{
    auto_free bool *reached = calloc(names + 1, sizeof(bool));

    reached[0] = true;
    for (; *pattern; pattern += 1 + strcspn(pattern + 1, "/")) {
        const char *at = path;
        bool before = reached[0];

        reached[0] &= is_deep_name(pattern);
        for (size_t i = 1; i <= names; i++, at += 1 + strcspn(at + 1, "/")) {
            auto_free char *name = strndup(at + 1, strcspn(at + 1, "/"));
            bool old = reached[i];

            if (is_deep_name(pattern))
                reached[i] |= reached[i - 1];
            else
                reached[i] = before && reference(pattern + 1, strcspn(pattern + 1, "/"), "?[", name, ignore_case);
            before = old;
        }
    }
    return reached[names];
}

/* The shortest match decides. */
static enum relation relate_deep_slowly(const char *pattern, const char *path, bool ignore_case)
{
    size_t names = count_names(path);

    for (size_t i = 0; i <= names; i++)
        if (matches_deep(pattern, path, i, ignore_case))
            return i == names ? SAME : BELOW;
    return ABOVE_DEEP;
}

static enum relation relate_slowly(const char *pattern, const char *path, bool ignore_case)
{
    bool wild = false;

    while (*pattern && *path) {
        if (is_deep_name(pattern))
            return relate_deep_slowly(pattern, path, ignore_case);

        size_t length = strcspn(++pattern, "/");
        auto_free char *name = strndup(path + 1, strcspn(path + 1, "/"));

        if (!reference(pattern, length, "?[", name, ignore_case))
            return UNRELATED;
        wild |= holds_wildcard(pattern, length);
        pattern += length;
        path += 1 + strlen(name);
    }
    if (*path)
        return BELOW;
    if (matches_deep(pattern, "", 0, ignore_case))
        return SAME;
    if (wild && (strstr(pattern, "/**/") || ends_with(pattern, "/**")))
        return ABOVE_DEEP;
    return wild ? ABOVE_SOME : ABOVE;
}

static void check_quoting(const char *path)
{
    auto_buf quoted = { 0 }, again = { 0 };

    pattern_quote(&quoted, path);
    require(!pattern_wildcard(buf_text(&quoted)) && pattern_relate(buf_text(&quoted), path, false) == SAME);
    pattern_unquote(&again, buf_text(&quoted), quoted.length);
    require(text_equal(buf_text(&again), path));
}

void fuzz_one(const char *bytes, size_t length)
{
    size_t split = strcspn(bytes, " ");
    const char *text = bytes + split + (bytes[split] != '\0');
    auto_buf pattern = { 0 }, path = { 0 }, unquoted = { 0 };

    (void)length;
    make_normal(&pattern, bytes, split);
    make_normal(&path, text, strlen(text));
    /* Settings refuse the first, and the reference is too slow for the second. */
    if (pattern_deep_part(buf_text(&pattern)) &&
        (count_names(pattern_deep_part(buf_text(&pattern))) > MAX_DEEP_NAMES || count_names(buf_text(&path)) > 64))
        return;
    for (int ignore_case = 0; ignore_case < 2; ignore_case++) {
        const char *rest = pattern_progress(buf_text(&pattern), buf_text(&path), ignore_case).rest;

        require((rest && !*rest) == (pattern_relate(buf_text(&pattern), buf_text(&path), ignore_case) >= SAME));
        require(pattern_relate(buf_text(&pattern), buf_text(&path), ignore_case) ==
                relate_slowly(buf_text(&pattern), buf_text(&path), ignore_case));
        require(word_matches(bytes, split, text, ignore_case) == reference(bytes, split, "[", text, ignore_case));
    }
    if (sketches_conflict(sketch_of_pattern(buf_text(&pattern)), sketch_of_path(buf_text(&path))))
        require(pattern_relate(buf_text(&pattern), buf_text(&path), true) == UNRELATED);
    check_quoting(buf_text(&path));
    pattern_unquote(&unquoted, bytes, split);
    require(unquoted.length <= split);
}
