/* What the user fixed by starting the server: the projects, the options and the task. No call changes it. */
#pragma once

#include "app/options/requests.h"
#include "store/runs/task_ref.h"

struct scope {
    char *program;                /* stile itself */
    char task[MAX_TASK_NAME + 1]; /* the one that all its runs are part of */
    struct strv projects;
    const struct arguments *arguments; /* the server's own */
    struct setup_options options;      /* from those, with `projects` in place of the ones that they name */
};

/* Moves to the first project if the working directory is in none. `arguments` must outlast the scope. */
int scope_open(struct scope *scope, const struct arguments *arguments, struct error *error);
void scope_free(struct scope *scope);

/*
 * Reads the settings as they are now, and opens git where the user has allowed it for the server's task. Fails if a
 * project's path has come to lead elsewhere.
 */
int scope_load(const struct scope *scope, struct setup *setup, struct error *error);

/* Starts `argv` with stile, `command` and the scope's options: all of them, or only the projects. */
int scope_command(const struct scope *scope, const char *command, bool all, struct strv *argv);
