#include "app/hook/tool_call.h"

#include <fcntl.h>

#include "base/escape.h"
#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/project.h"
#include "policy/shell/line.h"
#include "store/agents/hook_state.h"

#define MAX_EVENT (16 << 20)
#define HOW_TO_ASK \
    "to ask the user to run it outside the sandbox, send as the whole command: stile run --outside -c 'LINE'"

static const char *first_text(const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        if (*json_text(object, *keys))
            return json_text(object, *keys);
    return NULL;
}

static int read_event(struct tool_call *call, int fd, struct error *error)
{
    auto_buf text = { 0 };
    json_error_t problem;
    int r = read_all(fd, MAX_EVENT, &text);

    if (r == -EFBIG)
        return fail(error, r, "the hook's input may hold at most 16 MiB");
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the hook's input");
    call->event = json_loadb(buf_text(&text), text.length, JSON_REJECT_DUPLICATES, &problem);
    if (!call->event)
        return fail(error, -EINVAL, "cannot read the hook's input as JSON: %s", problem.text);
    call->input = json_object_get(call->event, "tool_input");
    if (!*json_text(call->event, "tool_name"))
        return fail(error, -EINVAL, "the hook's input has no tool_name");
    return 0;
}

static bool calls_stile_run(const struct line_command *command)
{
    char *const *words = command->words.items;

    return text_equal(path_name(words[0]), "stile") && words[1] && text_equal(words[1], "run") &&
           !(words[2] && word_in_list(words[2], "--help -h"));
}

/* A model that has seen a rewritten command may copy it. The hook's own options in it are dropped, never believed. */
static int unwrap_words(struct tool_call *call, char *const *words, struct error *error)
{
    bool copied = *words && text_equal(*words, "--agent");
    const char *line = NULL;
    auto_buf quoted = { 0 };

    for (; *words && **words == '-' && !text_equal(*words, "--"); words++) {
        if (text_equal(*words, "--outside"))
            call->outside = true;
        else if (words[1] && word_in_list(*words, "-c --command"))
            line = *++words;
        else if (copied && words[1] &&
                 word_in_list(*words, "--agent --project --read-only --shell --ask-within --approval"))
            words++;
        else
            return fail(error, -EPERM, "only the user can give the sandbox %.80s, in stile's settings; " HOW_TO_ASK,
                        *words);
    }
    words += *words && text_equal(*words, "--");
    if (!line == !*words)
        return fail(error, -EINVAL, "stile run takes either -c 'LINE' or -- PROGRAM [ARG...]");
    quote_command(&quoted, words);
    free(call->line);
    if (line)
        call->line = strdup(line);
    else
        call->line = buf_take(&quoted);
    if (!call->line)
        return fail_with_cause(error, -ENOMEM, "cannot read the command");
    return 0;
}

