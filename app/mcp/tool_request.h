/* What a tool makes its command from. The arguments have been checked against the tool's row. */
#pragma once

#include "app/mcp/tools.h"

struct tool_request {
    const struct scope *scope;
    const struct setup *setup;
    const json_t *arguments;
    bool elicits;
};

typedef int command_maker(const struct tool_request *request, struct tool_command *command, struct error *error);

static inline bool argument_is_set(const struct tool_request *request, const char *name)
{
    return json_is_true(json_object_get(request->arguments, name));
}

static inline int describe_failure(int r, struct error *error)
{
    if (r < 0)
        return fail_with_cause(error, r, "cannot prepare the call");
    return 0;
}
