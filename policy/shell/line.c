#include "policy/shell/line.h"

#include "base/text.h"
#include "policy/shell/line_document.h"
#include "policy/shell/line_scan.h"

#define MAX_DEPTH 32
#define DIGITS "0123456789"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS

/* The reserved words of bash and zsh: those that a command may follow, and the others. */
#define LEADING_KEYWORDS "! { } if then elif else fi while until do done esac time coproc nocorrect noglob"
#define OTHER_KEYWORDS "case for foreach function in select repeat end [[ ]]"
/* Those whose head may run into a body with no operator between, as in `function f { a; }` and `case a in (a) b`. */
#define HEAD_KEYWORDS "case for foreach function select"

/* Longer spellings first. */
static const struct joint {
    const char *text;
    char kind;
    const char *obstacle;
} joints[] = {
    { "&&", '&' },
    { "||", 'o' },
    { "|&", '|', "a redirection" },
    { "|", '|' },
    { ";", ';' },
    { "&", ';', "a background job" },
    { ")", ';', "a parenthesis" },
};

static void command_free(struct line_command *command)
{
    strv_free(&command->words);
}

/* Hands `command` to the line, if it has words, and starts the one that `joint` leads to. */
static void end_command(struct scan *scan, struct line_command *command, char joint)
{
    struct line *line = scan->line;

    command->piped = joint == '|' || command->follows == '|';
    if (command->words.count && array_grow(&line->commands, line->count, sizeof(*command)) < 0) {
        scan->failed = true;
        command_free(command);
    }
    if (command->words.count)
        line->commands[line->count++] = *command;
    *command = (struct line_command){ .follows = joint };
}

static void skip_blanks(struct scan *scan)
{
    do
        scan->at += strspn(scan->at, " \t");
    while (after_prefix(scan->at, "\\\n") && (scan->at += 2));
}

static bool is_assignment(const char *text)
{
    const char *end = text + strspn(text, NAME_CHARACTERS);

    if (end == text)
        return false;
    while (after_prefix(end, "\\\n"))
        end += 2 + strspn(end + 2, NAME_CHARACTERS);
    return *end == '=' || after_prefix(end, "+=");
}

static bool is_head(const struct scan *scan, const struct line_command *command)
{
    return scan->line->obstacle && command->words.count && word_in_list(command->words.items[0], HEAD_KEYWORDS);
}

static void read_command_word(struct scan *scan, struct line_command *command)
{
    const char *start = scan->at, *text;
    auto_word word = { 0 };
    bool first;

    scan_word(scan, &word);
    text = buf_text(&word.text);
    if (!word.quoted && word_in_list(text, "{ do") && is_head(scan, command))
        end_command(scan, command, ';');
    first = !command->words.count;
    /* What is left of `time -p`. */
    if (first && scan->line->obstacle && word_in_list(text, "-p --"))
        return;
    /* Shells differ on which words just before `>` name a descriptor. */
    if (*scan->at == '<' || *scan->at == '>')
        scan_object(scan, "a redirection");
    if (first && is_assignment(start)) {
        scan_object(scan, "an assignment");
        return;
    }
    if (first && !word.quoted && (word_in_list(text, LEADING_KEYWORDS " " OTHER_KEYWORDS) || *text == '%')) {
        scan_object(scan, "a shell keyword");
        if (word_in_list(text, LEADING_KEYWORDS))
            return;
    }
    if (first && word.runs_cat)
        scan_object(scan, "a command substitution");
    command->expands |= word.expands;
    command->runs_cat |= word.runs_cat;
    scan->failed |= strv_add(&command->words, text) < 0;
}

static bool at_redirection(const char *text)
{
    text += *text == '&' ? 1 : strspn(text, DIGITS);
    return *text == '<' || *text == '>';
}

/* What follows `2>&1`, or output or errors sent to /dev/null. NULL for any other redirection. */
static const char *after_harmless_redirection(const char *text)
{
    const char *rest = after_prefix(text, "2>&1");

    if (!rest && (rest = after_prefix(text + (*text == '1' || *text == '2'), ">")))
        rest = after_prefix(rest + strspn(rest, " \t"), "/dev/null");
    if (!rest || !strchr(" \t\n;&|", *rest))
        return NULL;
    return rest;
}

static void read_redirection(struct scan *scan, const struct line_command *command)
{
    const char *rest = after_harmless_redirection(scan->at);
    auto_word target = { 0 };
    bool document;

    if (rest && command->words.count) {
        scan->at = rest;
        return;
    }
    scan->at += strspn(scan->at, DIGITS "&");
    document = strspn(scan->at, "<") == 2;
    scan_object(scan, document ? "a here-document" : "a redirection");
    scan->at += strspn(scan->at, "<>");
    scan->at += *scan->at && strchr(document ? "-" : "&|", *scan->at);
    skip_blanks(scan);
    scan_word(scan, &target);
    if (document)
        scan->failed |= strv_add(&scan->documents, buf_text(&target.text)) < 0;
}

