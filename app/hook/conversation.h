/* What the hooks know of one conversation with an agent: its task, its turn, and the folders that it works in. */
#pragma once

#include "app/hook/agent_settings.h"
#include "app/hook/tool_call.h"
#include "store/agents/conversation_folder.h"
#include "store/runs/task_ref.h"

struct conversation {
    const struct agent *agent;
    const struct world *world;
    int folder; /* negative for an agent that gave no id, of which nothing is remembered */
    json_t *record;
    json_t *stored; /* a copy of `record` as it was loaded; or NULL */

    struct task_ref task;           /* within `record` */
    struct strv starts;             /* the folders that the agent was started in */
    struct strv projects;           /* of those, and the folders that the user has added */
    struct agent_settings settings; /* from conversation_follow() */
};

#define auto_conversation(name) CLEANUP(conversation_free) struct conversation name = { .folder = -1 }

/* Loads what is known so far. `session` may be NULL. */
int conversation_open(struct conversation *conversation, const struct agent *agent, const char *session,
                      const struct world *world, struct error *error);

/* Brings that up to date with an event, and stores it. */
int conversation_follow(struct conversation *conversation, const struct tool_call *call, const struct world *world,
                        struct error *error);

/* For a command that comes with no event. If no hook has run yet, the agent counts as started in `world->cwd`. */
int conversation_resume(struct conversation *conversation, const char *session, const struct world *world,
                        struct error *error);

void conversation_free(struct conversation *conversation);
