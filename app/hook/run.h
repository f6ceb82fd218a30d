/* stile run --agent: the command that a hook puts in place of the agent's own. */
#pragma once

#include "base/json.h"
#include "app/hook/agent.h"
#include "supervisor/setup/setup.h"

/* Like setup_load(), but only --project names a project: the working directory is the model's choice. */
int setup_for_agent(struct setup *setup, const struct agent *agent, const struct arguments *arguments,
                    struct error *error);

/* What an approval is good for. */
json_t *ticket_subject(const struct setup *setup, const char *line, bool outside);
