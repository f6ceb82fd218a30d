/* An agent's event, as its hook reads it. Whatever the hook lets through must run under stile, as the model wrote it.
 */
#include <sys/mman.h>

#include "app/hook/answer.h"
#include "app/hook/claude_line.h"
#include "base/escape.h"
#include "base/io.h"
#include "base/os/host.h"
#include "policy/shell/line.h"
#include "supervisor/setup/host_world.h"
#include "tests/fuzz/fuzz.h"

/* What follows this only carries the working directory back to the agent's shell. */
#define CWD_SUFFIX " 9>"

static const char *command_in(json_t *reply)
{
    const char *key, *command = json_string_value(json_object_get(reply, "command"));
    json_t *member;

    json_object_foreach(reply, key, member)
        if (!command)
            command = command_in(member);
    return command;
}

static void check_command(const char *command, const struct tool_call *call)
{
    auto_free char *program = own_program();
    auto_line line = { 0 };
    const struct strv *words;
    size_t at;

    require(command && line_parse(command, &line) == 0 && line.count > 0);
    words = &line.commands[0].words;
    at = text_equal(words->items[0], "/usr/bin/env") ? 2 : 0;
    require(words->count >= 6 && ends_with(program, words->items[at]) && text_equal(words->items[at + 1], "run"));
    require(word_in_list(words->items[words->count - 2], "-c --command"));
    require(text_equal(words->items[words->count - 1], call->line.text));
    require(line.count == 1 || (call->agent->keeps_cwd && strstr(command, CWD_SUFFIX)));
}

static void try_agent(const char *name, int event)
{
    auto_tool_call call = { 0 };
    auto_world world = { 0 };
    auto_json *reply = NULL;
    struct error error = { "" };
    const struct agent *agent;
    int r;

    require(find_agent(name, &agent, &error) == 0 && host_world(&world, &error) == 0);
    require(lseek(event, 0, SEEK_SET) == 0);
    r = tool_call_read(&call, agent, &world, event, &error);
    if (r == 0)
        r = answer_event(&call, &world, &reply, &error);
    if (r < 0)
        require(*error.text);
    else if (call.moment == MOMENT_BEFORE && call.kind == TOOL_SHELL && !tool_call_has_shell_script(&call))
        check_command(command_in(reply), &call);
}

/* Whatever else it is, a command that stands where Claude Code puts it comes out whole. */
static void try_claude_line(const char *bytes, size_t length)
{
    auto_claude_line as_given = { 0 }, parts = { 0 };
    auto_free char *command = strndup(bytes, length);
    auto_buf line = { 0 };

    require(command && claude_line_parse(&as_given, command) == 0);
    buf_add_text(&line, "true && eval ");
    quote_for_shell(&line, command);
    buf_add_text(&line, " && pwd -P >| /tmp/cwd");
    require(claude_line_parse(&parts, buf_text(&line)) == 0 && text_equal(buf_text(&parts.command), command));
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_close int event = memfd_create("event", MFD_CLOEXEC);

    enter_scratch_project();
    require(write_all(event, bytes, length) == 0);
    for (const struct agent *agent = agents; agent->name; agent++)
        try_agent(agent->name, event);
    try_claude_line(bytes, length);
}
