/* stile run --agent. */
#include <fcntl.h>

#include "app/hook/commands.h"
#include "app/hook/open_calls.h"
#include "app/options/requests.h"
#include "base/clock.h"
#include "base/text.h"
#include "supervisor/run/run_main.h"
#include "supervisor/setup/host_world.h"

static int read_ask_within(const char *value, int64_t *ret_deadline, struct error *error)
{
    double seconds = 0;
    char *end;

    if (value) {
        seconds = strtod(value, &end);
        if (*end || !(seconds > 0 && seconds <= MAX_SECONDS))
            return fail(error, -EINVAL, "--ask-within takes a number of seconds above 0, up to %d", MAX_SECONDS);
    }
    *ret_deadline = deadline_in(seconds);
    return 0;
}

/* A shell can redirect only a descriptor with one digit. */
static int read_cwd_fd(const char *value, int *ret, struct error *error)
{
    if (!value)
        return 0;
    if (!word_in_list(value, "3 4 5 6 7 8 9") || fcntl(*value - '0', F_GETFD) != 0)
        return fail(error, -EBADF, "--cwd-fd takes an open descriptor from 3 to 9");
    *ret = *value - '0';
    return 0;
}

/* Where the hook is off, the model could write --unprompted itself. */
static int start_call(const struct agent *agent, const struct run_request *request, const struct arguments *arguments,
                      struct error *error)
{
    const char *key = text_or(option_value(arguments, "call"), "");
    bool is_unprompted = option_value(arguments, "unprompted");
    auto_conversation(conversation);
    auto_world world = { 0 };
    int r;

    if (!is_unprompted && !agent->may_hide_rewrite)
        return 0;
    r = host_world(&world, error);
    if (r < 0)
        return r;
    r = conversation_open(&conversation, agent, request->task.name, &world, error);
    if (r < 0)
        return r;
    if (is_unprompted && !open_call_is_unprompted(&conversation, key, request->line))
        return fail(error, -EPERM, "the hook has not let this command pass; send the plain command");
    if (is_call_key(key))
        call_mark_started(conversation.folder, key);
    return 0;
}

static int read_request(struct run_request *request, struct setup_options *options, const struct arguments *arguments,
                        struct error *error)
{
    const struct agent *agent;
    int r = find_agent(option_value(arguments, "agent"), &agent, error);

    if (r < 0)
        return r;
    if (!option_value(arguments, "command"))
        return fail(error, -EINVAL, "--agent needs -c LINE");
    r = run_request_read(request, options, arguments, error);
    if (r < 0)
        return r;
    request->setup.for_agent = true;
    request->setup.agent_loads_env_file = agent->loads_env_file;
    request->task.agent = agent->name;
    request->approval = option_value(arguments, "approval");
    request->approved_line = request->line;
    r = start_call(agent, request, arguments, error);
    if (r < 0)
        return r;
    r = read_cwd_fd(option_value(arguments, "cwd-fd"), &request->cwd_fd, error);
    if (r < 0)
        return r;
    return read_ask_within(option_value(arguments, "ask-within"), &request->ask_deadline, error);
}

int cmd_run_for_agent(const struct arguments *arguments, struct error *error)
{
    auto_setup_options options = { 0 };
    struct run_request request;
    int r = read_request(&request, &options, arguments, error);

    if (r < 0) {
        run_report_bad_request(option_value(arguments, "report"), error);
        return r;
    }
    return run_main(&request, error);
}
