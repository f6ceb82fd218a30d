/* What the two halves of the line parser share: line.c reads commands, line_word.c the words in them. */
#pragma once

#include "base/buf.h"
#include "policy/shell/line.h"

#define WORD_ENDS " \t\n;&|<>()"

struct scan {
    const char *at;
    struct line *line;
    unsigned depth;        /* of substitutions and parentheses */
    char closer;           /* what ends the innermost of those, or 0 */
    struct strv documents; /* the delimiters of here-documents whose bodies start at the next newline */
    bool entry;            /* no shell will read the text */
    bool failed;           /* out of memory */
};

struct word {
    struct buf text;
    bool quoted, expands, runs_cat;
};

static inline void word_free(struct word *word)
{
    buf_free(&word->text);
}

#define auto_word CLEANUP(word_free) struct word

/* Takes the line out of the grammar. The first obstacle is the one that is reported. */
static inline void scan_object(struct scan *scan, const char *obstacle)
{
    if (!scan->line->obstacle)
        scan->line->obstacle = obstacle;
}

/* Reads up to the next unquoted blank or operator, which may be at once. */
void scan_word(struct scan *scan, struct word *word);

/* Reads the commands up to `closer`, and that. Past a limit on nesting it reads nothing. */
void scan_nested(struct scan *scan, char closer);
