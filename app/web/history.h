/* The stored runs of all projects, and those of them that a request of the page means. */
#pragma once

#include "app/web/call.h"
#include "store/runs/range.h"

struct history {
    struct setup setup;
    struct run_index index;
    struct tasks tasks;

    struct strv projects;     /* each where its latest run had it; for a run with none, its working directory */
    struct number_map places; /* in that list, plus one */

    /* What is meant. With none of them, that is all runs. */
    const char *run;
    const char *project;
    struct range range;
};

#define auto_history(name) CLEANUP(history_free) struct history name = { .index.runs = -1 }

void history_free(struct history *history);

/* Reads `run`, or `task` and `turn`, or `project` and `since`. */
int history_open(struct history *history, struct call *call, struct error *error);

/* Whether the entry is a stored run that is meant. */
bool history_has(struct history *history, struct index_entry *entry);

/* The run's project, by its place in `projects`; or -1 if its log does not tell. */
int history_project_of(const struct history *history, const struct run_facts *facts);

/* Its path, or NULL. */
const char *history_project_path(const struct history *history, const struct run_facts *facts);

/* The command behind an undo or a redo. NULL for any other run, or if that is no longer stored. */
struct index_entry *history_first_command(const struct history *history, const struct index_entry *undo);

/* A new object with what the index knows of a run. */
json_t *history_row(const struct history *history, const struct index_entry *entry);

struct range_request call_range(struct call *call);
