#include "supervisor/ask/prompt.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/ask/prompt_words.h"
#include "supervisor/ask/question.h"

#define SHOWN_FRAMES 8

struct page {
    struct buf *out;
    struct prompt_style style;
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    if (!value || !*value)
        return NULL;
    return value;
}

struct prompt_style prompt_style(void)
{
    const char *locale = variable("LC_ALL"), *terminal = variable("TERM");

    if (!locale) {
        if (variable("LC_MESSAGES"))
            locale = variable("LC_MESSAGES");
        else
            locale = variable("LANG");
    }
    return (struct prompt_style){ locale && after_prefix(locale, "zh"),
                                  !variable("NO_COLOR") && terminal && !text_equal(terminal, "dumb") };
}

static const char *words(const struct page *page, const char *group, const char *name, const char *fallback)
{
    return text_or(prompt_words(group, text_or(name, ""), page->style.chinese), fallback);
}

static void add_bold(const struct page *page, const char *text)
{
    buf_printf(page->out, page->style.colour ? "\033[1;33m%s\033[0m" : "%s", text);
}

static void add_row(const struct page *page, const char *field, const struct buf *text)
{
    buf_printf(page->out, "  %s", words(page, "label.", field, ""));
    escape_for_terminal(page->out, buf_text(text), text->length);
    buf_add_char(page->out, '\n');
}

static void add_bytes(struct buf *out, const json_t *string)
{
    unescape_from_unicode(out, text_or(json_string_value(string), ""), json_string_length(string));
}

static void add_text_row(const struct page *page, const char *field, const json_t *string)
{
    auto_buf text = { 0 };

    add_bytes(&text, string);
    if (text.length)
        add_row(page, field, &text);
}

static void add_size(struct buf *out, double bytes)
{
    static const char *const units[] = { "B", "kB", "MB", "GB", "TB" };
    size_t unit = 0;

    for (; bytes >= 1000 && unit + 1 < COUNT(units); unit++)
        bytes /= 1000;
    buf_printf(out, "%.*f %s", unit > 0, bytes, units[unit]);
}

void prompt_describe_target(struct buf *out, const json_t *target, struct prompt_style style)
{
    json_int_t files = json_integer_value(json_object_get(target, "files"));
    const struct page page = { out, style };

    add_bytes(out, json_object_get(target, "path"));
    if (json_is_true(json_object_get(target, "absent"))) {
        buf_printf(out, " (%s)", words(&page, "absent", "", ""));
        return;
    }
    buf_printf(out, " (%s%lld %s, ", json_is_true(json_object_get(target, "more")) ? words(&page, "more", "", "") : "",
               files, words(&page, files == 1 ? "file" : "files", "", ""));
    add_size(out, json_number_value(json_object_get(target, "bytes")));
    buf_add_char(out, ')');
}

static void add_target(const struct page *page, const json_t *target)
{
    auto_buf text = { 0 };

    prompt_describe_target(&text, target, page->style);
    add_row(page, "targets", &text);
}

static void add_origin(const struct page *page, const json_t *question)
{
    auto_buf command = { 0 }, chain = { 0 };
    auto_strv argv = { 0 };
    const json_t *item;
    size_t i;

    json_to_words(json_object_get(question, "argv"), &argv);
    quote_command(&command, argv.items);
    add_row(page, "argv", &command);
    add_text_row(page, "cwd", json_object_get(question, "cwd"));
    add_text_row(page, "agent", json_object_get(question, "agent"));
    add_text_row(page, "task", json_object_get(question, "task"));
    json_array_foreach(json_object_get(question, "chain"), i, item) {
        buf_add_text(&chain, i ? " > " : "");
        add_bytes(&chain, item);
    }
    if (chain.length)
        add_row(page, "chain", &chain);
}

/* Only the innermost frames, so that the command stays on the screen. */
static void add_stack(const struct page *page, const json_t *stack)
{
    for (size_t i = 0; i < json_array_size(stack) && i < SHOWN_FRAMES; i++) {
        const json_t *frame = json_array_get(stack, i);
        auto_buf text = { 0 }, module = { 0 };

        add_bytes(&text, json_object_get(frame, "function"));
        add_bytes(&module, json_object_get(frame, "module"));
        buf_printf(&text, "%s(%s+0x%llx)", text.length ? " " : "", path_name(buf_text(&module)),
                   (unsigned long long)json_integer_value(json_object_get(frame, "offset")));
        add_row(page, "stack", &text);
    }
}