static int read_line(struct tool_call *call, struct error *error)
{
    const char *text = json_string_value(json_object_get(call->input, "command"));
    auto_line line = { 0 };

    if (!text)
        return fail(error, -EINVAL, "the hook's input has no text at tool_input.command");
    call->line = strdup(text);
    if (!call->line || line_parse(text, &line) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot read the command");
    if (line.count == 1 && !line.obstacle && calls_stile_run(line.commands))
        return unwrap_words(call, line.commands->words.items + 2, error);
    for (size_t i = 0; i < line.count; i++)
        if (calls_stile_run(&line.commands[i]) && strv_contains(&line.commands[i].words, "--outside"))
            return fail(error, -EINVAL, "stile run cannot be one part of a line, nor take an expansion; " HOW_TO_ASK);
    return 0;
}

/* The event's own `cwd` comes last, as it follows the model's every cd. */
static int list_starts(const struct tool_call *call, const struct world *world, struct strv *starts, bool *ret_steady)
{
    const struct agent *agent = call->agent;
    const char *start = agent->start_variable ? getenv(agent->start_variable) : NULL;
    const json_t *roots = json_object_get(call->event, "workspace_roots");

    *ret_steady = start || json_is_array(roots);
    if (!start && json_is_array(roots))
        return json_to_words(roots, starts);
    if (!start && !agent->starts_hook_there)
        start = json_string_value(json_object_get(call->event, "cwd"));
    if (!start && !world->cwd)
        return 0;
    return strv_add(starts, text_or(start, world->cwd));
}

static int add_project_of(const struct world *world, const char *start, struct strv *projects, struct error *error)
{
    struct world there = *world;
    auto_free char *folder = NULL;
    int r = *start == '/' ? resolve_links(world, "/", start, NULL, &folder) : -EINVAL;

    if (r < 0)
        return fail_with_cause(error, r, "cannot find the project from \"%s\"", start);
    there.cwd = folder;
    return find_projects(&there, &(struct strv){ 0 }, projects, error);
}

/* Found once for a session, or a link put in place of the starting folder would lead the next command elsewhere. */
static int pin_projects(struct tool_call *call, const struct world *world, struct error *error)
{
    const char *session = first_text(call->event, (const char *[]){ "session_id", "conversation_id", NULL });
    struct strv *starts = &call->starts;
    auto_buf key = { 0 };
    bool steady;
    int r = list_starts(call, world, starts, &steady);

    buf_printf(&key, "%s\n%s", call->agent->name, text_or(session, ""));
    for (size_t i = 0; steady && i < starts->count; i++)
        buf_printf(&key, "\n%s", starts->items[i]);
    if (r == 0 && session) {
        if (key.failed)
            r = -ENOMEM;
        else
            r = pinned_projects_load(world, buf_text(&key), &call->projects);
    }
    if (r < 0)
        return fail_with_cause(error, r, "cannot look up the project in stile's state folder");
    if (r > 0)
        return 0;
    for (size_t i = 0; r == 0 && i < starts->count; i++)
        r = add_project_of(world, starts->items[i], &call->projects, error);
    if (r < 0 || !session)
        return r;
    r = pinned_projects_save(world, buf_text(&key), &call->projects);
    if (r < 0)
        return fail_with_cause(error, r, "cannot note the project in stile's state folder");
    return 0;
}

static void find_cwd(struct tool_call *call, const struct world *world)
{
    const char *base = json_text(call->event, "cwd");
    const char *named =
        first_text(call->input, (const char *[]){ "dir_path", "workdir", "working_directory", "cwd", NULL });

    if (*base != '/')
        base = world->cwd;
    if (base)
        resolve_links(world, "/", base, NULL, &call->cwd);
    if (named && call->cwd) {
        auto_free char *from = take_pointer(&call->cwd);

        resolve_links(world, from, named, NULL, &call->cwd);
    }
}

int tool_call_read(struct tool_call *call, const struct agent *agent, int fd, struct error *error)
{
    int r;

    *call = (struct tool_call){ agent };
    r = read_event(call, fd, error);
    if (r < 0 || !word_in_list(json_text(call->event, "tool_name"), agent->tools))
        return r;
    /* A monitor may watch a socket in place of a command. */
    return !text_equal(json_text(call->event, "tool_name"), "Monitor") || json_object_get(call->input, "command");
}

int tool_call_settle(struct tool_call *call, const struct world *world, struct error *error)
{
    int r = read_line(call, error);

    if (r == 0)
        r = pin_projects(call, world, error);
    find_cwd(call, world);
    return r;
}

void tool_call_free(struct tool_call *call)
{
    json_decref(call->event);
    free(call->line);
    strv_free(&call->starts);
    strv_free(&call->projects);
    free(call->cwd);
}

static bool has_terminal(void)
{
    auto_close int fd = open("/dev/tty", O_RDONLY | O_NOCTTY | O_CLOEXEC);

    return fd >= 0;
}

/* Cursor also runs the hooks of Claude Code, and takes their "ask" for a yes. */
bool tool_call_can_ask(const struct tool_call *call)
{
    return call->agent->can_ask && !json_object_get(call->event, "cursor_version") &&
           (!call->agent->asks_on_terminal || has_terminal());
}

bool tool_call_is_background(const struct tool_call *call)
{
    return json_is_true(json_object_get(call->input, "run_in_background")) ||
           json_is_true(json_object_get(call->input, "is_background")) ||
           text_equal(json_text(call->event, "tool_name"), "Monitor");
}

double tool_call_timeout(const struct tool_call *call)
{
    const char *standing = call->agent->has_claude_rules ? getenv("BASH_DEFAULT_TIMEOUT_MS") : NULL;
    double milliseconds = json_number_value(json_object_get(call->input, "timeout"));

    if (tool_call_is_background(call))
        return 0;
    if (!(milliseconds > 0) && standing)
        milliseconds = strtod(standing, NULL);
    if (milliseconds > 0)
        return milliseconds / 1000;
    return call->agent->timeout;
}
