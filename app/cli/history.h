/* What the subcommands that look at past runs read from their arguments: a run or a range, and paths. */
#pragma once

#include "app/options/given_path.h"
#include "app/options/options.h"
#include "store/runs/undo_operations.h"

struct range_request range_from_options(const struct arguments *arguments);

/* For `stile COMMAND [RUN | RANGE] [-- PATH...]`. The request has its setup, and borrows `paths`. */
int step_request_read(struct step_request *request, struct strv *paths, const char *command,
                      const struct arguments *arguments, struct error *error);

/* Saves the index, except inside a run, where that would count as a refused write. */
void history_save(struct run_index *index);

static inline void history_close(struct run_index *index)
{
    history_save(index);
    index_free(index);
}

#define auto_history(name) CLEANUP(history_close) struct run_index name = { .runs = -1 }
