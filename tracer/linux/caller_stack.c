#include "tracer/linux/caller_stack.h"

#include "base/os/linux/proc.h"
#include "tracer/linux/unwind/launch.h"
#include "tracer/linux/unwind/maps.h"

static int add_frame(struct stack *stack, const struct maps *maps, uint64_t address, const char *function)
{
    /* A return address may lie just past the end of its code. */
    const struct mapping *mapping = maps_find(maps, address - 1);

    if (!mapping || !mapping->executable || stack->count == UNWIND_MAX_FRAMES)
        return -ERANGE;
    return stack_add(stack, function, *mapping->name ? mapping->name : "[anonymous]",
                     address - mapping->start + mapping->offset);
}

static void add_frames(struct stack *stack, const struct maps *maps, char *lines)
{
    for (char *line; (line = strsep(&lines, "\n"));) {
        uint64_t address = strtoull(line, &line, 16);

        if (*line != ' ' || add_frame(stack, maps, address, line + 1) < 0)
            break;
    }
}

void caller_read_stack(struct caller *caller, struct stack *stack)
{
    const struct call *call = caller->call;
    CLEANUP(maps_free) struct maps maps = { 0 };
    auto_buf text = { 0 }, lines = { 0 };
    struct registers registers;
    bool is_readable;

    if (caller->interruption)
        return;
    is_readable = call->ops->registers(call, &registers) == 0 && process_read(caller->tid, "maps", &text) == 0;
    if (is_readable)
        unwinder_run(caller->tid, &registers, &text, &lines);
    if (!call->ops->waits(call))
        caller->interruption = -ESRCH;
    if (!is_readable || caller->interruption || maps_parse(text.data, &maps) < 0)
        return;
    add_frames(stack, &maps, lines.data);
    /* Whatever became of the unwinder, the innermost frame is known. */
    if (!stack->count)
        add_frame(stack, &maps, registers.values[register_layout.program_counter], "");
}
