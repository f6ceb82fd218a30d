#include "app/hook/claude_line.h"

#include "base/text.h"
#include "policy/shell/line.h"

#define JOINT " && "
#define EVAL "eval "
#define NO_INPUT " < /dev/null"
#define TELL_CWD JOINT "pwd -P >| "

/* The bytes that one single quote becomes. */
#define TWICE_QUOTED_QUOTE 17

/* Outside quotes, these end a word or make the shell change it. */
#define SPECIAL " \t\n;&|<>()$`*?[{~#"

static const char *read_double_quoted(const char *at, struct buf *word)
{
    for (; *at != '"'; at++) {
        if (!*at || strchr("$`", *at) || after_prefix(at, "\\\n"))
            return NULL;
        if (*at == '\\' && at[1] && strchr("$`\"\\", at[1]))
            at++;
        buf_add_char(word, *at);
    }
    return at;
}

/* Unquotes a word that holds no expansion. Returns where it ends, or NULL. */
static const char *read_word(const char *at, struct buf *word)
{
    buf_cut(word, 0);
    for (; *at && !strchr(SPECIAL, *at); at++) {
        const char *start = at + 1;

        if (*at == '\'') {
            at = strchr(start, '\'');
            if (at)
                buf_add(word, start, (size_t)(at - start));
        } else if (*at == '"') {
            at = read_double_quoted(start, word);
        } else {
            at += *at == '\\';
            if (!*at || *at == '\n')
                return NULL;
            buf_add_char(word, *at);
        }
        if (!at)
            return NULL;
    }
    return at;
}

/* Whether all that is left of the text is the `eval` and what follows it. */
static bool read_from_eval(struct claude_line *line, const char *at)
{
    at = after_prefix(at, EVAL);
    if (at)
        at = read_word(at, &line->command);
    if (!at)
        return false;
    line->has_no_input = after_prefix(at, NO_INPUT);
    if (line->has_no_input)
        at += strlen(NO_INPUT);
    at = after_prefix(at, TELL_CWD);
    if (at)
        at = read_word(at, &line->cwd_file);
    return at && !*at;
}

/* The command may hold such an `eval` too, so the first that fits is taken. */
static bool split(struct claude_line *line, const char *text)
{
    if (read_from_eval(line, text))
        return true;
    for (const char *joint = text; (joint = strstr(joint, JOINT EVAL)); joint++) {
        if (read_from_eval(line, joint + strlen(JOINT))) {
            buf_add(&line->preamble, text, (size_t)(joint - text));
            return true;
        }
    }
    return false;
}

int claude_line_parse(struct claude_line *line, const char *text)
{
    if (!split(line, text)) {
        claude_line_free(line);
        *line = (struct claude_line){ 0 };
        buf_add_text(&line->command, text);
    }
    if (line->preamble.failed || line->command.failed || line->cwd_file.failed)
        return -ENOMEM;
    return 0;
}

void claude_line_free(struct claude_line *line)
{
    buf_free(&line->preamble);
    buf_free(&line->command);
    buf_free(&line->cwd_file);
}

bool claude_line_fits(const char *command)
{
    size_t length = strlen(command);

    for (const char *quote = command; (quote = strchr(quote, '\'')); quote++)
        length += TWICE_QUOTED_QUOTE - 1;
    return length < MAX_LINE;
}
