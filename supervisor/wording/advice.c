#include "supervisor/wording/advice.h"

#include "base/output.h"
#include "base/text.h"

#define TO_ALLOW "to allow it"

static void PRINTF_LIKE(2, 3) add_line(struct advice *advice, const char *format, ...)
{
    auto_buf line = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&line, format, args);
    va_end(args);
    strv_adopt(&advice->lines, buf_take(&line));
}

static bool is_user(const struct reader *reader)
{
    return reader->audience == AUDIENCE_USER || reader->audience == AUDIENCE_LOG;
}

/* `fact` says why nothing less will do. */
static void add_way_outside(struct advice *advice, const struct reader *reader, const char *fact)
{
    /* Behind a hook, the summary's last line tells the model how to ask. */
    if (reader->setup->settings.mode != MODE_LOCAL || reader->audience == AUDIENCE_HOOK ||
        reader->audience == AUDIENCE_LOG)
        add_line(advice, "%s", fact);
    else if (reader->audience == AUDIENCE_MCP)
        add_line(advice, "%s; to ask the user, call run again with outside=true", fact);
    else
        add_line(advice, "%s; to ask the user, run again with --outside", fact);
}

static void add_line_on_options(struct advice *advice, const char *purpose)
{
    const char *options = buf_text(&advice->options), *dropped = buf_text(&advice->dropped);

    if (*options && *dropped)
        add_line(advice, "%s, run again without %s, and with %s", purpose, dropped, options);
    else if (*dropped)
        add_line(advice, "%s, run again without %s", purpose, dropped);
    else
        add_line(advice, "%s, run again with %s", purpose, options);
}

void advice_put_into_words(struct advice *advice, const struct reader *reader, const char *purpose)
{
    bool has_options = !advice->lacks_option && (advice->options.length || advice->dropped.length);

    if (advice->obstacle)
        advice_drop_command(advice);
    if (has_options)
        add_line_on_options(advice, purpose);
    else
        buf_cut(&advice->options, 0);
    if (!advice->command.length)
        return;
    if (has_options)
        add_line(advice, "for good: %s", buf_text(&advice->command));
    else if (is_user(reader))
        add_line(advice, "%s, run: %s", purpose, buf_text(&advice->command));
    else
        add_line(advice, "%s, the user can run: %s", purpose, buf_text(&advice->command));
}

static void conclude(struct advice *advice, const struct reader *reader, const char *purpose)
{
    auto_buf fact = { 0 };

    advice_put_into_words(advice, reader, purpose);
    if (advice->lines.count || !advice->obstacle)
        return;
    buf_printf(&fact, "%s outranks the user's settings", advice->obstacle);
    if (reader->setup->settings.mode == MODE_LOCAL)
        buf_add_text(&fact, ", so that works only outside the sandbox");
    add_way_outside(advice, reader, buf_text(&fact));
}

void advice_offer_answer(struct advice *advice, const struct reader *reader)
{
    const struct settings *settings = &reader->setup->settings;
    const char *opening = advice->lines.count ? "or" : TO_ALLOW ",";
    bool asks_watcher = settings->ask == ASK_AUTO || settings->ask == ASK_QUEUE ||
                        (settings->ask == ASK_TTY && reader->audience == AUDIENCE_HOOK);

    if (reader->audience == AUDIENCE_LOG)
        return;
    if (reader->has_own_channel)
        add_line(advice, "%s have the user answer the question when it is run again", opening);
    else if (asks_watcher)
        add_line(advice, "%s have the user answer in `stile watch` when it is run again", opening);
}

static void advise_grants(struct advice *advice, const struct reader *reader, const struct grant *grants, size_t count)
{
    const char *purpose = TO_ALLOW;

    for (size_t i = 0; i < count; i++) {
        way_to_grant(advice, reader, &grants[i]);
        if (grants[i].kind == GRANT_GIT)
            purpose = "to let git change the repository";
    }
    conclude(advice, reader, purpose);
}

