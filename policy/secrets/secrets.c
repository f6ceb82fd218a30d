#include "policy/secrets/secrets.h"

#include <ctype.h>
#include <strings.h>

#include "base/buf.h"
#include "base/text.h"
#include "policy/secrets/secret_values.h"

#define MAX_NESTING 4
#define MIN_BARE_TOKEN 20
#define BLANKS " \t\n"
#define QUOTES "'\""
#define OPERATORS ";&|()`\n"

/* Part of a word, with a flag for each of its bytes that says to hide it. */
struct span {
    const char *text;
    bool *hidden;
    size_t length;
};

enum secret { SECRET_NONE, SECRET_WHOLE, SECRET_AFTER_COLON, SECRET_UNLESS_OPTION };

/* Options that hold a secret only for certain programs. */
static const struct tool_option {
    const char *programs, *subcommand, *option;
    enum secret secret;
    bool attached_only, first_only;
} tool_options[] = {
    { "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za", NULL, "-p", SECRET_WHOLE, true },
    { "sshpass", NULL, "-p", SECRET_WHOLE, .first_only = true },
    { "mongo mongosh mongodump mongorestore twine", NULL, "-p", SECRET_WHOLE },
    { "docker podman buildah skopeo nerdctl helm oras oc az", "login", "-p", SECRET_WHOLE },
    { "redis-cli", NULL, "-a", SECRET_WHOLE },
    { "zip unzip sqlcmd", NULL, "-P", SECRET_WHOLE },
    { "curl", NULL, "-u", SECRET_AFTER_COLON },
    { "curl", NULL, "-U", SECRET_AFTER_COLON },
    { "curl", NULL, "--user", SECRET_AFTER_COLON },
    { "curl", NULL, "--proxy-user", SECRET_AFTER_COLON },
    { "http https", NULL, "-a", SECRET_AFTER_COLON },
};

/* How the tokens of well-known services begin, and their least length. */
static const struct {
    const char *prefix;
    size_t length;
} token_shapes[] = {
    { "ghp_", 30 },     { "gho_", 30 },     { "ghu_", 30 },      { "ghs_", 30 },  { "ghr_", 30 }, { "github_pat_", 30 },
    { "glpat-", 26 },   { "xoxb-", 20 },    { "xoxp-", 20 },     { "xapp-", 20 }, { "sk-", 32 },  { "sk_live_", 24 },
    { "sk_test_", 24 }, { "rk_live_", 24 }, { "AKIA", 20 },      { "ASIA", 20 },  { "AIza", 39 }, { "ya29.", 30 },
    { "npm_", 40 },     { "pypi-", 50 },    { "dckr_pat_", 30 }, { "hf_", 37 },   { "hvs.", 28 }, { "eyJ", 40 },
};

static bool one_of(char c, const char *set)
{
    /* The sets are too short for strchr() to pay. */
    for (; *set; set++)
        if (*set == c)
            return true;
    return false;
}

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '.';
}

static char byte_at(struct span span, size_t at)
{
    return (char)(at < span.length ? span.text[at] : '\0');
}

static struct span slice(struct span span, size_t from, size_t to)
{
    return (struct span){ span.text + from, span.hidden + from, to - from };
}

static inline bool has_at(struct span span, size_t at, const char *text)
{
    return byte_at(span, at) == *text && span.length - at >= strlen(text) &&
           memcmp(span.text + at, text, strlen(text)) == 0;
}

static size_t skip(struct span span, size_t at, const char *set)
{
    while (one_of(byte_at(span, at), set))
        at++;
    return at;
}

static size_t find(struct span span, size_t at, const char *set)
{
    while (at < span.length && !one_of(span.text[at], set))
        at++;
    return at;
}

/* Returns `to`. */
static size_t hide(struct span span, size_t from, size_t to)
{
    if (from < to)
        memset(span.hidden + from, true, to - from);
    return to;
}

/* Where the quotation that opens at `at` closes. */
static size_t closing_quote(struct span span, size_t at)
{
    char quote = span.text[at];

    for (at++; at < span.length && span.text[at] != quote; at++)
        at += quote == '"' && span.text[at] == '\\' && at + 1 < span.length;
    return at;
}

static struct span unquoted(struct span span)
{
    bool quoted = span.length >= 2 && one_of(span.text[0], QUOTES) && span.text[span.length - 1] == span.text[0];

    return slice(span, quoted, span.length - quoted);
}

static size_t hide_value(struct span span, size_t at, const char *enders)
{
    const char *end;

    if (one_of(byte_at(span, at), QUOTES))
        return hide(span, at + 1, closing_quote(span, at));
    if (!has_at(span, at, "\\\""))
        return hide(span, at, find(span, at, enders));
    end = memmem(span.text + at + 2, span.length - at - 2, "\\\"", 2);
    return hide(span, at + 2, end ? (size_t)(end - span.text) : span.length);
}

