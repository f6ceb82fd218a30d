#include "supervisor/run/summary.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "supervisor/setup/describe.h"
#include "base/output.h"

#define MAX_LINES 4
#define MAX_SHOWN_PATH 300

const char *op_phrase(const char *op)
{
    static const char *const phrases[][2] = {
        { "write", "write to" },
        { "mkdir", "make the folder" },
        { "rmdir", "remove the folder" },
        { "link", "make the link" },
        { "symlink", "make the link" },
        { "mknod", "create" },
        { "bind", "make the socket" },
        { "chmod", "change the mode of" },
        { "chown", "change the owner of" },
        { "times", "set the times of" },
        { "xattr", "change the attributes of" },
        { "connect", "connect to" },
        { "send", "send to" },
        { "exec", "run" },
        { "flags", "change the flags of" },
    };

    for (size_t i = 0; i < COUNT(phrases); i++)
        if (equal(op, phrases[i][0]))
            return phrases[i][1];
    return op;
}

static void print_denial(const struct run *run, const struct tally_texts *texts, uint64_t count)
{
    const char *path = shown_path(run->setup, texts->path);
    auto_buf line = { 0 };

    buf_printf(&line, "%s could not ", path_name(texts->program));
    if (equal(texts->op, "setuid"))
        buf_add_text(&line, "gain its owner's rights");
    else if (*path)
        buf_printf(&line, "%s %.*s%s", op_phrase(texts->op), MAX_SHOWN_PATH, path,
                   strlen(path) > MAX_SHOWN_PATH ? "..." : "");
    else
        buf_printf(&line, "use %s", texts->op);
    if (count > 1)
        buf_printf(&line, " (and %" PRIu64 " more like it)", count - 1);
    log_notice("%s: %s", buf_text(&line), texts->rule);
}

/* Behind a hook only the user can give options, so the remedy is put as the setting that the option stands for. */
static void print_remedy(const struct run *run, const char *remedy)
{
    const char *advice = strstr(remedy, "run again with --");
    const struct option_row *row;
    char name[32];

    if (!run->asker.for_agent || !advice) {
        log_notice("%s", remedy);
        return;
    }
    copy_text(name, sizeof(name), strstr(advice, "--") + 2);
    name[strcspn(name, " ")] = '\0';
    row = option_named(name);
    if (row && row->key) {
        const char *value = strstr(advice, "--") + 2 + strlen(name);

        log_notice("%.*sthe user can put%s under \"%s\" in stile's settings", (int)(advice - remedy), remedy,
            *value ? value : " true", row->key);
    }
}

static void advise_model(const struct run *run)
{
    if (run->setup->settings.mode == MODE_LOCAL)
        log_notice("the sandbox refused this, so do not retry it or work around it; use the project or a temporary folder, "
            "or ask the user by sending as the whole command: stile run --outside -c 'LINE'");
    else
        log_notice("the sandbox refused this, so do not retry it or work around it; tell the user what you need");
}

static void print_denials(const struct run *run)
{
    const struct tally *tally = &run->board->denials;
    struct {
        const struct tally_texts *texts;
        uint64_t count;
    } lines[MAX_LINES];
    uint64_t others = run->outside ? 0 : tally->omitted;
    size_t used = 0;

    for (size_t i = run->denials_told, count = tally->count; i < count; i++) {
        const struct tally_entry *entry = &tally->entries[i];
        size_t at = 0;

        while (at < used && !tally_alike(lines[at].texts, &entry->texts))
            at++;
        if (at == MAX_LINES) {
            others += entry->count;
        } else if (at == used) {
            lines[used].texts = &entry->texts;
            lines[used++].count = entry->count;
        } else {
            lines[at].count += entry->count;
        }
    }
    for (size_t i = 0; i < used; i++) {
        print_denial(run, lines[i].texts, lines[i].count);
        if (i + 1 == used || !equal(lines[i].texts->remedy, lines[i + 1].texts->remedy))
            print_remedy(run, lines[i].texts->remedy);
    }
    if (others)
        log_notice("%" PRIu64 " more calls were refused", others);
    if (used && run->asker.for_agent)
        advise_model(run);
}

static void print_skipped(const struct run *run)
{
    const struct tally *tally = &run->board->skipped;
    size_t count = tally->count;

    for (size_t i = 0; i < count && i < MAX_LINES; i++) {
        const struct tally_texts *texts = &tally->entries[i].texts;

        log_notice("skipped %.*s%s: %s", MAX_SHOWN_PATH, texts->path, strlen(texts->path) > MAX_SHOWN_PATH ? "..." : "",
            texts->rule);
    }
    if (count > MAX_LINES || tally->omitted)
        log_notice("skipped %" PRIu64 " more commands", (count > MAX_LINES ? count - MAX_LINES : 0) + tally->omitted);
    if (count && run->asker.for_agent)
        log_notice("do not reach the same end another way; tell the user what was skipped%s",
            *tally->entries[0].texts.remedy
                ? ". They can run it themselves, or answer in `stile watch` when you send it again"
                : "");
    else if (count && *tally->entries[0].texts.remedy)
        log_notice("%s", tally->entries[0].texts.remedy);
}

void print_summary(const struct run *run)
{
    int exec_error = run->board->exec_error;

    print_skipped(run);
    if (exec_error && !run->board->skipped.count)
        log_notice("cannot run %s: %s", run->program,
            exec_error == ENOENT && !strchr(run->program, '/') ? "command not found" : strerror(exec_error));
    print_denials(run);
    if (run->outcome == OUTCOME_TIMEOUT)
        log_notice("the command was ended after %g s (--timeout)", run->setup->settings.timeout);
}
