#include "supervisor/guard/stack.h"

#include "base/clock.h"
#include "tracer/linux/unwind/launch.h"
#include "tracer/linux/unwind/maps.h"
#include "base/os/linux/proc.h"

/* Stacks may take a second at once, and after that a twentieth of the time. */
#define BURST_MS 1000
#define SHARE 20
#define LEAST_CHARGE_MS 10

static int add_frame(json_t *frames, const struct maps *maps, uint64_t address, const char *function)
{
    /* A return address may lie just past the end of its code. */
    const struct mapping *mapping = maps_find(maps, address - 1);
    uint64_t offset;

    if (!mapping || !mapping->executable || json_array_size(frames) == UNWIND_MAX_FRAMES)
        return -ERANGE;
    offset = address - mapping->start + mapping->offset;
    return json_array_append_new(
        frames, json_pack("{s:o*, s:o, s:I}", "function", json_bytes(*function ? function : NULL), "module",
                          json_bytes(*mapping->name ? mapping->name : "[anonymous]"), "offset", (json_int_t)offset));
}

static void add_frames(json_t *frames, const struct maps *maps, char *lines)
{
    for (char *line; (line = strsep(&lines, "\n"));) {
        uint64_t address = strtoull(line, &line, 16);

        if (*line != ' ' || add_frame(frames, maps, address, line + 1) < 0)
            break;
    }
}

json_t *caller_stack(struct caller *caller)
{
    const struct call *call = caller->call;
    CLEANUP(maps_free) struct maps maps = { 0 };
    auto_buf text = { 0 }, lines = { 0 };
    json_t *frames = json_array();
    struct registers registers;
    int r = caller->interruption ? caller->interruption : call->ops->registers(call, &registers);

    if (r == 0)
        r = process_read(caller->tid, "maps", &text);
    /* Whatever becomes of the unwinder, the innermost frame is known. */
    if (r == 0)
        unwinder_run(caller->tid, &registers, &text, &lines);
    if (!caller->interruption && !call->ops->waits(call))
        caller->interruption = -ESRCH;
    if (r < 0 || caller->interruption || maps_parse(text.data, &maps) < 0)
        return frames;
    add_frames(frames, &maps, lines.data);
    if (json_array_size(frames) == 0)
        add_frame(frames, &maps, registers.values[register_layout.program_counter], "");
    return frames;
}

json_t *caller_stack_within(struct stack_budget *budget, struct caller *caller)
{
    int64_t start = now_ms(), repaid_at = budget->repaid_at, excess;
    json_t *frames;

    if (repaid_at - start >= BURST_MS * SHARE)
        return json_array();
    /* Idle time is not saved up. If the exchange fails, another thread has seen to that. */
    if (repaid_at < start)
        atomic_compare_exchange_strong(&budget->repaid_at, &repaid_at, start);
    budget->repaid_at += LEAST_CHARGE_MS * SHARE;
    frames = caller_stack(caller);
    excess = now_ms() - start - LEAST_CHARGE_MS;
    if (excess > 0)
        budget->repaid_at += excess * SHARE;
    return frames;
}