/* What comes before the host of a URL is a user and a password, or a token by itself. */
static void hide_user_info(struct span span, size_t at)
{
    const char *sign = memrchr(span.text + at, '@', find(span, at, "/" BLANKS QUOTES) - at);
    size_t end = sign ? (size_t)(sign - span.text) : at, colon = find(slice(span, 0, end), at, ":");

    hide(span, colon - at >= MIN_BARE_TOKEN ? at : colon + 1, end);
}

static bool is_named(struct span name, const char *text)
{
    return name.length == strlen(text) && strncasecmp(name.text, text, name.length) == 0;
}

/* Keeps names such as sk-learn-examples-and-other-notes and npm_config_cache apart from tokens. */
static bool looks_random(struct span name)
{
    for (size_t i = 1; i < name.length; i++)
        if (isdigit((unsigned char)name.text[i]) || isupper((unsigned char)name.text[i]))
            return true;
    return false;
}

static bool is_token(struct span name)
{
    for (size_t i = 0; name.length >= MIN_BARE_TOKEN && i < COUNT(token_shapes); i++)
        if (name.length >= token_shapes[i].length && has_at(name, 0, token_shapes[i].prefix))
            return looks_random(name);
    return false;
}

/* Not the "auth: fix the login" of a commit message. */
static bool is_header(struct span name)
{
    return is_named(name, "authorization") || is_named(name, "cookie") || is_named(name, "apikey") ||
           is_named(name, "password") || is_named(name, "-HAuthorization") ||
           (find(name, 0, "-_") < name.length && is_secret_name(name.text, name.length));
}

/* Hides what the name between `start` and `end` is or introduces. Returns where to go on. */
static size_t hide_at_name(struct span span, size_t start, size_t end)
{
    struct span name = slice(span, start, end);
    size_t closed = skip(span, end, "\\" QUOTES), sign = skip(span, closed, " "), value = skip(span, sign + 1, " ");

    if (is_token(name))
        return hide(span, start, end);
    if (has_at(span, end, "://")) {
        hide_user_info(span, end + 3);
    } else if (has_at(span, sign, "=") && !has_at(span, sign, "==")) {
        if ((sign == closed || one_of(byte_at(span, value), QUOTES)) && is_secret_name(name.text, name.length))
            return hide_value(span, sign == closed ? sign + 1 : value, BLANKS QUOTES OPERATORS);
    } else if (has_at(span, sign, ":") && !has_at(span, sign, "::")) {
        /* A quoted name is a member of an object, and a bare one may be a header. */
        if (closed > end && is_secret_name(name.text, name.length))
            return hide_value(span, value, ",}" BLANKS QUOTES);
        if (sign == end && is_header(name))
            return hide_value(span, value, "\n\\" QUOTES);
    } else if (is_named(name, "bearer") && closed == end) {
        struct span token = slice(span, sign, find(span, sign, BLANKS QUOTES OPERATORS));

        if (looks_random(token) || token.length >= MIN_BARE_TOKEN)
            return sign + hide(token, 0, token.length);
    } else if (is_named(name, "PRIVATE") && has_at(span, end, " KEY-----")) {
        start = end + strlen(" KEY-----");
        end = hide(span, start, find(span, start, QUOTES));
    }
    return end;
}

/* The secrets that show by themselves, wherever in a word they stand. */
static void hide_patterns(struct span span)
{
    for (size_t at = 0; at < span.length;) {
        size_t end = at;

        while (is_name_byte(byte_at(span, end)))
            end++;
        if (end > at)
            at = hide_at_name(span, at, end);
        else
            at++;
    }
}

/* What the words so far say about those to come. */
struct command_state {
    unsigned named, active; /* a bit for each row of tool_options */
    enum secret next;
    bool line_follows;
};

static void hide_secret(struct span value, enum secret secret)
{
    if (secret != SECRET_UNLESS_OPTION || !has_at(value, 0, "--"))
        hide(value, secret == SECRET_AFTER_COLON ? find(value, 0, ":") + 1 : 0, value.length);
}

/* Any word may be the program, since sudo, env and their like may come first. */
static void note_program(struct command_state *state, struct span word)
{
    const char *slash = memrchr(word.text, '/', word.length);
    struct span last = slice(word, slash ? (size_t)(slash + 1 - word.text) : 0, word.length);
    char name[16] = "";

    if (!last.length || last.length >= sizeof(name))
        return;
    memcpy(name, last.text, last.length);
    for (unsigned i = 0; i < COUNT(tool_options); i++) {
        const struct tool_option *row = &tool_options[i];

        if (word_in_list(name, row->programs))
            state->named |= 1U << i;
        if (!row->subcommand || text_equal(name, row->subcommand))
            state->active |= state->named & 1U << i;
    }
}

