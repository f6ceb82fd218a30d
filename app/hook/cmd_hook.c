/* stile hook: what an agent calls before each shell command, and the commands that make it do so. */
#include <signal.h>

#include "app/hook/commands.h"
#include "app/hook/install.h"
#include "app/hook/rewrite.h"
#include "base/io.h"
#include "base/os/host.h"
#include "base/output.h"
#include "base/text.h"
#include "supervisor/platform.h"
#include "supervisor/setup/host_world.h"

/* The one status by which a hook blocks the command, in every agent. */
#define STATUS_BLOCK 2

/* An agent runs the command as it is once a hook has timed out, which in Gemini CLI is after 60 s. */
#define DEADLINE_SECONDS 30

static void give_up(int signal)
{
    static const char text[] = "stile: the command was blocked: the hook took too long to judge it\n";

    (void)signal;
    write_all(STDERR_FILENO, text, sizeof(text) - 1);
    _exit(STATUS_BLOCK);
}

static int answer(const char *name, struct error *error)
{
    auto_tool_call call = { 0 };
    auto_world world = { 0 };
    auto_json *reply = NULL;
    const struct agent *agent;
    int r = find_agent(name, &agent, error);

    if (r == 0)
        r = host_world(&world, error);
    if (r == 0 && agent->loads_env_file)
        r = distrust_added_variables(&world, error);
    if (r == 0)
        r = tool_call_read(&call, agent, STDIN_FILENO, error);
    if (r <= 0)
        return r;
    /* An agent that runs in the sandbox as a whole needs no second one, and could not start it. */
    if (inside_sandbox()) {
        reply = agent->reply(call.input, DECISION_LEAVE, NULL);
    } else {
        r = tool_call_settle(&call, &world, error);
        if (r < 0)
            return r;
        r = rewrite_tool_call(&call, &reply, error);
    }
    if (r >= 0 && (json_print(reply) < 0 || fflush(stdout) != 0))
        r = fail(error, -EIO, "cannot write the reply");
    return r;
}

static void print_notes(const struct agent *agent)
{
    printf("From its next start, %s runs its shell commands in the sandbox.\n\n%s\n\n", agent->title, agent->notes);
    puts(agent->can_ask
             ? "It asks you about high-risk commands. Those inside a script are asked about in `stile watch`,"
             : "Its hooks cannot ask you anything. High-risk commands are asked about in `stile watch`,");
    puts("and skipped while that is not running.\n"
         "The hook does not cover the agent's own edit tools or its MCP servers.\n"
         ".git is read-only; to let it commit, put \"git\": true into stile's settings.");
}

static int change(const char *name, bool installing, struct error *error)
{
    auto_free char *program = NULL, *path = NULL;
    auto_world world = { 0 };
    const struct agent *agent;
    int r = find_agent(name, &agent, error);

    if (r < 0)
        return r;
    r = require_outside("change an agent's hooks", error);
    if (r < 0)
        return r;
    r = host_world(&world, error);
    if (r < 0)
        return r;
    path = agent_settings_path(agent, world.home);
    if (installing)
        program = own_program();
    if (!path || (installing && !program))
        return fail(error, -ENOENT, "cannot find stile's own program, or the settings of %s", agent->title);
    r = install_hook(agent, &world, path, program, error);
    if (r < 0)
        return r;
    if (!installing) {
        print_line(r ? "Removed the hook from %s." : "There is no hook of stile's in %s.", path);
        return 0;
    }
    print_line("%s %s; it calls %s.", r ? "Installed the hook in" : "The hook is already in", path, program);
    print_notes(agent);
    return 0;
}

int cmd_hook(const struct arguments *arguments, struct error *error)
{
    char *const *words = arguments->operands;
    bool changes = words[0] && word_in_list(words[0], "install uninstall");

    if (!words[0] || !words[changes] || words[changes + 1])
        return fail(error, -EINVAL, "give install AGENT, uninstall AGENT or AGENT; see stile hook --help");
    if (changes)
        return change(words[1], text_equal(words[0], "install"), error);
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = give_up }, NULL);
    alarm(DEADLINE_SECONDS);
    if (answer(words[0], error) >= 0)
        return 0;
    log_notice("the command was blocked: %s", error->text);
    return STATUS_BLOCK;
}
