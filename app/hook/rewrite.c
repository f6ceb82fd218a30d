#include "app/hook/rewrite.h"

#include <ctype.h>

#include "app/hook/claude_rules.h"
#include "app/hook/own_files.h"
#include "base/escape.h"
#include "base/os/host.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/ask/consent.h"
#include "supervisor/risk/plan.h"
#include "supervisor/setup/load.h"

#define MAX_SHOWN_RISKS 5
#define MAX_SHOWN_COMMAND 200

/* Of the agent's time-out, questions may take this much. The rest is for the command to end, and stile to say why. */
#define ASKING_SHARE 0.8

/* People wrap cd, or hook zsh's, to load a folder's environment. That would run the command's files unconfined. */
#define QUIET_CD "${BASH_VERSION:+builtin} ${ZSH_VERSION:+builtin} cd ${ZSH_VERSION:+-q}"

struct verdict_ahead {
    enum decision decision;
    struct buf why;
    char token[TOKEN_SIZE]; /* "" without a ticket */
};

static void verdict_free(struct verdict_ahead *verdict)
{
    buf_free(&verdict->why);
}

/*
 * The shell that reads this is not confined, and may be fish, to which \\ and \' are escapes even within single quotes.
 * So such backslashes stand outside them. zsh expands a bare word at an =.
 */
static void add_word(struct buf *out, const char *word)
{
    bool open = false;

    if (out->length)
        buf_add_char(out, ' ');
    if (!strpbrk(word, "\\=")) {
        quote_for_shell(out, word);
        return;
    }
    for (; *word; word++) {
        bool bare = *word == '\'' || (*word == '\\' && strchr("\\'", word[1]));

        if (bare == open)
            buf_add_char(out, '\'');
        open = !bare;
        if (bare)
            buf_add_char(out, '\\');
        buf_add_char(out, *word);
    }
    if (open)
        buf_add_char(out, '\'');
}

static void add_option(struct buf *out, const char *name, const char *value)
{
    add_word(out, name);
    add_word(out, value);
}

static void start_clause(struct buf *why)
{
    if (why->length)
        buf_add_text(why, "; ");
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

static int prepare_question(const struct tool_call *call, const struct plan *plan, struct verdict_ahead *verdict)
{
    const struct settings *settings = &plan->setup->settings;
    auto_consent consent = { .outside = call->outside && settings->mode == MODE_LOCAL };
    bool is_allowlisted = plan->allowance == ALLOWANCE_OUTSIDE;
    int r = 0;

    if (!tool_call_can_ask(call) || settings->ask == ASK_NEVER)
        return 0;
    if (consent.outside || settings->risky == RISKY_ASK)
        r = list_risks(plan, &consent, &verdict->why);
    if (r < 0)
        return r;
    if (!consent.risk_count && (!consent.outside || is_allowlisted))
        return 0;
    if (consent.outside || is_allowlisted) {
        start_clause(&verdict->why);
        buf_add_text(&verdict->why, "this runs OUTSIDE the sandbox, where it can change anything that you can");
    }
    verdict->decision = DECISION_ASK;
    return consent_issue(&consent, plan->setup, call->line, verdict->token);
}

/* It errs towards yes, which only costs a longer command. */
static bool may_change_folder(const char *text, const struct line *line)
{
    static const char *const words[] = { "cd", "pushd", "popd", "source" };

    for (size_t i = 0; i < line->count; i++)
        if (text_equal(line->commands[i].words.items[0], "."))
            return true;
    for (size_t i = 0; i < COUNT(words); i++)
        for (const char *at = text; (at = strstr(at, words[i])); at++)
            if ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[strlen(words[i])]))
                return true;
    return false;
}

/* The model writes for the user's shell. */
static const char *login_shell(const struct tool_call *call, const struct settings *settings)
{
    const char *shell = getenv("SHELL");

    if (!call->agent->uses_login_shell || settings->shell || settings->mode == MODE_CONTAINER || !shell ||
        !text_equal(path_name(shell), "zsh"))
        return NULL;
    return shell;
}

