/* A range of runs, as the user wrote it. */
#pragma once

#include <stdbool.h>

/* All of it is borrowed, and each may be NULL. */
struct range_request {
    const char *task;  /* its name, or the start of that */
    const char *turn;  /* a number, or "last" */
    const char *since; /* a run, or what moment_parse() takes */
};

static inline bool range_is_given(const struct range_request *request)
{
    return request->task || request->turn || request->since;
}