/* A question opens one hidden file, where the remedy opens all that its rule hides. */
static void offer_question(struct advice *advice, const struct reader *reader)
{
    auto_advice asking = { 0 };

    if (reader->setup->settings.on_deny == ON_DENY_ASK)
        return;
    way_to_set(&asking, reader, "onDeny", "ask");
    advice_put_into_words(&asking, reader, "to be asked about each file instead");
    if (asking.lines.count)
        add_line(advice, "%s", advice_main_line(&asking));
}

static void advise_change(struct advice *advice, const struct reader *reader, const struct remedy *remedy)
{
    if (remedy->kind == REMEDY_SETTING)
        way_to_set(advice, reader, remedy->key, remedy->detail);
    if (remedy->kind == REMEDY_DROP_ENTRY)
        way_to_drop(advice, reader, remedy->key, remedy->entry);
    for (size_t i = 0; i < remedy->grant_count; i++) {
        if (remedy->kind == REMEDY_EXCEPTION)
            way_to_except(advice, reader, remedy->key, remedy->entry, &remedy->grants[i]);
        else
            way_to_grant(advice, reader, &remedy->grants[i]);
    }
    conclude(advice, reader, TO_ALLOW);
    if (remedy->is_for_reading && remedy->kind != REMEDY_EXCEPTION)
        offer_question(advice, reader);
    if (word_in_list(remedy->key, "undo history.maxFileMiB history.maxMiB") &&
        reader->setup->settings.risky != RISKY_SKIP)
        advice_offer_answer(advice, reader);
}

static void advise_hosts(struct advice *advice, const struct reader *reader, const struct remedy *remedy)
{
    auto_buf edits = { 0 }, purpose = { 0 };

    way_to_hosts(advice, reader, remedy, &edits);
    buf_add_text(&purpose, TO_ALLOW);
    if (edits.length && is_user(reader))
        buf_printf(&purpose, ", %s", buf_text(&edits));
    else if (edits.length)
        buf_printf(&purpose, ", the user can %s", buf_text(&edits));
    if (edits.length && !advice->command.length) {
        add_line(advice, "%s", buf_text(&purpose));
        return;
    }
    if (edits.length)
        buf_add_text(&purpose, "; after that");
    conclude(advice, reader, buf_text(&purpose));
    if (remedy->is_unanswered)
        advice_offer_answer(advice, reader);
}

void advise(struct advice *advice, const struct reader *reader, const struct remedy *remedy)
{
    if (remedy_grants_hosts(remedy)) {
        advise_hosts(advice, reader, remedy);
        return;
    }
    switch (remedy->kind) {
    case REMEDY_NONE:
    case REMEDY_ANSWER_RISK:
    case REMEDY_ANSWER_OUTSIDE:
        break;
    case REMEDY_GRANT:
        advise_grants(advice, reader, remedy->grants, remedy->grant_count);
        break;
    case REMEDY_SETTING:
    case REMEDY_DROP_ENTRY:
    case REMEDY_EXCEPTION:
        advise_change(advice, reader, remedy);
        break;
    case REMEDY_HIDE_NOTHING:
        add_way_outside(advice, reader, "only a run that hides nothing can read it");
        break;
    case REMEDY_BROWSER_SANDBOX:
        add_line(advice, "the browser's own sandbox cannot start inside stile's; start the browser with --no-sandbox");
        break;
    case REMEDY_ADVICE:
        add_line(advice, "%s", remedy->detail);
        break;
    case REMEDY_NOT_IN_MODE:
        add_line(advice, "nothing allows that in this mode");
        break;
    case REMEDY_FORBIDDEN:
        add_line(advice, "no option or setting allows that");
        break;
    case REMEDY_GO_OUTSIDE:
        add_way_outside(advice, reader, "that works only outside the sandbox");
        break;
    }
}

const char *advice_main_line(const struct advice *advice)
{
    if (!advice->lines.count)
        return "";
    return advice->lines.items[0];
}

void advice_print(const struct advice *advice)
{
    for (size_t i = 0; i < advice->lines.count; i++)
        log_notice("%s", advice->lines.items[i]);
}

void print_remedy(const struct reader *reader, const struct remedy *remedy)
{
    auto_advice advice = { 0 };

    advise(&advice, reader, remedy);
    advice_print(&advice);
}
