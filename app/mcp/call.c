#include "app/mcp/call.h"

#include <sys/wait.h>

#include "app/mcp/result.h"
#include "base/clock.h"
#include "base/status.h"

#define PROGRESS_SECONDS 1
#define PIECE (1 << 16)
#define LARGEST_PIPE (1 << 20)

int mcp_call_start(struct tool_command *command, json_t *id, json_t *token, struct mcp_call **ret)
{
    auto_free struct mcp_call *call = calloc(1, sizeof(*call));
    int r;

    if (!call)
        return -ENOMEM;
    r = child_start(&call->child, command->argv.items, command->options);
    if (r < 0)
        return r;
    call->id = json_incref(id);
    call->token = json_incref(token);
    call->began = now_ms();
    call->progress_due = deadline_in(PROGRESS_SECONDS);
    call->command = *command;
    *command = (struct tool_command){ 0 };
    *ret = take_pointer(&call);
    return 0;
}

/* How many bytes came. Closes the channel at its end. */
static size_t receive(struct mcp_call *call, enum child_channel channel, void *bytes, size_t size)
{
    ssize_t count = read(call->child.fds[channel], bytes, size);

    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        close_fd(&call->child.fds[channel]);
    if (count <= 0)
        return 0;
    return (size_t)count;
}

/* Also after the answer, or a background job would die of its next line of output. */
static size_t read_stream(struct mcp_call *call, enum child_channel channel)
{
    char piece[PIECE];
    size_t count = receive(call, channel, piece, sizeof(piece));

    capture_add(&call->streams[channel], piece, count);
    return count;
}

static void read_control(struct mcp_call *call, struct wire *wire)
{
    char piece[PIECE];
    size_t count = receive(call, CHILD_CONTROL, piece, sizeof(piece));

    if (call->id && elicit_feed(&call->elicitation, wire, piece, count) < 0)
        close_fd(&call->child.fds[CHILD_CONTROL]);
    if (call->child.fds[CHILD_CONTROL] < 0)
        elicit_withdraw(&call->elicitation, wire);
}

static void remove_report(const struct mcp_call *call)
{
    if (call->command.report)
        unlink(call->command.report);
}

/* All that the command wrote is in the pipes by now. A background job may never let them run dry. */
static void answer(struct mcp_call *call, int status, struct wire *wire)
{
    for (int channel = CHILD_STDOUT; channel <= CHILD_STDERR; channel++)
        for (size_t total = 0, count = 1; count && total < LARGEST_PIPE; total += count)
            count = read_stream(call, channel);
    elicit_withdraw(&call->elicitation, wire);
    if (call->command.report)
        wire_reply(wire, call->id, result_of_run(call->streams, status, call->command.report));
    else
        wire_reply(wire, call->id, result_printed(call->streams, status));
    json_decref(take_pointer(&call->id));
    remove_report(call);
}

static void read_lifeline(struct mcp_call *call, struct wire *wire)
{
    int status;
    bool told = receive(call, CHILD_LIFELINE, &status, sizeof(status)) == sizeof(status);

    if (call->id && told)
        answer(call, shell_status_of(status), wire);
    else if (call->id && call->child.fds[CHILD_LIFELINE] < 0)
        answer(call, STATUS_FAILURE, wire);
}

void mcp_call_read_channel(struct mcp_call *call, enum child_channel channel, struct wire *wire)
{
    if (channel == CHILD_LIFELINE)
        read_lifeline(call, wire);
    else if (channel == CHILD_CONTROL)
        read_control(call, wire);
    else
        read_stream(call, channel);
}

int64_t mcp_call_tick(struct mcp_call *call, struct wire *wire)
{
    if (!call->id || !call->token)
        return NO_DEADLINE;
    if (ms_until(call->progress_due) != 0)
        return call->progress_due;
    if (!wire_backlog(wire))
        wire_notify(wire, "notifications/progress",
                    json_pack("{sO sI ss}", "progressToken", call->token, "progress",
                              (json_int_t)((now_ms() - call->began) / 1000), "message",
                              call->elicitation.question ? "waiting for the user's answer" : "running"));
    return call->progress_due = deadline_in(PROGRESS_SECONDS);
}

void mcp_call_cancel(struct mcp_call *call, struct wire *wire)
{
    child_end(&call->child);
    elicit_withdraw(&call->elicitation, wire);
    json_decref(take_pointer(&call->id));
}

bool mcp_call_is_over(const struct mcp_call *call)
{
    for (int i = 0; i < CHILD_CHANNELS; i++)
        if (call->child.fds[i] >= 0)
            return false;
    return true;
}

void mcp_call_free(struct mcp_call *call)
{
    remove_report(call);
    child_close(&call->child);
    tool_command_free(&call->command);
    elicit_free(&call->elicitation);
    json_decref(call->id);
    json_decref(call->token);
    free(call);
}
