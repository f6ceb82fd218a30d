/* stile's entries in an agent's settings. */
#pragma once

#include "app/hook/agent.h"
#include "base/buf.h"

/*
 * Puts them into the settings `root`, which lie in `folder`, or takes them out if `program` is NULL. All else is kept.
 * `name` is that of the file, for messages.
 */
int entries_edit(const struct agent *agent, json_t *root, const char *name, const char *folder, const char *program,
                 struct error *error);

/* Appends the shell line by which the agent calls the hook at that moment. */
void add_hook_command(struct buf *out, const struct agent *agent, enum moment moment, const char *program);

/* The shell line of a hook's handler, or "". */
const char *handler_command(const json_t *handler);

/* Whether the text holds a call of the hook, as stile writes it. */
bool calls_hook(const struct agent *agent, const char *text);

bool is_own_handler(const struct agent *agent, const json_t *handler);
