/* What becomes of a refused call: it is noted, or under --on-deny ask it pauses for a question. */
#include "base/text.h"
#include "policy/refusal/harmless.h"
#include "supervisor/guard/guard.h"
#include "supervisor/run/summary.h"
#include "supervisor/setup/describe.h"
#include "supervisor/setup/grant.h"
#include "base/output.h"
#include "base/os/linux/proc.h"

#define MAX_REMEMBERED 256
#define MAX_LOGGED 10000

static bool is_harmless(const struct caller *caller, const struct denial *denial, const char *program)
{
    auto_strv argv = { 0 };

    process_arguments(caller->tid, &argv);
    return denial->falls_back || denial_is_harmless(denial->op, denial->path, program, argv.items);
}

static void log_denial(struct guard *guard, struct caller *caller, const struct tally_texts *texts, bool harmless)
{
    const struct settings *settings = &guard->run->setup->settings;
    json_t *stack;

    if (settings->audit == AUDIT_DECISIONS && ++guard->logged_denials > MAX_LOGGED) {
        guard->run->board->unlogged_denials++;
        return;
    }
    stack = settings->stacks ? caller_stack_within(&guard->stacks, caller) : NULL;
    if (caller->interruption) {
        json_decref(stack);
        return;
    }
    log_add(&guard->run->log, "deny",
            json_pack("{si ss so so so so* so*}", "pid", caller_pid(caller), "op", texts->op, "path",
                      json_bytes(texts->path), "rule", json_bytes(texts->rule), "program", json_bytes(texts->program),
                      "harmless", harmless ? json_true() : NULL, "stack", stack));
}

static void note(struct guard *guard, struct caller *caller, const struct denial *denial, const char *program,
                 bool harmless)
{
    const struct setup *setup = guard->run->setup;
    auto_free char *grant = grant_for(setup, denial);
    auto_buf rule = { 0 }, remedy = { 0 };
    struct tally_texts texts;

    describe_denial(&rule, setup, denial);
    describe_remedy(&remedy, setup, denial, grant);
    texts = (struct tally_texts){ denial->op,      denial->path,      program,
                                  buf_text(&rule), buf_text(&remedy), grant ? grant : "" };
    log_denial(guard, caller, &texts, harmless);
    if (harmless || caller->interruption)
        return;
    tally_add(&guard->run->board->denials, &texts);
}

void guard_note_denial(struct guard *guard, struct caller *caller, const struct denial *denial)
{
    note(guard, caller, denial, denial->path, is_harmless(caller, denial, denial->path));
}

static struct answer ask_to_write(struct guard *guard, struct caller *caller, const struct denial *denial,
                                  const char *grant)
{
    auto_json *question = NULL;
    auto_buf reason = { 0 };
    /* A session cannot reach the settings. */
    bool savable = guard->run->setup->settings.mode == MODE_LOCAL && !after_prefix(grant, GRANT_READ);

    buf_printf(&reason, "it wants to %s %s, but ", op_phrase(denial->op), shown_path(guard->run->setup, denial->path));
    describe_denial(&reason, guard->run->setup, denial);
    question = question_about(caller, "write", savable ? "deny once this-run always" : "deny once this-run",
                              buf_text(&reason));
    json_object_set_new(question, "op", json_string(denial->op));
    json_object_set_new(question, "path", json_bytes(denial->path));
    json_object_set_new(question, "grant", json_words((char *[]){ (char *)grant, NULL }));
    return guard_ask(guard, caller, question);
}

/* `touch` sets the times of the file that it has just been let to open. */
static bool follows_up(const struct guard *guard, struct caller *caller, const struct denial *denial)
{
    return guard->writes.once_path && guard->writes.once_pid == caller_pid(caller) &&
           equal(guard->writes.once_path, denial->path) && among(denial->op, "times chmod chown xattr");
}

static bool lets_through(struct guard *guard, struct caller *caller, const struct denial *denial, const char *grant)
{
    struct setup *setup = guard->run->setup;
    struct answer answer;
    struct error error;

    /* An answer to an earlier question in the queue may have covered it. */
    run_apply_standing_grants(guard->run);
    if (denial->option ? policy_opens_socket(&setup->policy, denial->path)
                       : policy_allows(&setup->policy, denial->path, denial->need) || follows_up(guard, caller, denial))
        return true;
    if (strv_contains(&guard->writes.denied, grant))
        return false;
    answer = ask_to_write(guard, caller, denial, grant);
    if (!among(answer.choice, "once this-run always")) {
        guard->run->board->declined |= answer.ending == ENDING_ANSWERED;
        if (answer.ending != ENDING_WITHDRAWN && guard->writes.denied.count < MAX_REMEMBERED)
            strv_add(&guard->writes.denied, grant);
        return false;
    }
    if (equal(answer.choice, "once")) {
        free(guard->writes.once_path);
        guard->writes.once_path = strdup(denial->path);
        guard->writes.once_pid = caller_pid(caller);
        return true;
    }
    standing_add(&guard->run->board->standing.grants, grant);
    if (grant_apply(setup, grant, &error) < 0 ||
        (equal(answer.choice, "always") && grant_save(setup, grant, &error) < 0))
        log_notice("%s", error.text);
    return true;
}

enum verdict guard_decide(void *context, struct caller *caller, const struct denial *denial)
{
    struct guard *guard = context;
    const struct setup *setup = guard->run->setup;
    auto_free char *grant = NULL;
    char program[PATH_MAX];
    auto_buf name = { 0 };
    bool allowed = false, harmless;

    process_program(caller->tid, program, sizeof(program));
    harmless = is_harmless(caller, denial, program);
    /* A process chooses this name itself, so it is fit only to be shown. */
    if (equal(program, "?") && process_read(caller->tid, "comm", &name) == 0 && name.length)
        copy_text(program, name.length, buf_text(&name));
    /* The sockets that exist are tied down for good, so only a retry can widen the network. */
    if (!harmless && setup->settings.on_deny == ON_DENY_ASK && !denial->is_final &&
        (!denial->option || equal(denial->option, GRANT_SOCKET)))
        grant = grant_for(setup, denial);
    if (grant && guard_await_turn(&guard->writes.turn, caller)) {
        allowed = lets_through(guard, caller, denial, grant);
        pthread_mutex_unlock(&guard->writes.turn);
    }
    if (!allowed && !caller->interruption)
        note(guard, caller, denial, program, harmless);
    return allowed ? VERDICT_ALLOW : VERDICT_DENY;
}
