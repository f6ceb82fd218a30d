#include "base/stack.h"

void stack_free(struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        free(stack->frames[i].function);
        free(stack->frames[i].module);
    }
    free(stack->frames);
    *stack = (struct stack){ 0 };
}

int stack_add(struct stack *stack, const char *function, const char *module, uint64_t offset)
{
    struct stack_frame frame = { .module = strdup(module), .offset = offset };

    if (!frame.module || array_grow(&stack->frames, stack->count, sizeof(frame)) < 0) {
        free(frame.module);
        return -ENOMEM;
    }
    if (*function)
        frame.function = strdup(function);
    stack->frames[stack->count++] = frame;
    return 0;
}

json_t *stack_to_json(const struct stack *stack)
{
    json_t *frames;

    if (!stack)
        return NULL;
    frames = json_array();
    for (size_t i = 0; i < stack->count; i++) {
        const struct stack_frame *frame = &stack->frames[i];

        json_array_append_new(frames, json_pack("{so* so sI}", "function", json_bytes(frame->function), "module",
                                                json_bytes(frame->module), "offset", (json_int_t)frame->offset));
    }
    return frames;
}