static bool read_joint(struct scan *scan, struct line_command *command)
{
    for (const struct joint *joint = joints; joint < joints + COUNT(joints); joint++) {
        const char *rest = after_prefix(scan->at, joint->text);

        if (!rest)
            continue;
        if (joint->obstacle || !command->words.count)
            scan_object(scan, text_or(joint->obstacle, "a missing command"));
        scan->at = rest;
        end_command(scan, command, joint->kind);
        return true;
    }
    return false;
}

/* A newline is within the grammar where it joins nothing: after an operator, and at either end. */
static void read_newline(struct scan *scan, struct line_command *command)
{
    scan->at++;
    for (size_t i = 0; i < scan->documents.count; i++)
        scan->at = document_skip(scan->at, scan->documents.items[i]);
    strv_free(&scan->documents);
    if (!command->words.count)
        return;
    if (scan->at[strspn(scan->at, " \t\n")])
        scan_object(scan, "a newline between commands");
    end_command(scan, command, ';');
}

/* Other parentheses, as in `a <(b) c` and `a !(b) c`, lie within a command. */
static void read_parentheses(struct scan *scan, struct line_command *command)
{
    bool defines;

    scan_object(scan, "a parenthesis");
    scan->at++;
    skip_blanks(scan);
    defines = *scan->at == ')' && command->words.count == 1;
    scan_nested(scan, ')');
    if (defines || is_head(scan, command))
        end_command(scan, command, ';');
}

static void read_commands(struct scan *scan)
{
    struct line_command command = { 0 };

    for (skip_blanks(scan); *scan->at && *scan->at != scan->closer; skip_blanks(scan)) {
        if (*scan->at == '\n') {
            read_newline(scan, &command);
        } else if (*scan->at == '#') {
            scan_object(scan, "a comment");
            scan->at += strcspn(scan->at, "\n");
        } else if (*scan->at == '(') {
            read_parentheses(scan, &command);
        } else if (at_redirection(scan->at)) {
            read_redirection(scan, &command);
        } else if (!read_joint(scan, &command)) {
            read_command_word(scan, &command);
        }
    }
    if (!command.words.count && command.follows && command.follows != ';')
        scan_object(scan, "a missing command");
    end_command(scan, &command, 0);
}

void scan_nested(struct scan *scan, char closer)
{
    char outer = scan->closer;

    if (scan->depth == MAX_DEPTH)
        return;
    scan->depth++;
    scan->closer = closer;
    read_commands(scan);
    scan->at += *scan->at == closer;
    scan->closer = outer;
    scan->depth--;
}

/* Bytes that a shell may read in another way than this parser does, however they are quoted. */
static const char *doubtful_bytes(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if ((*at < ' ' && *at != '\t' && *at != '\n') || *at == 0x7f)
            return "a control character";
        /* In GBK, Big5 and Shift JIS, each of these pairs can be one character. */
        if (*at >= 0x80 && (at[1] == '\\' || at[1] == '|'))
            return "a \\ or | right after a character that is not ASCII";
    }
    return NULL;
}

int line_parse(const char *text, struct line *ret)
{
    struct line line = { 0 };
    struct scan scan = { .at = text, .line = &line };

    if (strnlen(text, MAX_LINE + 1) > MAX_LINE) {
        struct line_command whole = { 0 };

        line.obstacle = "too much text";
        scan.failed = strv_add_all(&whole.words, (char *[]){ "eval", (char *)text, NULL }) < 0;
        end_command(&scan, &whole, 0);
    } else {
        line.obstacle = doubtful_bytes(text);
        read_commands(&scan);
    }
    strv_free(&scan.documents);
    if (scan.failed) {
        line_free(&line);
        return -ENOMEM;
    }
    *ret = line;
    return 0;
}

void line_free(struct line *line)
{
    for (size_t i = 0; i < line->count; i++)
        command_free(&line->commands[i]);
    free(line->commands);
    *line = (struct line){ 0 };
}

/* No shell reads an entry, so quotes may hold any byte: whatever command was quoted can be read back. */
int line_words(const char *text, struct strv *words, const char **ret_why)
{
    auto_line line = { 0 };
    struct scan scan = { .at = text, .line = &line, .entry = true };
    auto_strv found = { 0 };

    if (is_assignment(text + strspn(text, " \t")))
        scan_object(&scan, "an assignment");
    for (skip_blanks(&scan); *scan.at && !line.obstacle; skip_blanks(&scan)) {
        auto_word word = { 0 };

        if (strchr(WORD_ENDS "#", *scan.at))
            scan_object(&scan, *scan.at == '#' ? "a comment" : "an operator");
        scan_word(&scan, &word);
        if (word.runs_cat)
            scan_object(&scan, "a command substitution");
        scan.failed |= strv_add(&found, buf_text(&word.text)) < 0;
    }
    strv_free(&scan.documents);
    if (scan.failed)
        return -ENOMEM;
    if (line.obstacle || !found.count) {
        *ret_why = text_or(line.obstacle, "no command");
        return -EINVAL;
    }
    return strv_add_all(words, found.items);
}
