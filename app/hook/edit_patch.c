#include "app/hook/edit_patch.h"

#include "base/text.h"

/* What Rust's or JavaScript's trim() takes off. */
static const char *const spaces[] = {
    " ",      "\t",     "\n",     "\v",     "\f",     "\r",     "\xc2\x85", "\u00a0", "\u1680",
    "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",   "\u2007", "\u2008",
    "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000",   "\ufeff",
};

static size_t space_at(const char *text, size_t length, bool at_end)
{
    for (size_t i = 0; i < COUNT(spaces); i++) {
        size_t size = strlen(spaces[i]);

        if (size <= length && memcmp(at_end ? text + length - size : text, spaces[i], size) == 0)
            return size;
    }
    return 0;
}

char *trimmed_name(const char *text, size_t length)
{
    for (size_t size; (size = space_at(text, length, false)); length -= size)
        text += size;
    for (size_t size; (size = space_at(text, length, true));)
        length -= size;
    return strndup(text, length);
}

struct patch_reader {
    struct strv *written, *removed;
    char *updated; /* the file of the latest update, which a move may take away */
    bool has_begun, has_ended;
};

static void patch_reader_free(struct patch_reader *reader)
{
    free(reader->updated);
}

/* Codex keeps spaces at the start of a name, all but the first. The others drop them. */
static int add_name(struct strv *names, const char *name)
{
    int r = strv_adopt(names, trimmed_name(name, strlen(name)));

    if (r < 0)
        return r;
    if (!*names->items[names->count - 1])
        return -EBADMSG;
    if (*name == ' ' && !strv_contains(names, name + 1))
        return strv_add(names, name + 1);
    return 0;
}

static int read_line(struct patch_reader *reader, const char *line)
{
    const char *name;

    reader->has_begun |= ends_with(line, "*** Begin Patch");
    reader->has_ended |= text_equal(line, "*** End Patch");
    if ((name = after_prefix(line, "*** Add File:")))
        return add_name(reader->written, name);
    if ((name = after_prefix(line, "*** Delete File:")))
        return add_name(reader->removed, name);
    if ((name = after_prefix(line, "*** Update File:"))) {
        free(reader->updated);
        reader->updated = strdup(name);
        if (!reader->updated)
            return -ENOMEM;
        return add_name(reader->written, name);
    }
    if ((name = after_prefix(line, "*** Move to:"))) {
        int r = reader->updated ? add_name(reader->removed, reader->updated) : -EBADMSG;

        if (r < 0)
            return r;
        return add_name(reader->written, name);
    }
    return 0;
}

int patch_read_names(const char *patch, struct strv *written, struct strv *removed, struct error *error)
{
    CLEANUP(patch_reader_free) struct patch_reader reader = { .written = written, .removed = removed };

    for (size_t number = 1; *patch; number++) {
        size_t length = strcspn(patch, "\n");
        auto_free char *line = trimmed_name(patch, length);
        int r = line ? read_line(&reader, line) : -ENOMEM;

        if (r == -EBADMSG)
            return fail(error, r, "cannot read the patch: line %zu lacks the name of a file", number);
        if (r < 0)
            return fail_with_cause(error, r, "cannot read the patch");
        if (written->count + removed->count > MAX_PATCH_FILES)
            return fail(error, -E2BIG, "a patch may name at most %d files; send it in parts", MAX_PATCH_FILES);
        patch += length + (patch[length] == '\n');
    }
    if (!reader.has_begun || !reader.has_ended || !(written->count + removed->count))
        return fail(error, -EBADMSG,
                    "cannot read the patch: it needs the lines `*** Begin Patch` and `*** End Patch`, and between them "
                    "`*** Add File: PATH`, `*** Update File: PATH` or `*** Delete File: PATH`");
    return 0;
}
