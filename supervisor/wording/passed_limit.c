#include "supervisor/wording/passed_limit.h"

#include <inttypes.h>

#include "base/output.h"
#include "policy/settings/numbers.h"

static void add_way_on(struct buf *line, const struct reader *reader, const char *key, const char *higher)
{
    auto_advice advice = { 0 };

    way_to_set(&advice, reader, key, higher);
    if (reader->audience == AUDIENCE_USER)
        buf_add_text(line, "to allow more, ");
    else
        buf_add_text(line, "make it need less, or ask the user to ");
    if (advice.options.length)
        buf_printf(line, "run again with %s", buf_text(&advice.options));
    else if (advice.obstacle)
        buf_printf(line, "raise it where it is set: %s", advice.obstacle);
    else
        buf_printf(line, "run: %s", buf_text(&advice.command));
}

void print_passed_limit(const struct reader *reader, enum limit passed)
{
    const struct limits limits = limits_of(&reader->setup->settings);
    auto_buf line = { 0 };
    char higher[24];

    if (passed == LIMIT_MEMORY) {
        buf_printf(&line, "memory limit of %s; ", size_text(limits.memory).text);
        add_way_on(&line, reader, "maxMemory", size_text(2 * limits.memory).text);
    } else {
        if (passed == LIMIT_THREADS)
            buf_printf(&line, "limit of %" PRIu64 " threads, which comes with its ", limits.threads);
        buf_printf(&line, "limit of %" PRIu64 " on processes; ", limits.processes);
        snprintf(higher, sizeof(higher), "%" PRIu64, 2 * limits.processes);
        add_way_on(&line, reader, "maxProcesses", higher);
    }
    log_notice("the command was ended, as it passed its %s", buf_text(&line));
}
