#include "supervisor/wording/summary.h"

#include <inttypes.h>

#include "base/output.h"
#include "base/path.h"
#include "supervisor/wording/refusals.h"

#define MAX_LINES 4
#define MAX_ROLLBACKS 10
#define MAX_SHOWN_PATH 300

/* Refusals that are alike. */
struct summary_line {
    const struct refusal *first;
    uint64_t count;
};

static void add_abbreviated(struct buf *line, const char *text)
{
    buf_printf(line, "%.*s", MAX_SHOWN_PATH, text);
    if (strlen(text) > MAX_SHOWN_PATH)
        buf_add_text(line, "...");
}

static void print_denial(const struct setup *setup, const struct summary_line *denials)
{
    const struct refusal *refusal = denials->first;
    auto_buf line = { 0 };

    buf_printf(&line, "%s could not ", path_name(refusal->program));
    if (refusal->op == OP_SETUID) {
        buf_add_text(&line, op_phrase(refusal->op));
    } else if (*refusal->path) {
        buf_printf(&line, "%s ", op_phrase(refusal->op));
        add_abbreviated(&line, shown_path(setup, refusal->path));
    } else {
        buf_printf(&line, "use %s", denied_op_name(refusal->op, refusal->call));
    }
    if (denials->count > 1)
        buf_printf(&line, " (and %" PRIu64 " more like it)", denials->count - 1);
    log_notice("%s: %s", buf_text(&line), refusal->cause);
}

static void print_remedy(const struct summary *summary, const struct remedy *remedy)
{
    auto_buf text = { 0 };

    if (summary->for_agent)
        describe_remedy_for_agent(&text, summary->setup, remedy);
    else
        describe_remedy(&text, summary->setup, remedy);
    if (text.length)
        log_notice("%s", buf_text(&text));
}

static void advise_model(const struct setup *setup)
{
    if (setup->settings.mode == MODE_LOCAL)
        log_notice("the sandbox refused this, so do not retry it or work around it; use the project or a temporary "
                   "folder, or ask the user by sending as the whole command: stile run --outside -c 'LINE'");
    else
        log_notice("the sandbox refused this, so do not retry it or work around it; tell the user what you need");
}

/* Returns how many lines there are. Calls that fit none are added to `others`. */
static size_t group_denials(const struct summary *summary, struct summary_line lines[MAX_LINES], uint64_t *others)
{
    const struct tally *tally = summary->denials;
    size_t used = 0;

    for (size_t i = summary->denials_told, count = tally->count; i < count; i++) {
        const struct tally_entry *entry = &tally->entries[i];
        size_t at = 0;

        while (at < used && !refusals_are_alike(lines[at].first, &entry->refusal))
            at++;
        if (at == MAX_LINES)
            *others += entry->count;
        else if (at == used)
            lines[used++] = (struct summary_line){ .first = &entry->refusal, .count = entry->count };
        else
            lines[at].count += entry->count;
    }
    return used;
}

static void print_denials(const struct summary *summary)
{
    struct summary_line lines[MAX_LINES];
    uint64_t others = summary->was_outside ? 0 : summary->denials->omitted;
    size_t count = group_denials(summary, lines, &others);

    for (size_t i = 0; i < count; i++) {
        print_denial(summary->setup, &lines[i]);
        if (i + 1 == count || !remedy_equal(&lines[i].first->remedy, &lines[i + 1].first->remedy))
            print_remedy(summary, &lines[i].first->remedy);
    }
    if (others)
        log_notice("%" PRIu64 " more calls were refused", others);
    if (count && summary->for_agent)
        advise_model(summary->setup);
}

static void print_skipped(const struct summary *summary)
{
    const struct tally *tally = summary->skipped;
    const struct remedy *remedy = &tally->entries[0].refusal.remedy;
    size_t count = tally->count, shown = SMALLER(count, MAX_LINES);
    uint64_t others = count - shown + tally->omitted;

    for (size_t i = 0; i < shown; i++) {
        auto_buf command = { 0 };

        add_abbreviated(&command, tally->entries[i].refusal.path);
        log_notice("skipped %s: %s", buf_text(&command), tally->entries[i].refusal.cause);
    }
    if (others)
        log_notice("skipped %" PRIu64 " more commands", others);
    if (!count)
        return;
    if (!summary->for_agent)
        print_remedy(summary, remedy);
    else if (remedy->kind == REMEDY_NONE)
        log_notice("do not reach the same end another way; tell the user what was skipped");
    else
        log_notice("do not reach the same end another way; tell the user what was skipped. They can run it themselves, "
                   "or answer in `stile watch` when you send it again");
}

static void print_exec_error(const char *program, int exec_error)
{
    if (exec_error == ENOENT && !strchr(program, '/'))
        log_notice("cannot run %s: command not found", program);
    else
        log_notice("cannot run %s: %s", program, strerror(exec_error));
}

static void print_rolled_back(const struct summary *summary)
{
    const struct tally *tally = summary->rolled_back;
    size_t count = tally->count, end = SMALLER(count, summary->rolled_back_told + MAX_ROLLBACKS);
    uint64_t others = count - end + tally->omitted;

    for (size_t i = summary->rolled_back_told; i < end; i++) {
        auto_buf command = { 0 };

        add_abbreviated(&command, tally->entries[i].refusal.path);
        log_notice("`%s` was refused part-way; %s", buf_text(&command), tally->entries[i].refusal.cause);
    }
    if (others)
        log_notice("%" PRIu64 " more git commands were refused part-way; see git status", others);
}

void print_summary(const struct summary *summary)
{
    print_skipped(summary);
    if (summary->exec_error && !summary->skipped->count)
        print_exec_error(summary->program, summary->exec_error);
    print_rolled_back(summary);
    print_denials(summary);
    if (summary->has_timed_out)
        log_notice("the command was ended after %g s (--timeout)", summary->setup->settings.timeout);
}

void print_log_failure(const struct log_shared *log, bool is_required)
{
    if (log->failure && is_required)
        log_notice("the log broke off, so further changes and programs were refused: %s", strerror(-log->failure));
    else if (log->failure)
        log_notice("the log broke off: %s", strerror(-log->failure));
    else if (log->seal_failure)
        log_notice("the log is whole, but could not be sealed: %s", strerror(-log->seal_failure));
}
