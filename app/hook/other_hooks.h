/* Finds what in an agent's settings can take a command past stile's hook. */
#pragma once

#include "app/hook/agent_settings.h"
#include "policy/settings/setup.h"

/* Fails if another hook may rewrite a command in place of stile's. It is for an agent whose hooks race. */
int refuse_rival_hooks(const struct agent *agent, const struct agent_settings *settings, const struct setup *setup,
                       struct error *error);

/* Fails if the file holds one of the agent's `off_switches`. */
int refuse_off_switch(const struct agent *agent, const struct agent_file *file, struct error *error);

/* Whether a rival hook is a danger even once stile's is installed in full. */
static inline bool agent_needs_to_be_alone(const struct agent *agent)
{
    return agent->order == HOOKS_RACE && !agent->session_variable;
}
