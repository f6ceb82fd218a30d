/* What a run makes of the answers to high-risk questions, in the front and in the supervisor alike. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/run/run.h"
#include "supervisor/setup/grant.h"
#include "supervisor/setup/save.h"
#include "base/output.h"

struct answer run_ask(struct run *run, json_t *question, bool (*withdrawn)(void *), void *context)
{
    struct answer answer = asker_ask(&run->asker, question, withdrawn, context);

    if (*json_text(question, "id"))
        log_add(&run->log, "answer",
                json_pack("{ss ss ss}", "id", json_text(question, "id"), "choice", answer.choice, "by",
                          answer_source(&answer)));
    return answer;
}

void run_note_skip(struct run *run, const json_t *question, const char *excuse, const char *remedy)
{
    auto_free char *reason = json_to_bytes(json_object_get(question, "reason"));
    auto_free char *words = json_dumps(json_object_get(question, "argv"), JSON_COMPACT);
    auto_free char *rule = format_text("%s, and %s", reason ? reason : "?", excuse);
    auto_buf command = { 0 };
    auto_strv argv = { 0 };

    json_to_words(json_object_get(question, "argv"), &argv);
    quote_command(&command, argv.items);
    tally_add(&run->board->skipped,
              &(struct tally_texts){ "exec", buf_text(&command), "", rule ? rule : "", remedy, words ? words : "[]" });
}

bool run_settle_risk(struct run *run, const json_t *question, const struct answer *answer)
{
    auto_free char *prefix = json_to_bytes(json_object_get(question, "prefix"));
    struct error error;

    if (equal(answer->choice, "allowlist") && prefix && save_entry(&run->setup->world, "allow", prefix, &error) < 0)
        log_notice("%s", error.text);
    if (equal(answer->choice, "allowlist") && prefix)
        standing_add(&run->board->standing.allowlisted, prefix);
    if (among(answer->choice, "run allowlist"))
        return true;
    run_note_skip(
        run, question,
        run->setup->settings.risky == RISKY_SKIP ? "such commands are set to be skipped" : answer_excuse(answer),
        answer->ending == ENDING_ANSWERED || answer->ending == ENDING_WITHDRAWN
            ? ""
            : "to allow it, have the user answer in `stile watch`, add it to risk.run in the settings, or run "
              "again with --risky run");
    return false;
}

void run_apply_standing_grants(struct run *run)
{
    struct error error;

    for (const char *grant; (grant = standing_next(&run->board->standing.grants, &run->grants_applied));)
        if (grant_apply(run->setup, grant, &error) < 0)
            log_notice("%s", error.text);
}

int run_adopt_entry(struct run *run, const json_t *question)
{
    auto_free char *prefix = json_to_bytes(json_object_get(question, "prefix"));
    struct error error;

    if (!prefix)
        return -ENOMEM;
    return settings_set(&run->setup->settings, settings_key("allow"),
                        &(struct value){ prefix, .source = "your answer" }, &error);
}

static char *spell(const struct risk *risk)
{
    auto_buf line = { 0 };

    buf_add_text(&line, path_name(risk->command.items[0]));
    buf_add_char(&line, ' ');
    quote_command(&line, risk->command.items + 1);
    return buf_take(&line);
}

int run_add_approval(struct run *run, const struct risk *risk)
{
    return strv_adopt(&run->approved, spell(risk));
}

bool run_take_approval(struct run *run, const struct risk *risk)
{
    auto_free char *line = run->approved.count ? spell(risk) : NULL;

    for (size_t i = 0; line && i < run->approved.count; i++) {
        if (equal(run->approved.items[i], line)) {
            run->approved.items[i][0] = '\0';
            return true;
        }
    }
    return false;
}
