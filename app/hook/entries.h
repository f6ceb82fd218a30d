/* stile's entries in an agent's settings. */
#pragma once

#include "app/hook/agent.h"

/*
 * Puts them into the settings `root`, which lie in `folder`, or takes them out if `program` is NULL. All else is kept.
 * `name` is that of the file, for messages.
 */
int entries_edit(const struct agent *agent, json_t *root, const char *name, const char *folder, const char *program,
                 struct error *error);

/* The shell line of a hook's handler, or "". */
const char *handler_command(const json_t *handler);

/* Whether the text holds a call of the hook, as stile writes it. */
bool calls_hook(const struct agent *agent, const char *text);

bool is_own_handler(const struct agent *agent, const json_t *handler);
