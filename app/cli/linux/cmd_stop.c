/* stile stop. */
#include "app/cli/linux/commands.h"
#include "app/cli/linux/live_wording.h"
#include "base/output.h"
#include "base/text.h"
#include "supervisor/live/linux/service.h"

#define STATUS_NOT_STOPPED 1
#define MAX_PORT 65535

static int read_port(const char *text, int *ret, struct error *error)
{
    long port = strtol(text, NULL, 10);

    if (text[strspn(text, "0123456789")] || port < 1 || port > MAX_PORT)
        return fail(error, -EINVAL, "--port takes a number from 1 to %d", MAX_PORT);
    *ret = (int)port;
    return 0;
}

static int read_choice(const struct arguments *arguments, struct live_choice *choice, struct error *error)
{
    const char *port = option_value(arguments, "port"), *name;
    size_t given = arguments->count;

    for (char **operand = arguments->operands; *operand; operand++)
        given++;
    if (given != 1)
        return fail(error, -EINVAL, "stile stop takes one of RUN, --task TASK, --port N and --all; see stile ps");
    if (port)
        return read_port(port, &choice->port, error);
    choice->run = arguments->operands[0];
    choice->task = option_value(arguments, "task");
    name = text_or(choice->run, choice->task);
    if (name && (!*name || strlen(name) > MAX_TASK_NAME))
        return fail(error, -EINVAL, "the name of a run or a task has from 1 to %d bytes", MAX_TASK_NAME);
    return 0;
}

static void print_stopped(const json_t *run)
{
    const json_t *ports = json_object_get(run, "ports"), *processes = json_object_get(run, "processes");
    long long count = (long long)json_array_size(processes) + record_number(run, "processesOmitted");
    auto_buf line = { 0 };

    if (json_object_get(run, "self")) {
        buf_printf(&line, "process %lld of this run: ", record_number(json_array_get(processes, 0), "pid"));
        describe_live_command(&line, json_array_get(processes, 0));
    } else {
        buf_printf(&line, "run %s: ", json_text(run, "run"));
        describe_live_command(&line, run);
    }
    buf_printf(&line, " (%lld %s", count, count == 1 ? "process" : "processes");
    for (size_t i = 0; i < json_array_size(ports); i++) {
        buf_add_text(&line, ", ");
        describe_port(&line, json_array_get(ports, i));
    }
    print_line("stopped %s)", buf_text(&line));
}

static int print_outcome(const json_t *reply, int port)
{
    const json_t *runs = json_object_get(reply, "runs");
    int status = 0;

    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);

        if (json_is_true(json_object_get(run, "ended"))) {
            print_stopped(run);
            continue;
        }
        log_notice("run %s was asked to end, and has not yet; see stile ps", json_text(run, "run"));
        status = STATUS_NOT_STOPPED;
    }
    if (status == 0 && json_object_get(reply, "portHeld")) {
        log_notice("port %d is still held by another process, which was left alone", port);
        status = STATUS_NOT_STOPPED;
    }
    return status;
}

int cmd_stop(const struct arguments *arguments, struct error *error)
{
    struct live_request request = { .stops = true };
    auto_json *reply = NULL;
    int r = read_choice(arguments, &request.choice, error);

    if (r < 0)
        return r;
    r = live_call(&request, &reply, error);
    if (r == -ESRCH) {
        log_notice("%s", error->text);
        return STATUS_NOT_STOPPED;
    }
    if (r < 0)
        return r;
    return print_outcome(reply, request.choice.port);
}
