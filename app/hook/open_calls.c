#include "app/hook/open_calls.h"

#include <poll.h>

#include "base/clock.h"
#include "base/os/sha256.h"
#include "base/text.h"

/* The hook after a background command races with its start. */
#define BACKGROUND_WAIT_SECONDS 10
#define POLL_MS 5

#define KEY_OPTION " --call "

/* A line may hold a secret. */
static json_t *digest_of(const char *line)
{
    char hash[HASH_SIZE];

    sha256_hex("", line, strlen(line), hash);
    return json_string(hash);
}

static bool is_for_line(const json_t *record, const char *line)
{
    auto_json *digest = digest_of(line);

    return json_equal(json_object_get(record, "line"), digest);
}

/* Whether the agent or subagent that sent this event has made the noted call. */
static bool is_own(const json_t *record, const struct tool_call *call)
{
    return text_equal(json_text(record, "subagent"), json_text(call->event, "agent_id"));
}

int open_call_note(const struct conversation *conversation, const struct tool_call *call,
                   const struct verdict_ahead *verdict, struct call_key *key)
{
    const char *line = tool_call_has_shell_script(call) ? json_text(call->input, "command") : call->line.text;
    auto_json *record = NULL;
    char random[RANDOM_TOKEN_SIZE];
    int r = 0;

    if (conversation->folder < 0)
        return 0;
    if (!call->id)
        r = random_token(random);
    if (r < 0)
        return r;
    record = json_pack("{so ss ss sb sf}", "line", digest_of(line), "subagent", json_text(call->event, "agent_id"),
                       "approval", verdict->token, "unprompted", verdict->decision == DECISION_ALLOW, "askWithin",
                       tool_call_timeout(call) * ASKING_SHARE);
    if (*verdict->token)
        json_object_update_new(record, json_pack("{ss so}", "asked", line, "why", json_bytes(buf_text(&verdict->why))));
    *key = call_key_of(text_or(call->id, random));
    return call_note(conversation->folder, key->text, record);
}

/*
 * A shell script finds a question's token by the line alone, so the token must not outlast a no. An agent makes its
 * next call only once it has the answer. A skill, which the user's prompt may name too, runs commands with no hook
 * before them.
 */
void open_calls_tidy(const struct conversation *conversation, const struct tool_call *call)
{
    bool is_new_turn = call->moment == MOMENT_NEW_TURN;
    bool may_skip_hooks = text_equal(call->tool, "Skill") || (is_new_turn && !tool_call_is_made_up_prompt(call));
    auto_json *calls = NULL;
    const char *key;
    json_t *record;

    if (is_new_turn || tool_call_has_shell_script(call))
        calls = call_list(conversation->folder);
    json_object_foreach(calls, key, record) {
        bool was_asked = *json_text(record, "approval");

        if ((is_own(record, call) && (is_new_turn || was_asked)) || (was_asked && may_skip_hooks))
            call_forget(conversation->folder, key);
    }
}

/* This races with the answer, so it leaves the call's mark alone. */
void open_calls_note_prompt(const struct conversation *conversation, const struct tool_call *call)
{
    const char *shown = json_text(call->input, "command");
    auto_json *calls = call_list(conversation->folder);
    const char *key;
    json_t *record;

    json_object_foreach(calls, key, record) {
        if (!is_own(record, call) || !*json_text(record, "approval") || is_for_line(record, shown))
            continue;
        json_object_set_new(record, "line", digest_of(shown));
        agent_record_save(conversation->folder, key, record);
    }
}

json_t *open_calls_start(const struct conversation *conversation, const char *line)
{
    auto_json *calls = call_list(conversation->folder);
    json_t *record, *found = NULL;
    const char *key;

    json_object_foreach(calls, key, record) {
        if (is_for_line(record, line) && !*json_text(found, "approval"))
            found = record;
        call_mark_started(conversation->folder, key);
    }
    return json_incref(found);
}

json_t *open_call_load(const struct conversation *conversation, const char *key)
{
    json_t *record = NULL;

    if (is_call_key(key))
        agent_record_load(conversation->folder, key, &record);
    return record;
}

bool open_call_fits(const json_t *record, const char *line, bool is_unprompted)
{
    return is_for_line(record, line) && (!is_unprompted || json_is_true(json_object_get(record, "unprompted")));
}

/* The key that the hook has put into the command; or an empty one. */
static struct call_key key_in_command(const struct tool_call *call)
{
    const char *option = strstr(json_text(call->input, "command"), KEY_OPTION);
    struct call_key key = { "" };

    if (option)
        copy_text(key.text, sizeof(key.text), option + strlen(KEY_OPTION));
    if (!is_call_key(key.text))
        key.text[0] = '\0';
    return key;
}

bool open_call_is_intact(const struct conversation *conversation, const struct tool_call *call, bool *ret_unprompted)
{
    auto_json *record = open_call_load(conversation, key_in_command(call).text);

    *ret_unprompted = json_is_true(json_object_get(record, "unprompted"));
    return record;
}

char *open_call_take_question(const struct conversation *conversation, const struct tool_call *call)
{
    struct call_key key = key_in_command(call);
    auto_json *record = open_call_load(conversation, key.text);

    if (!json_object_get(record, "why") || json_object_set_new(record, "isShown", json_true()) < 0 ||
        agent_record_save(conversation->folder, key.text, record) < 0)
        return NULL;
    return json_to_bytes(json_object_get(record, "why"));
}

/* Where the event does not show what ran, only the run's own mark tells. */
static bool was_started(int folder, const char *key, const struct tool_call *call)
{
    int64_t deadline = deadline_in(BACKGROUND_WAIT_SECONDS);

    while (tool_call_is_background(call) && call_is_waiting(folder, key) && ms_until(deadline) > 0)
        poll(NULL, 0, POLL_MS);
    return !call_is_waiting(folder, key);
}

bool open_call_close(const struct conversation *conversation, const struct tool_call *call)
{
    struct call_key key = key_in_command(call);
    bool is_seen = *key.text || !tool_call_has_run(call);

    if (conversation->folder < 0)
        return true;
    if (call->id)
        key = call_key_of(call->id);
    if (!is_seen && (tool_call_has_shell_script(call) || call->agent->may_hide_rewrite))
        is_seen = !call->id || was_started(conversation->folder, key.text, call);
    /* A background run may have yet to look its call up. */
    if (*key.text && !tool_call_is_background(call))
        call_forget(conversation->folder, key.text);
    return is_seen;
}
