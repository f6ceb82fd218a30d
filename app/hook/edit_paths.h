/*
 * Finds the files that a name in an edit can mean. Agents differ in what they do with `~`, `..` and white space, and
 * change that between versions, so every reading is judged. Only what has changed is stored afterwards.
 */
#pragma once

#include "app/hook/edit_tools.h"
#include "supervisor/edit/edit_request.h"

struct edit_targets {
    struct edit_target *items;
    size_t count;
};

void edit_targets_free(struct edit_targets *targets);

/* Appends the targets of all the names, with no owner. */
int edit_find_targets(const struct edit_tool *tool, const struct edit_call *call, const struct edit_names *names,
                      struct edit_targets *targets, struct error *error);
