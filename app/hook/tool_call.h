/* An agent's call of its shell tool, as its hook is told of it. */
#pragma once

#include "app/hook/agent.h"
#include "policy/world.h"

struct tool_call {
    const struct agent *agent;
    json_t *event;
    json_t *input;        /* the tool's, within `event` */
    char *line;           /* what is to run, without the `stile run` that the model may have put around it */
    bool outside;         /* the model asks for it to run outside */
    struct strv starts;   /* the folders that the agent was started in */
    struct strv projects; /* of those */
    char *cwd;            /* where the line will start, or NULL */
};

#define auto_tool_call CLEANUP(tool_call_free) struct tool_call

/* Reads the event from `fd`. Returns 1, 0 for a call that runs no shell line, or -errno. */
int tool_call_read(struct tool_call *call, const struct agent *agent, int fd, struct error *error);

/* Fills in the line, the projects and the working directory. */
int tool_call_settle(struct tool_call *call, const struct world *world, struct error *error);
void tool_call_free(struct tool_call *call);

/* Whether a question that the hook hands to the agent is sure to reach its user. */
bool tool_call_can_ask(const struct tool_call *call);

/* Seconds until the agent gives up on the command; 0 for never. */
double tool_call_timeout(const struct tool_call *call);

/* Whether the agent leaves the command running, and goes on. */
bool tool_call_is_background(const struct tool_call *call);
