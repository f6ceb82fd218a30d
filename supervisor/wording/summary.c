#include "supervisor/wording/summary.h"

#include <inttypes.h>

#include "base/output.h"
#include "base/path.h"
#include "supervisor/wording/advice.h"
#include "supervisor/wording/joined_remedy.h"
#include "supervisor/wording/refusals.h"
#include "supervisor/wording/skips.h"

#define MAX_LINES 4
#define MAX_ROLLBACKS 10
#define MAX_SHOWN_PATH 300

/* Refusals that are alike. */
struct summary_line {
    const struct refusal *first;
    uint64_t count;
};

/* A resolver asks several times for one name, so a host counts once. */
static uint64_t weight_of(const struct tally_entry *entry)
{
    if (entry->refusal.host)
        return 1;
    return entry->count;
}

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

static bool are_all_hosts(const struct summary_line *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!lines[i].first->host)
            return false;
    return true;
}

static bool are_all_forbidden(const struct summary_line *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (lines[i].first->remedy.kind != REMEDY_FORBIDDEN)
            return false;
    return true;
}

static void advise_model(const struct summary *summary, const struct summary_line *lines, size_t count)
{
    const char *verdict = "the sandbox refused this, so do not retry it or work around it";
    const char *way_on = "tell the user what you need";

    if (summary->has_succeeded)
        verdict =
            "the command ended with status 0 all the same; if it needed what was refused, do not work around that";
    if (are_all_hosts(lines, count))
        way_on = "tell the user which host you need and why, and how they can allow it";
    else if (summary->setup->settings.mode == MODE_LOCAL && !are_all_forbidden(lines, count))
        way_on = "use the project or a temporary folder, or ask the user by sending as the whole command: "
                 "stile run --outside -c 'LINE'";
    log_notice("%s; %s", verdict, way_on);
}

/* Returns how many lines there are. Calls that fit none are added to `others`. */
static size_t group_denials(const struct summary *summary, struct summary_line lines[MAX_LINES], uint64_t *others)
{
    const struct tally *tally = summary->denials;
    size_t used = 0;

    for (size_t i = summary->denials_told, count = tally->count; i < count; i++) {
        const struct tally_entry *entry = &tally->entries[i];
        size_t at = 0;

        if (entry->refusal.is_harmless && summary->has_succeeded)
            continue;
        while (at < used && !refusals_are_alike(lines[at].first, &entry->refusal))
            at++;
        if (at == MAX_LINES)
            *others += weight_of(entry);
        else if (at == used)
            lines[used++] = (struct summary_line){ .first = &entry->refusal, .count = weight_of(entry) };
        else
            lines[at].count += weight_of(entry);
    }
    return used;
}

static bool is_last_of_its_kind(const struct summary_line *lines, size_t count, size_t index)
{
    for (size_t i = index + 1; i < count; i++)
        if (remedies_are_alike(&lines[index].first->remedy, &lines[i].first->remedy))
            return false;
    return true;
}

static void print_denials(const struct summary *summary, const struct reader *reader)
{
    struct summary_line lines[MAX_LINES];
    uint64_t others = summary->was_outside ? 0 : summary->denials->omitted;
    size_t count = group_denials(summary, lines, &others);

    for (size_t i = 0; i < count; i++) {
        struct remedy remedy;

        print_denial(summary->setup, &lines[i]);
        if (!is_last_of_its_kind(lines, count, i))
            continue;
        remedy = join_remedies(summary->denials, summary->denials_told, &lines[i].first->remedy);
        print_remedy(reader, &remedy);
    }
    if (others)
        log_notice("%" PRIu64 " more calls were refused", others);
    if (count && reader->audience == AUDIENCE_HOOK)
        advise_model(summary, lines, count);
}

static void print_advice_on_skips(const struct summary *summary, const struct reader *reader, size_t shown)
{
    const struct tally *tally = summary->skipped;
    const struct refusal *risky[MAX_LINES];
    auto_advice advice = { 0 };
    size_t count = 0;

    for (size_t i = 0; i < shown; i++)
        if (tally->entries[i].refusal.remedy.kind == REMEDY_ANSWER_RISK)
            risky[count++] = &tally->entries[i].refusal;
    if (count)
        advise_on_risks(&advice, reader, risky, count);
    else if (tally->entries[0].refusal.remedy.kind == REMEDY_ANSWER_OUTSIDE)
        advise_on_outside(&advice, reader, summary->plan);
    advice_print(&advice);
}

static void print_skipped(const struct summary *summary, const struct reader *reader)
{
    const struct tally *tally = summary->skipped;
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
    print_advice_on_skips(summary, reader, shown);
    if (reader->audience != AUDIENCE_HOOK)
        return;
    if (tally->entries[0].refusal.remedy.kind == REMEDY_NONE)
        log_notice("do not reach the same end another way; tell the user what was skipped");
    else
        log_notice("do not reach the same end another way; tell the user what was skipped. They can run it themselves");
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
    const struct reader reader = reader_of_run(summary->setup, summary->request);

    print_skipped(summary, &reader);
    if (summary->exec_error && !summary->skipped->count)
        print_exec_error(summary->program, summary->exec_error);
    print_rolled_back(summary);
    print_denials(summary, &reader);
    if (summary->has_timed_out)
        log_notice("the command was ended after %g s (%s)", summary->setup->settings.timeout,
                   reader.audience == AUDIENCE_MCP ? "timeout" : "--timeout");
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
