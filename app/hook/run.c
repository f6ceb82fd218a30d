#include "app/hook/run.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/text.h"
#include "policy/paths/defaults.h"
#include "store/agents/hook_state.h"
#include "app/commands.h"
#include "supervisor/isolate/mode.h"
#include "supervisor/run/course.h"
#include "supervisor/run/report.h"

static int load_setup(struct setup *setup, const struct arguments *arguments, struct error *error)
{
    auto_close int here = -1;
    int r;

    if (argument(arguments, "project"))
        return setup_load(setup, arguments, error);
    /* A run that starts in / has no project. */
    here = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (here < 0 || chdir("/") < 0)
        return fail_with_cause(error, last_error(), "cannot use the working directory");
    r = setup_load(setup, arguments, error);
    if (fchdir(here) < 0)
        return fail_with_cause(error, last_error(), "cannot return to the working directory");
    free((char *)setup->world.cwd);
    setup->world.cwd = getcwd(NULL, 0);
    return r;
}

int setup_for_agent(struct setup *setup, const struct agent *agent, const struct arguments *arguments,
                    struct error *error)
{
    const struct strv *projects = &setup->policy.projects;
    int r;

    setup->agent_loads_env_file = agent->loads_env_file;
    r = load_setup(setup, arguments, error);
    for (size_t i = 0; r == 0 && agent->loads_env_file && i < projects->count; i++)
        if ((r = protect_env_files(&setup->policy, &setup->world, projects->items[i])) < 0)
            return fail_with_cause(error, r, "cannot build the policy");
    return r;
}

json_t *ticket_subject(const struct setup *setup, const char *line, bool outside)
{
    return json_pack("{so so* sb}", "line", json_bytes(line), "projects", json_words(setup->policy.projects.items),
                     "outside", outside);
}

static int take_approval(struct run *run, const struct arguments *arguments, struct error *error)
{
    const char *token = argument(arguments, "approval");
    bool outside = argument(arguments, "outside");
    auto_json *ticket = NULL, *subject = NULL;
    int r;

    if (!token)
        return 0;
    r = ticket_redeem(&run->setup->world, token, &ticket);
    if (r == -ENOENT)
        return fail(error, r, "this approval is unknown, used or over a day old; send the plain command again");
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the approval");
    subject = ticket_subject(run->setup, argument(arguments, "command"), outside);
    if (!json_equal(subject, json_object_get(ticket, "subject")))
        return fail(error, -EPERM, "this approval was given for another command");
    run->asker.consent.outside = outside;
    run->asker.consent.risks = json_incref(json_object_get(ticket, "risks"));
    return 0;
}

static int limit_questions(struct asker *asker, const char *within, struct error *error)
{
    char *end = NULL;
    double seconds = within ? strtod(within, &end) : 0;

    if (within && (*end || !(seconds > 0 && seconds <= MAX_SECONDS)))
        return fail(error, -EINVAL, "--ask-within takes a number of seconds above 0, up to %d", MAX_SECONDS);
    asker_serve_agent(asker, deadline_in(seconds));
    return 0;
}

/* The plan has judged the line as given. The shell gets it as one word to evaluate, and then tells its folder. */
static int tell_cwd(struct plan *plan, const char *fd, struct error *error)
{
    char **line = &plan->argv.items[plan->argv.count - 1];
    auto_buf wrapped = { 0 };

    if (!among(fd, "3 4 5 6 7 8 9") || fcntl(*fd - '0', F_GETFD) != 0)
        return fail(error, -EBADF, "--cwd-fd takes an open descriptor from 3 to 9");
    buf_add_text(&wrapped, "eval ");
    quote_for_shell(&wrapped, *line);
    buf_printf(&wrapped, " %s>&-; stile_status=$?; pwd >&%s; exit $stile_status", fd, fd);
    if (wrapped.failed)
        return fail_with_cause(error, -ENOMEM, "cannot read the command");
    free(*line);
    *line = buf_take(&wrapped);
    return 0;
}

static int prepare_and_run(struct run *run, struct setup *setup, const struct arguments *arguments, struct error *error)
{
    const struct agent *agent;
    auto_plan plan = { 0 };
    int r = find_agent(argument(arguments, "agent"), &agent, error);

    if (r == 0 && !argument(arguments, "command"))
        r = fail(error, -EINVAL, "--agent needs -c LINE");
    if (r == 0)
        r = require_outside("start another sandbox", error);
    if (r == 0)
        r = setup_for_agent(setup, agent, arguments, error);
    if (r == 0)
        r = mode_settle(setup, arguments, error);
    if (r == 0)
        r = plan_make(&plan, setup, arguments, error);
    if (r == 0 && argument(arguments, "cwd-fd"))
        r = tell_cwd(&plan, argument(arguments, "cwd-fd"), error);
    if (r == 0)
        r = asker_open(&run->asker, setup, run->id, &run->log, &run->board->asking, argument(arguments, "control-fd"),
                       error);
    if (r == 0)
        r = limit_questions(&run->asker, argument(arguments, "ask-within"), error);
    if (r == 0)
        r = take_approval(run, arguments, error);
    return r < 0 ? r : run_course(run, &plan, argument(arguments, "outside"), error);
}

int cmd_run_for_agent(const struct arguments *arguments, struct error *error)
{
    return run_with_report(arguments, prepare_and_run, error);
}
