#include "policy/git/config.h"

#include <ctype.h>

#include "base/path.h"
#include "base/text.h"

#define MAX_CONFIG_SIZE (4 << 20)
#define MAX_FILES 64

struct search {
    const struct world *world;
    const char *key;
    struct strv *values;
    struct strv files; /* those read and those still to read */
};

/* A NUL follows `end`. */
struct cursor {
    const char *at, *end;
};

char *git_config_path(const struct world *world, const char *folder, const char *value)
{
    const char *optional = after_prefix(value, ":(optional)"), *in_home;

    if (optional)
        value = optional;
    in_home = after_prefix(value, "~/");
    if (in_home)
        return path_join(world->home, in_home);
    return path_join(folder, value);
}

/* As git reads a file: CRLF is a newline, and so is the end. A NUL is a byte like any other. */
static char next_char(struct cursor *cursor)
{
    if (cursor->at == cursor->end)
        return '\n';
    cursor->at += cursor->at[0] == '\r' && cursor->at[1] == '\n';
    return *cursor->at++;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static void skip_line(struct cursor *cursor)
{
    while (next_char(cursor) != '\n')
        ;
}

static void read_name(struct cursor *cursor, struct buf *name)
{
    for (char c; isalnum((unsigned char)(c = *cursor->at)) || c == '-' || c == '.'; cursor->at++)
        buf_add_char(name, (char)tolower((unsigned char)c));
}

/* Leaves "section." or "section.subsection." */
static void read_section(struct cursor *cursor, struct buf *section)
{
    bool quoted = false;

    buf_cut(section, 0);
    read_name(cursor, section);
    buf_add_char(section, '.');
    for (char c; (c = next_char(cursor)) != '\n' && (quoted || c != ']');) {
        if (c == '"' && quoted)
            buf_add_char(section, '.');
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            buf_add_char(section, (char)(c == '\\' ? next_char(cursor) : c));
    }
}

static char unescape(char c)
{
    switch (c) {
    case 'n':
        return '\n';
    case 't':
        return '\t';
    case 'b':
        return '\b';
    default:
        return c;
    }
}

/* Reads to the end of the line. Older releases of git turn each unquoted blank within a value into a space. */
static void read_value(struct cursor *cursor, bool as_older_git, struct buf *value)
{
    size_t kept = 0; /* the length without unquoted blanks at the end */
    bool quoted = false;

    for (char c; (c = next_char(cursor)) != '\n';) {
        if (!quoted && (c == '#' || c == ';')) {
            skip_line(cursor);
            break;
        }
        if (!quoted && is_blank(c)) {
            if (value->length)
                buf_add_char(value, (char)(as_older_git ? ' ' : c));
            continue;
        }
        if (c == '"')
            quoted = !quoted;
        else if (c != '\\')
            buf_add_char(value, c);
        else if ((c = next_char(cursor)) != '\n')
            buf_add_char(value, unescape(c));
        kept = value->length;
    }
    buf_cut(value, kept);
}

static int note(struct search *search, const char *file, const char *key, const char *value)
{
    bool includes = text_equal(key, "include.path") || (after_prefix(key, "includeif.") && ends_with(key, ".path"));
    auto_free char *folder = NULL;

    if (*value && text_equal(key, search->key))
        return strv_add(search->values, value);
    if (!*value || !includes || search->files.count == MAX_FILES)
        return 0;
    folder = path_parent(file);
    if (!folder)
        return -ENOMEM;
    return strv_adopt(&search->files, git_config_path(search->world, folder, value));
}

static int read_setting(struct search *search, const char *file, const struct buf *section, struct cursor *cursor)
{
    auto_buf key = { 0 }, older = { 0 }, value = { 0 };
    int r;

    buf_add(&key, buf_text(section), section->length);
    read_name(cursor, &key);
    cursor->at += strspn(cursor->at, " \t");
    if (*cursor->at != '=') {
        skip_line(cursor);
        return 0;
    }
    cursor->at++;
    read_value(&(struct cursor){ cursor->at, cursor->end }, true, &older);
    read_value(cursor, false, &value);
    if (section->failed || key.failed || older.failed || value.failed)
        return -ENOMEM;
    if (text_equal(buf_text(&older), buf_text(&value)))
        r = 0;
    else
        r = note(search, file, buf_text(&key), buf_text(&older));
    if (r < 0)
        return r;
    return note(search, file, buf_text(&key), buf_text(&value));
}

static int scan(struct search *search, const char *file)
{
    auto_buf text = { 0 }, section = { 0 };
    int r = search->world->read_file(file, MAX_CONFIG_SIZE, &text);
    struct cursor cursor = { buf_text(&text), buf_text(&text) + text.length };

    if (r < 0)
        return r == -ENOMEM ? r : 0;
    if (after_prefix(cursor.at, "\xEF\xBB\xBF"))
        cursor.at += 3;
    while (r == 0 && (cursor.at += strspn(cursor.at, " \t\r\n")) < cursor.end) {
        if (*cursor.at == '[') {
            cursor.at++;
            read_section(&cursor, &section);
        } else {
            r = read_setting(search, file, &section, &cursor);
        }
    }
    return r;
}

int git_config_values(const struct world *world, const char *file, const char *key, struct strv *values,
                      struct strv *includes)
{
    struct search search = { world, key, values };
    int r = strv_add(&search.files, file);

    for (size_t i = 0; r == 0 && i < search.files.count; i++)
        r = scan(&search, search.files.items[i]);
    if (r == 0 && includes)
        r = strv_add_all(includes, search.files.items + 1);
    strv_free(&search.files);
    return r;
}
