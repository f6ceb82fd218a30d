#include "app/hook/verdict_ahead.h"

#include "base/escape.h"
#include "policy/forecast/git_forecast.h"
#include "store/agents/task_answers.h"
#include "supervisor/ask/consent.h"
#include "supervisor/ask/prompt.h"
#include "supervisor/ask/question_json.h"

#define MAX_SHOWN_RISKS 5
#define MAX_SHOWN_TARGETS 5
#define MAX_SHOWN_COMMAND 200

void verdict_ahead_free(struct verdict_ahead *verdict)
{
    buf_free(&verdict->why);
}

static void start_clause(struct buf *why)
{
    if (why->length)
        buf_add_text(why, "; ");
}

static void add_targets(struct buf *why, const struct plan *plan, const struct risky_command *risky)
{
    struct risk_context context = { .setup = plan->setup, .cwd = risky->cwd, .is_unexpanded = risky->is_unexpanded };
    auto_question question = { 0 };
    auto_json *json = NULL;
    const json_t *target;
    size_t i;

    question_init_risk(&question, &context, &risky->risk, risky->argv);
    json = question_to_json(&question, "", &(struct task_ref){ 0 });
    json_array_foreach(json_object_get(json, "targets"), i, target) {
        if (i == MAX_SHOWN_TARGETS) {
            buf_add_text(why, " and more");
            break;
        }
        buf_add_text(why, i ? ", " : "; at stake: ");
        prompt_describe_target(why, target, (struct prompt_style){ 0 });
    }
}

static int list_risks(const struct plan *plan, struct consent *consent, struct buf *why)
{
    auto_risky_command risky = { 0 };
    enum removal_reach warned = REACHES_LESS;
    int r;

    while ((r = plan_next_risky_command(plan, JUDGE_AHEAD, &risky)) > 0) {
        auto_buf command = { 0 };

        if (consent_add_risk(consent, &risky.risk, risky.argv, risky.reach == REACHES_HOME) < 0)
            return -ENOMEM;
        quote_command(&command, risky.risk.command.items);
        if (consent->risk_count <= MAX_SHOWN_RISKS) {
            start_clause(why);
            buf_printf(why, "`%.*s` is high-risk: it %s", MAX_SHOWN_COMMAND, buf_text(&command), risky.risk.reason);
            if (!risky.is_unexpanded)
                add_targets(why, plan, &risky);
        }
        if (risky.reach > warned) {
            warned = risky.reach;
            buf_printf(why, "; %s", reach_warning(warned));
        }
    }
    if (consent->risk_count > MAX_SHOWN_RISKS)
        buf_printf(why, "; and %zu more", consent->risk_count - MAX_SHOWN_RISKS);
    return r;
}

static int list_repositories(const struct setup *setup, const char *line, const char *task, struct consent *consent,
                             struct buf *why)
{
    auto_strv changed = { 0 };
    int r = git_forecast_unanswered(setup, line, &changed);

    if (r < 0)
        return r;
    for (size_t i = 0; i < changed.count; i++) {
        const char *project = changed.items[i];

        if (settings_open_git(&setup->settings, project) ||
            task_answer_is_stored(&setup->world, task, &(struct grant){ .kind = GRANT_GIT, .path = project }))
            continue;
        if (strv_add(&consent->git_projects, project) < 0)
            return -ENOMEM;
        start_clause(why);
        buf_printf(why, "a yes lets git change the repository of %s %s", project,
                   task ? "for the rest of this task" : "during this command");
    }
    consent->is_git_for_task = task;
    if (consent->git_projects.count)
        buf_add_text(why, " (its hooks, and the settings that make it run code, stay closed)");
    return 0;
}

int verdict_ahead_add_question(struct verdict_ahead *verdict, const struct tool_call *call, const struct plan *plan,
                               const char *task)
{
    const struct settings *settings = &plan->setup->settings;
    auto_consent consent = { .outside = call->line.outside && settings->mode == MODE_LOCAL };
    bool is_allowlisted = plan_is_allowlisted_and_safe(plan);
    auto_json *shown = NULL;
    int r = 0;

    if (!tool_call_can_ask(call) || settings->ask == ASK_NEVER)
        return 0;
    if (consent.outside || settings->risky == RISKY_ASK)
        r = list_risks(plan, &consent, &verdict->why);
    if (r < 0)
        return r;
    if (!consent.outside && !is_allowlisted && settings->mode == MODE_LOCAL)
        r = list_repositories(plan->setup, call->line.text, task, &consent, &verdict->why);
    if (r < 0)
        return r;
    if (!consent.risk_count && !consent.git_projects.count && (!consent.outside || is_allowlisted))
        return 0;
    if (consent.outside) {
        start_clause(&verdict->why);
        buf_add_text(&verdict->why, "this runs OUTSIDE the sandbox, where it can change anything that you can");
    }
    verdict->decision = DECISION_ASK;
    shown = json_pack("{ss so}", "line", json_text(call->input, "command"), "why", json_bytes(buf_text(&verdict->why)));
    return consent_issue(&consent, plan->setup, call->line.text, shown, verdict->token);
}