static int add_command(struct buf *out, const struct tool_call *call, const struct plan *plan, const char *token)
{
    const char *shell = login_shell(call, &plan->setup->settings);
    auto_free char *program = own_program(), *cwd_file = NULL;
    double seconds = tool_call_timeout(call) * ASKING_SHARE;
    auto_strv exposed = { 0 };
    int r;

    if (!program)
        return -ENOENT;
    r = list_exposed_files(call, plan->setup, &exposed);
    if (r < 0)
        return r;
    if (call->agent->keeps_cwd && !tool_call_is_background(call) && plan->setup->settings.mode != MODE_CONTAINER &&
        may_change_folder(call->line, &plan->line))
        r = cwd_file_name(&plan->setup->world, &cwd_file);
    if (r < 0)
        return r;
    add_option(out, program, "run");
    add_option(out, "--agent", call->agent->name);
    for (size_t i = 0; i < call->projects.count; i++)
        add_option(out, "--project", call->projects.items[i]);
    for (size_t i = 0; i < exposed.count; i++)
        add_option(out, "--read-only", exposed.items[i]);
    if (shell)
        add_option(out, "--shell", shell);
    if (seconds > 0 && seconds <= MAX_SECONDS)
        buf_printf(out, " --ask-within %g", seconds);
    if (*token)
        add_option(out, "--approval", token);
    if (call->outside)
        add_word(out, "--outside");
    if (cwd_file)
        add_option(out, "--cwd-fd", "9");
    add_option(out, call->agent->distrusts_seen_flags ? "--command" : "-c", call->line);
    if (!cwd_file)
        return buf_status(out);
    /* Builtins only, since the sandbox can write to folders on the PATH. */
    buf_add_text(out, " 9>");
    add_word(out, cwd_file);
    buf_add_text(out, "; stile_status=$?; IFS= read -r stile_cwd <");
    add_word(out, cwd_file);
    buf_add_text(out, " && " QUIET_CD " -- \"$stile_cwd\"; (exit $stile_status)");
    return buf_status(out);
}

static json_t *make_reply(const struct tool_call *call, const struct buf *command, const struct verdict_ahead *verdict)
{
    auto_json *input = json_copy(call->input), *reason = NULL;
    auto_buf shown = { 0 };

    buf_add_text(&shown, "stile: ");
    escape_for_terminal(&shown, buf_text(&verdict->why), verdict->why.length);
    reason = json_bytes(buf_text(&shown));
    if (!reason || json_object_set_new(input, "command", json_string(buf_text(command))) < 0)
        return NULL;
    return call->agent->reply(input, verdict->decision,
                              verdict->decision == DECISION_ASK ? json_string_value(reason) : NULL);
}

/* The settings and the plan that the run will have. */
static int plan_ahead(const struct tool_call *call, struct setup *setup, struct plan *plan, struct error *error)
{
    struct setup_request request = { .projects = call->projects.items,
                                     .for_agent = true,
                                     .agent_loads_env_file = call->agent->loads_env_file,
                                     .has_other_cwd = true,
                                     .other_cwd = call->cwd };
    int r = setup_load(setup, &request, error);

    if (r < 0)
        return r;
    return plan_make(plan, setup, call->line, NULL, error);
}

int rewrite_tool_call(const struct tool_call *call, json_t **ret, struct error *error)
{
    CLEANUP(verdict_free) struct verdict_ahead verdict = { DECISION_LEAVE };
    auto_setup setup = { 0 };
    auto_plan plan = { 0 };
    auto_buf command = { 0 };
    json_t *reply;
    int r;

    if (strlen(call->line) >= MAX_LINE)
        return fail(error, -E2BIG, "a command must be shorter than 128 KiB; put it into a file, and run that");
    r = plan_ahead(call, &setup, &plan, error);
    if (r < 0)
        return r;
    if (call->agent->has_claude_rules)
        r = claude_rules_judge(call, setup.world.home, &plan.line, &verdict.decision, &verdict.why, error);
    if (r < 0)
        return r;
    r = prepare_question(call, &plan, &verdict);
    if (r == 0)
        r = add_command(&command, call, &plan, verdict.token);
    if (r < 0)
        return fail_with_cause(error, r, "cannot prepare the command");
    reply = make_reply(call, &command, &verdict);
    if (!reply)
        return fail(error, -EILSEQ, "cannot write the reply; the paths of stile and the project must be UTF-8");
    *ret = reply;
    return 0;
}
