/* An agent's event, as its hook reads it. Whatever the hook lets through must run under stile, as the model wrote it.
 */
#include <sys/mman.h>

#include "app/hook/rewrite.h"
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

    json_object_foreach(reply, key, member) if (!command) command = command_in(member);
    return command;
}

static void check_command(const char *command, const struct tool_call *call)
{
    auto_free char *program = own_program();
    auto_line line = { 0 };
    const struct strv *words;

    require(command && line_parse(command, &line) == 0 && line.count > 0);
    words = &line.commands[0].words;
    require(words->count >= 6 && text_equal(words->items[0], program) && text_equal(words->items[1], "run"));
    require(word_in_list(words->items[words->count - 2], "-c --command"));
    require(text_equal(words->items[words->count - 1], call->line));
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
    r = tool_call_read(&call, agent, event, &error);
    if (r == 0)
        return;
    if (r > 0)
        r = tool_call_settle(&call, &world, &error);
    if (r >= 0)
        r = rewrite_tool_call(&call, &reply, &error);
    if (r < 0)
        require(*error.text && !reply);
    else
        check_command(command_in(reply), &call);
}

void fuzz_one(const char *bytes, size_t length)
{
    static const char *const agents[] = { "claude", "codex", "gemini", "cursor", "opencode" };
    auto_close int event = memfd_create("event", MFD_CLOEXEC);

    enter_scratch_project();
    require(write_all(event, bytes, length) == 0);
    for (size_t i = 0; i < COUNT(agents); i++)
        try_agent(agents[i], event);
}