static void hide_tool_option(struct command_state *state, struct span word)
{
    for (unsigned i = 0; state->active >> i; i++) {
        const struct tool_option *row = &tool_options[i];
        size_t length = strlen(row->option);
        bool equals = has_at(word, length, "=");

        if (!(state->active & 1U << i) || !has_at(word, 0, row->option))
            continue;
        if (word.length == length && !row->attached_only)
            state->next = row->secret;
        else if (length == 2 || equals)
            hide_secret(slice(word, length + equals, word.length), row->secret);
        if (row->first_only) {
            state->named &= ~(1U << i);
            state->active &= ~(1U << i);
        }
    }
}

static void hide_in_line(struct span line, int depth);

static void hide_in_word(struct command_state *state, struct span word, int depth)
{
    bool is_line = state->line_follows, is_option = has_at(word, 0, "-");
    enum secret secret = state->next;
    size_t name = 0;

    state->next = SECRET_NONE;
    state->line_follows = is_option && word.length <= 4 && word.text[word.length - 1] == 'c';
    if (secret)
        hide_secret(word, secret);
    while (is_name_byte(byte_at(word, name)))
        name++;
    if (is_option)
        hide_tool_option(state, word);
    else
        note_program(state, word);
    if (is_option && name == word.length && is_secret_name(word.text, name))
        state->next = SECRET_UNLESS_OPTION;
    else if (!is_line && has_at(word, name, "=") && is_secret_name(word.text, name))
        hide_secret(unquoted(slice(word, name + 1, word.length)), SECRET_WHOLE);
    else if (depth < MAX_NESTING && find(word, name, BLANKS) < word.length)
        hide_in_line(word, depth + 1);
}

/* Splits roughly as a shell would. It only has to find options and their values, and takes any text. */
static void hide_in_line(struct span line, int depth)
{
    struct command_state state = { 0 };

    for (size_t at = 0, end; at < line.length; at = end) {
        for (end = at; end < line.length && !one_of(line.text[end], BLANKS OPERATORS); end++) {
            if (one_of(line.text[end], QUOTES))
                end = closing_quote(line, end);
            else
                end += line.text[end] == '\\';
        }
        if (end > line.length)
            end = line.length;
        if (end > at && !has_at(line, at, "\\\n"))
            hide_in_word(&state, unquoted(slice(line, at, end)), depth);
        else if (end == at && one_of(line.text[end++], OPERATORS))
            state = (struct command_state){ 0 };
    }
}

static char *masked_copy(struct span word)
{
    auto_buf text = { 0 };

    if (!memchr(word.hidden, true, word.length))
        return strdup(word.text);
    for (size_t i = 0; i < word.length; i++)
        if (!word.hidden[i])
            buf_add_char(&text, word.text[i]);
        else if (i == 0 || !word.hidden[i - 1])
            buf_add_text(&text, "***");
    return buf_take(&text);
}

/* A shell variable that is not exported shows in no environment, only where the line sets it. */
static int learn_assignments(struct span word, struct strv *values)
{
    int r = 0;

    for (size_t at = 1; r == 0 && at < word.length; at++) {
        size_t sign = at - 1 - (at > 1 && one_of(word.text[at - 1], QUOTES)), start = sign, end = at;
        auto_free char *entry = NULL;

        if (!word.hidden[at] || word.hidden[at - 1] || word.text[sign] != '=' || word.text[at] == '$')
            continue;
        while (start > 0 &&
               (isupper((unsigned char)word.text[start - 1]) || one_of(word.text[start - 1], "_0123456789")))
            start--;
        while (word.hidden[end])
            end++;
        entry = format_text("%.*s=%.*s", (int)(sign - start), word.text + start, (int)(end - at), word.text + at);
        if (!entry)
            return -ENOMEM;
        r = secret_values_learn(values, entry);
    }
    return r;
}

char *mask_secret_values(const struct strv *values, const char *text, bool is_path)
{
    size_t length = strlen(text);
    auto_free bool *hidden = calloc(length + 1, sizeof(*hidden));

    if (!hidden)
        return NULL;
    if (is_path)
        secret_values_find_in_path(values, text, hidden);
    else
        secret_values_find(values, text, hidden);
    return masked_copy((struct span){ text, hidden, length });
}

int mask_secrets(char *const *argv, struct strv *values, struct strv *masked)
{
    struct command_state state = { 0 };

    for (; argv && *argv; argv++) {
        size_t length = strlen(*argv);
        auto_free bool *hidden = calloc(length + 1, sizeof(*hidden));
        struct span word = { *argv, hidden, length };

        if (!hidden)
            return -ENOMEM;
        hide_patterns(word);
        hide_in_word(&state, word, 0);
        if (learn_assignments(word, values) < 0)
            return -ENOMEM;
        secret_values_find(values, *argv, hidden);
        if (strv_adopt(masked, masked_copy(word)) < 0)
            return -ENOMEM;
    }
    return 0;
}
