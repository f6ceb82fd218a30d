/*
 * The files that stile writes into an agent's folder: a plugin, a policy, or a shell script. An agent starts that
 * script in place of its shell, so it gets each command as it is after all hooks, and also where no hook is called.
 */
#pragma once

#include <sys/types.h>

#include "app/hook/agent.h"

#define SHELL_SCRIPT "stile-shell"
#define CLAUDE_PREFIX_VARIABLE "CLAUDE_CODE_SHELL_PREFIX"

/* Each file says this, so that no other is replaced. */
#define GENERATED_MARK "Written by `stile hook install"

struct generated_file {
    const char *agent, *name;
    mode_t mode;
    /* Appends its text. `program` is the path of stile, and `folder` the agent's. */
    void (*write)(struct buf *out, const char *program, const char *folder);
};

/* Ended by a row without an agent. */
extern const struct generated_file generated_files[];

/* `path` may be NULL. */
bool is_shell_script(const char *path);
