/* The call stack of a paused thread. */
#pragma once

#include <stdint.h>

#include "base/json.h"

struct stack_frame {
    char *function; /* NULL if it is not known */
    char *module;
    uint64_t offset;
};

/* Innermost first. */
struct stack {
    struct stack_frame *frames;
    size_t count;
};

#define auto_stack CLEANUP(stack_free) struct stack

void stack_free(struct stack *stack);

/* `function` is "" if it is not known. */
int stack_add(struct stack *stack, const char *function, const char *module, uint64_t offset);

/* A new array, as the log and questions carry it. NULL for NULL. */
json_t *stack_to_json(const struct stack *stack);
