/* Splits a shell line into commands: exactly for a small grammar, and as well as it can for all else. */
#pragma once

#include <stdbool.h>

#include "base/strv.h"

#define MAX_LINE (128 * 1024)

struct line_command {
    struct strv words; /* unquoted, without assignments and redirections; never empty */
    bool expands;      /* some word holds an expansion, which is left as it was written */
    bool piped;        /* it is part of a pipeline */
    bool runs_cat;     /* a word comes from `"$(cat <<'EOF' ... EOF)"`, and holds the text that this yields */
    char follows;      /* how it is joined to the one before: 0, ';', '&' for &&, 'o' for ||, or '|' */
};

struct line {
    struct line_command *commands;
    size_t count;
    /* NULL if the line is within the grammar, so that `commands` is exactly what a shell would run. Else what is not,
     * as in "a redirection"; `commands` then holds those that could be made out, substitutions included. */
    const char *obstacle;
};

#define auto_line CLEANUP(line_free) struct line

/* Returns 0 or -ENOMEM. A line longer than MAX_LINE has an obstacle and is left unread, as `eval TEXT`. */
int line_parse(const char *text, struct line *ret);
void line_free(struct line *line);

/* The words of a settings entry. -EINVAL, with `ret_why` set, unless it is one command of plain or quoted words. */
int line_words(const char *text, struct strv *words, const char **ret_why);
