/* stile ps. */
#include <time.h>

#include "app/cli/linux/commands.h"
#include "app/cli/linux/live_wording.h"
#include "base/output.h"
#include "base/text.h"
#include "supervisor/live/linux/service.h"
#include "supervisor/platform.h"

#define MAX_PROCESSES 20

#define MINUTE 60L
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static void add_age(struct buf *out, const json_t *run)
{
    struct tm start = { 0 };
    long age = 0;

    if (strptime(json_text(run, "time"), "%Y-%m-%dT%H:%M:%S", &start))
        age = LARGER(time(NULL) - timegm(&start), 0);
    if (age < MINUTE)
        buf_printf(out, "%lds", age);
    else if (age < HOUR)
        buf_printf(out, "%ldm", age / MINUTE);
    else if (age < DAY)
        buf_printf(out, "%ldh%02ldm", age / HOUR, age % HOUR / MINUTE);
    else
        buf_printf(out, "%ldd%02ldh", age / DAY, age % DAY / HOUR);
}

static void add_member(struct buf *out, const char *label, const json_t *run, const char *key)
{
    auto_free char *text = json_to_bytes(json_object_get(run, key));

    if (text)
        buf_printf(out, " (%s %s)", label, text);
}

static void print_heading(const json_t *run, bool with_folder)
{
    auto_buf age = { 0 }, rest = { 0 };

    add_age(&age, run);
    describe_live_command(&rest, run);
    add_member(&rest, "task", run, "task");
    add_member(&rest, "agent", run, "agent");
    add_member(&rest, "session", run, "session");
    if (with_folder)
        add_member(&rest, "in", run, "cwd");
    if (text_equal(json_text(run, "where"), "outside"))
        buf_add_text(&rest, " (outside)");
    if (json_object_get(run, "self"))
        buf_add_text(&rest, " (this run)");
    print_line("%s  %-10s  %6s  %s", json_text(run, "run"), json_text(run, "state"), buf_text(&age), buf_text(&rest));
}

static void print_run(const json_t *run, bool with_folder)
{
    const json_t *ports = json_object_get(run, "ports"), *processes = json_object_get(run, "processes");
    size_t shown = SMALLER(json_array_size(processes), MAX_PROCESSES);
    long long others = (long long)(json_array_size(processes) - shown) + record_number(run, "processesOmitted");

    print_heading(run, with_folder);
    for (size_t i = 0; i < json_array_size(ports); i++) {
        auto_buf port = { 0 };

        describe_port(&port, json_array_get(ports, i));
        print_line("  listens on %s, in process %lld", buf_text(&port), record_number(json_array_get(ports, i), "pid"));
    }
    for (size_t i = 0; i < shown; i++) {
        auto_buf command = { 0 };

        describe_live_command(&command, json_array_get(processes, i));
        print_line("  [%lld] %s", record_number(json_array_get(processes, i), "pid"), buf_text(&command));
    }
    if (others)
        print_line("  and %lld more processes", others);
}

int cmd_ps(const struct arguments *arguments, struct error *error)
{
    struct live_request request = { .of_every_project = option_value(arguments, "all") };
    bool as_json = option_value(arguments, "json");
    auto_json *reply = NULL;
    const json_t *runs;
    int r;

    if (arguments->operands[0])
        return fail(error, -EINVAL, "stile ps takes only options");
    r = live_call(&request, &reply, error);
    if (r < 0)
        return r;
    if (request.of_every_project && inside_sandbox())
        log_notice("inside a run, --all shows no runs of other projects");
    runs = json_object_get(reply, "runs");
    if (!json_array_size(runs) && !as_json)
        log_notice("there is no live run to show");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        if (!as_json)
            print_run(json_array_get(runs, i), request.of_every_project);
        else if (json_print(json_array_get(runs, i)) < 0)
            return fail_with_cause(error, -ENOMEM, "cannot list the live runs");
    }
    return 0;
}
