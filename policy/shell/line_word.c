#include "base/text.h"
#include "policy/shell/line_document.h"
#include "policy/shell/line_scan.h"

/* Unquoted characters that mean something to a shell, wherever they stand in a word. */
static const struct {
    const char *characters, *obstacle;
    bool expands;
} specials[] = {
    { "*?[]", "a wildcard", true },
    { "{}", "a brace", true },
    { "!", "an exclamation mark" },
};

static void take(struct scan *scan, struct word *word)
{
    buf_add_char(&word->text, *scan->at++);
}

static void read_single_quoted(struct scan *scan, struct word *word)
{
    size_t length = strcspn(++scan->at, "'");

    buf_add(&word->text, scan->at, length);
    scan->at += length;
    word->quoted = true;
    if (*scan->at)
        scan->at++;
    else
        scan_object(scan, "an open quote");
}

/* `escapable` is what loses its backslash, or NULL for everything. */
static void read_escape(struct scan *scan, struct word *word, const char *escapable)
{
    char next = scan->at[1];

    word->quoted = true;
    if (!next || next == '\n') {
        scan_object(scan, "a backslash at the end of a line");
        scan->at += next ? 2 : 1;
        return;
    }
    if (!escapable || strchr(escapable, next))
        scan->at++;
    take(scan, word);
}

/* Reads what starts with `$` or a backquote, and keeps it as it was written. */
static void read_expansion(struct scan *scan, struct word *word)
{
    const char *start = scan->at;
    bool backquote = *start == '`';

    word->expands = true;
    scan->at++;
    if (backquote || *scan->at == '(') {
        scan_object(scan, "a command substitution");
        scan->at += !backquote;
        scan_nested(scan, backquote ? '`' : ')');
    } else {
        scan_object(scan, "an expansion");
    }
    buf_add(&word->text, start, (size_t)(scan->at - start));
}

/* In $'...' a backslash can hide a quote. */
static void read_dollar_quoted(struct scan *scan, struct word *word)
{
    const char *start = scan->at;

    scan_object(scan, "an expansion");
    for (scan->at += 2; *scan->at && *scan->at != '\''; scan->at++)
        scan->at += *scan->at == '\\' && scan->at[1];
    scan->at += *scan->at == '\'';
    word->expands = true;
    buf_add(&word->text, start, (size_t)(scan->at - start));
}

static bool read_document(struct scan *scan, struct word *word)
{
    /* Only while the line is within the grammar, so that a line full of near misses is not read over and over. */
    const char *rest = NULL;

    if (!scan->line->obstacle)
        rest = document_read_quoted(scan->at, &word->text);
    if (rest) {
        scan->at = rest;
        word->runs_cat = true;
    }
    return rest;
}

static void read_double_quoted(struct scan *scan, struct word *word)
{
    word->quoted = true;
    for (scan->at++; *scan->at && *scan->at != '"';) {
        char c = *scan->at;

        if (c == '\\')
            read_escape(scan, word, "$`\"\\");
        else if (c != '`' && (c != '$' || scan->at[1] == ' '))
            take(scan, word);
        else if (!read_document(scan, word))
            read_expansion(scan, word);
    }
    if (*scan->at)
        scan->at++;
    else
        scan_object(scan, "an open quote");
}

static void read_plain(struct scan *scan, struct word *word)
{
    const struct buf *text = &word->text;
    char c = *scan->at;

    for (size_t i = 0; i < COUNT(specials); i++) {
        if (strchr(specials[i].characters, c)) {
            scan_object(scan, specials[i].obstacle);
            word->expands |= specials[i].expands;
        }
    }
    /* HEAD~1 is plain. bash expands a tilde after `=` and `:` in any word that looks like an assignment. */
    if (c == '~' && (!text->length || strchr("=:", text->data[text->length - 1]))) {
        scan_object(scan, "a tilde");
        word->expands = true;
    }
    /* zsh turns =name into the path of that program. */
    if (c == '=' && !scan->entry && !text->length && !strchr(WORD_ENDS, scan->at[1]))
        scan_object(scan, "a word that starts with =");
    take(scan, word);
}

void scan_word(struct scan *scan, struct word *word)
{
    for (char c; (c = *scan->at) && c != scan->closer && !strchr(WORD_ENDS, c);) {
        if (c == '\'')
            read_single_quoted(scan, word);
        else if (c == '"')
            read_double_quoted(scan, word);
        else if (c == '\\')
            read_escape(scan, word, NULL);
        else if (c == '$' && scan->at[1] == '\'')
            read_dollar_quoted(scan, word);
        else if (c == '$' || c == '`')
            read_expansion(scan, word);
        else
            read_plain(scan, word);
    }
    scan->failed |= word->text.failed;
}
