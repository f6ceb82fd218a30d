#include "policy/git/config_text.h"

#include <ctype.h>

#include "base/text.h"

#define OLD_LINE_SIZE 1023

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/*
 * To rename or remove a section, releases before 2.40.1 cut long lines into pieces, and take a piece that starts with
 * a bracket for a header (CVE-2023-29007).
 */
static bool has_false_header(const char *line, size_t length)
{
    for (size_t piece = OLD_LINE_SIZE; piece < length; piece += OLD_LINE_SIZE) {
        size_t at = piece;

        while (at < length && at < piece + OLD_LINE_SIZE && is_blank(line[at]))
            at++;
        if (line[at] == '[')
            return true;
    }
    return false;
}

static bool has_odd_bytes(const char *text, size_t length)
{
    if (strlen(text) != length)
        return true;
    for (const char *at = text; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n')
            return true;
    for (const char *line = text; *line; line += strspn(line, "\n")) {
        size_t span = strcspn(line, "\n");

        if (has_false_header(line, span))
            return true;
        line += span;
    }
    return false;
}

struct git_config_reader git_config_reader(const struct buf *text)
{
    const char *start = buf_text(text);

    return (struct git_config_reader){ .at = text_or(after_prefix(start, BYTE_ORDER_MARK), start),
                                       .end = start + text->length,
                                       .is_odd = has_odd_bytes(start, text->length) };
}

void git_config_reader_free(struct git_config_reader *reader)
{
    buf_free(&reader->room.key);
    buf_free(&reader->room.value);
    buf_free(&reader->room.older_value);
    buf_free(&reader->room.spelling);
}

/* As git reads a file: CRLF is a newline, and so is the end. A NUL is a byte like any other. */
static char next_char(struct git_config_reader *reader)
{
    if (reader->at == reader->end)
        return '\n';
    if (reader->at[0] == '\r' && reader->at[1] == '\n')
        reader->at++;
    return *reader->at++;
}

static void skip_line(struct git_config_reader *reader)
{
    while (next_char(reader) != '\n')
        ;
}

static void read_name(struct git_config_reader *reader, bool may_have_dots)
{
    for (char c; isalnum((unsigned char)(c = *reader->at)) || c == '-' || (c == '.' && may_have_dots); reader->at++)
        buf_add_char(&reader->room.key, (char)tolower((unsigned char)c));
}

/* Reads what follows the opening quote. False if the line ends first. */
static bool read_subsection(struct git_config_reader *reader)
{
    for (char c; (c = next_char(reader)) != '"';) {
        if (c == '\\')
            c = next_char(reader);
        if (c == '\n')
            return false;
        buf_add_char(&reader->room.key, c);
    }
    buf_add_char(&reader->room.key, '.');
    return true;
}

/* To rename a section, git takes even a quoted bracket for the end of its header, and keeps the rest as a line. */
static bool hides_settings(const char *section)
{
    const char *bracket = strchr(section, ']');

    return bracket && strpbrk(bracket, "[=#;");
}

/* Reads what follows the opening bracket, and leaves "section." or "section.subsection." as the key. */
static void read_header(struct git_config_reader *reader)
{
    struct buf *key = &reader->room.key;
    bool is_closed = true;
    size_t blanks;

    buf_cut(key, 0);
    read_name(reader, true);
    if (key->length == 0)
        reader->is_odd = true;
    buf_add_char(key, '.');
    blanks = strspn(reader->at, " \t\r");
    if (blanks && reader->at[blanks] == '"') {
        reader->at += blanks + 1;
        is_closed = read_subsection(reader);
    }
    reader->section_length = key->length;
    if (!is_closed || hides_settings(buf_text(key)))
        reader->is_odd = true;
    if (!is_closed)
        return;
    if (*reader->at != ']') {
        reader->is_odd = true;
        reader->at += strcspn(reader->at, "]\n");
    }
    if (*reader->at == ']')
        reader->at++;
}

static char unescape(struct git_config_reader *reader, char c)
{
    switch (c) {
    case 'n':
        return '\n';
    case 't':
        return '\t';
    case 'b':
        return '\b';
    case '\\':
    case '"':
        return c;
    default:
        reader->is_odd = true;
        return c;
    }
}

static void add_to_value(struct git_config_reader *reader, char c, char in_older_git)
{
    buf_add_char(&reader->room.value, c);
    buf_add_char(&reader->room.older_value, in_older_git);
}

/* Reads what follows a backslash. False for the end of a line, after which the value goes on. */
static bool read_escape(struct git_config_reader *reader)
{
    char c;

    /* Whatever git appended to such a file would become part of the value. */
    if (reader->at == reader->end)
        reader->is_odd = true;
    c = next_char(reader);
    if (c == '\n')
        return false;
    c = unescape(reader, c);
    add_to_value(reader, c, c);
    return true;
}

/* Reads from the equals sign to the end of the line. */
static void read_value(struct git_config_reader *reader)
{
    struct buf *value = &reader->room.value, *older_value = &reader->room.older_value;
    const char *start = reader->at, *end = start; /* without the blanks and the comment that follow */
    bool is_quoted = false, is_continued = false;
    size_t kept = 0;

    buf_cut(value, 0);
    buf_cut(older_value, 0);
    for (char c; (c = next_char(reader)) != '\n';) {
        if (!is_quoted && (c == '#' || c == ';')) {
            skip_line(reader);
            break;
        }
        if (!is_quoted && is_blank(c)) {
            if (value->length)
                add_to_value(reader, c, ' ');
            continue;
        }
        if (c == '"')
            is_quoted = !is_quoted;
        else if (c != '\\')
            add_to_value(reader, c, c);
        else if (!read_escape(reader))
            is_continued = true;
        kept = value->length;
        end = reader->at;
    }
    if (is_quoted)
        reader->is_odd = true;
    buf_cut(value, kept);
    buf_cut(older_value, kept);
    reader->value = buf_text(value);
    if (!text_equal(reader->value, buf_text(older_value)))
        reader->older_value = buf_text(older_value);
    if (!is_continued && !reader->older_value)
        return;
    buf_cut(&reader->room.spelling, 0);
    buf_add(&reader->room.spelling, start, (size_t)(end - start));
    reader->spelling = buf_text(&reader->room.spelling);
}

/* False for a line that is no setting. */
static bool read_setting(struct git_config_reader *reader)
{
    char c;

    reader->value = reader->older_value = reader->spelling = NULL;
    if (reader->section_length == 0)
        reader->is_odd = true;
    buf_cut(&reader->room.key, reader->section_length);
    read_name(reader, false);
    reader->at += strspn(reader->at, " \t");
    c = next_char(reader);
    if (c == '=')
        read_value(reader);
    if (c == '=' || c == '\n')
        return true;
    reader->is_odd = true;
    skip_line(reader);
    return false;
}

/* False at the end of the text. */
static bool find_setting(struct git_config_reader *reader)
{
    while ((reader->at += strspn(reader->at, " \t\r\n")) < reader->end) {
        char c = *reader->at;

        if (c == '[') {
            reader->at++;
            read_header(reader);
        } else if (isalpha((unsigned char)c)) {
            if (read_setting(reader))
                return true;
        } else {
            if (c != '#' && c != ';')
                reader->is_odd = true;
            skip_line(reader);
        }
    }
    return false;
}

int git_config_next(struct git_config_reader *reader)
{
    if (!find_setting(reader))
        return 0;
    if (reader->room.key.failed || reader->room.value.failed || reader->room.older_value.failed ||
        reader->room.spelling.failed)
        return -ENOMEM;
    reader->key = buf_text(&reader->room.key);
    reader->name = reader->key + reader->section_length;
    return 1;
}
