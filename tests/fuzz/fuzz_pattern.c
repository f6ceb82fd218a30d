/* A pattern and a path, with a space between them. The C library's fnmatch() is the reference. */
#include <fnmatch.h>

#include "policy/paths/pattern.h"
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

static enum relation relate_slowly(const char *pattern, const char *path, bool ignore_case)
{
    bool wild = false;

    while (*pattern && *path) {
        size_t length = strcspn(++pattern, "/");
        auto_free char *name = strndup(path + 1, strcspn(path + 1, "/"));

        if (!reference(pattern, length, "?[", name, ignore_case))
            return UNRELATED;
        wild |= holds_wildcard(pattern, length);
        pattern += length;
        path += 1 + strlen(name);
    }
    return *path ? BELOW : !*pattern ? SAME : wild ? ABOVE_SOME : ABOVE;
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
    for (int ignore_case = 0; ignore_case < 2; ignore_case++) {
        require(pattern_relate(buf_text(&pattern), buf_text(&path), ignore_case) ==
                relate_slowly(buf_text(&pattern), buf_text(&path), ignore_case));
        require(word_matches(bytes, split, text, ignore_case) == reference(bytes, split, "[", text, ignore_case));
    }
    check_quoting(buf_text(&path));
    pattern_unquote(&unquoted, bytes, split);
    require(unquoted.length <= split);
}
