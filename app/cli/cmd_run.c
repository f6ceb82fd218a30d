/* stile run, and the sandbox with nothing writable that stile runs its own helpers in. */
#include "app/commands.h"
#include "supervisor/isolate/mode.h"
#include "supervisor/run/course.h"
#include "supervisor/run/report.h"

static int prepare_and_run(struct run *run, struct setup *setup, const struct arguments *arguments, struct error *error)
{
    auto_plan plan = { 0 };
    int r = require_outside("start another sandbox", error);

    if (r == 0)
        r = setup_load(setup, arguments, error);
    if (r == 0)
        r = mode_settle(setup, arguments, error);
    if (r == 0)
        r = plan_make(&plan, setup, arguments, error);
    if (r == 0)
        r = asker_open(&run->asker, setup, run->id, &run->log, &run->board->asking, argument(arguments, "control-fd"),
                       error);
    return r < 0 ? r : run_course(run, &plan, argument(arguments, "outside"), error);
}

int cmd_run(const struct arguments *arguments, struct error *error)
{
    return run_with_report(arguments, prepare_and_run, error);
}

int cmd_read_only(const struct arguments *arguments, struct error *error)
{
    auto_setup setup = { 0 };
    auto_run run = { 0 };
    int r =
        arguments->operands[0] ? setup_closed(&setup, arguments, error) : fail(error, -EINVAL, "there is no command");

    if (r == 0)
        r = run_init(&run, &setup, error);
    if (r < 0)
        return r;
    run.argv = arguments->operands;
    run.program = run.argv[0];
    r = run_command(&run, error);
    return r < 0 ? r : run.status;
}