/* Each line is indented, so that none can pass for a row of the prompt. */
static void add_diff(const struct page *page, const json_t *lines)
{
    const json_t *line;
    size_t i;

    json_array_foreach(lines, i, line) {
        auto_buf text = { 0 };

        add_bytes(&text, line);
        add_row(page, i ? "diff-goes-on" : "diff", &text);
    }
}

static void add_host(const struct page *page, const json_t *question)
{
    json_int_t port = json_integer_value(json_object_get(question, "port"));

    add_text_row(page, "host", json_object_get(question, "host"));
    if (port)
        buf_printf(page->out, "  %s%lld\n", words(page, "label.port", "", ""), port);
}

/* What the answer `always` to a high-risk command would mean. */
static void add_always(const struct page *page, const json_t *question)
{
    if (!json_object_get(question, "project"))
        return;
    add_text_row(page, "project", json_object_get(question, "project"));
    buf_printf(page->out, "%12s%s\n", "", words(page, "always", "", ""));
    if (text_equal(json_text(question, "risk"), "git"))
        buf_printf(page->out, "%12s%s\n", "", words(page, "always-git", "", ""));
}

static const char *reason_name(const json_t *question)
{
    const char *kind = json_text(question, "kind"), *risk = json_text(question, "risk");

    if (*risk)
        return risk;
    /* A kind of risk has that name. */
    if (text_equal(kind, "git"))
        return "repository";
    return kind;
}

const char *prompt_reason(const json_t *question, bool chinese)
{
    return prompt_words("reason.", reason_name(question), chinese);
}

void prompt_describe(struct buf *out, const json_t *question, struct prompt_style style)
{
    const char *kind = json_text(question, "kind");
    const struct page page = { out, style };
    const char *reason = prompt_reason(question, style.chinese);
    const json_t *item;
    size_t i;

    /* The command may have left the terminal in mid-line, or with its text hidden. */
    buf_add_text(out, style.colour ? "\033[0m\nstile: " : "\nstile: ");
    add_bold(&page, words(&page, "title.", kind, "?"));
    buf_add_char(out, '\n');
    add_origin(&page, question);
    add_stack(&page, json_object_get(question, "stack"));
    add_text_row(&page, "path", json_object_get(question, "path"));
    add_host(&page, question);
    if (reason)
        buf_printf(out, "  %s%s\n", words(&page, "label.reason", "", ""), reason);
    else
        add_text_row(&page, "reason", json_object_get(question, "reason"));
    json_array_foreach(json_object_get(question, "targets"), i, item)
        add_target(&page, item);
    add_diff(&page, json_object_get(question, "diff"));
    json_array_foreach(json_object_get(question, "denials"), i, item)
        add_text_row(&page, "denials", item);
    json_array_foreach(json_object_get(question, "grant"), i, item)
        add_text_row(&page, "grant", item);
    add_text_row(&page, "prefix", json_object_get(question, "prefix"));
    if (json_object_get(question, "prefix"))
        buf_printf(out, "%12s%s\n", "", words(&page, "prefix", "", ""));
    add_always(&page, question);
    json_array_foreach(json_object_get(question, "cautions"), i, item)
        buf_printf(out, "  %s%s\n", words(&page, "label.warning", "", ""),
                   words(&page, "caution.", json_string_value(item), ""));
}

void prompt_offer(struct buf *out, const json_t *question, struct prompt_style style)
{
    const char *kind = json_text(question, "kind");
    const struct page page = { out, style };
    const json_t *item;
    size_t i;

    json_array_foreach(json_object_get(question, "choices"), i, item) {
        const char *choice = text_or(json_string_value(item), ""), *label = choice_label(kind, choice, style.chinese);

        if (label) {
            add_bold(&page, (char[]){ '[', choice_key(kind, choice), ']', '\0' });
            buf_printf(out, " %s  ", label);
        }
    }
}
