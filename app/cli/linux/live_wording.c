#include "app/cli/linux/live_wording.h"

#include "store/log/reader.h"
#include "store/log/records.h"

#define MAX_COMMAND 120

void describe_live_command(struct buf *out, const json_t *run_or_process)
{
    auto_buf command = { 0 };

    record_command_line(&command, run_or_process);
    buf_abbreviate(&command, MAX_COMMAND);
    buf_add_text(out, buf_text(&command));
}

void describe_port(struct buf *out, const json_t *port)
{
    const char *address = json_text(port, "address");

    if (strchr(address, ':'))
        buf_printf(out, "[%s]", address);
    else
        buf_add_text(out, address);
    buf_printf(out, ":%lld/%s", record_number(port, "port"), json_text(port, "protocol"));
}
