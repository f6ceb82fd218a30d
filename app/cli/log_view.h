/* Prints a stored log: as a tree with totals, as a line for each record, or as it is stored. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

struct log_view {
    bool json, follow;
    bool names_run;    /* in each record that a filter lets through, as those of several runs are mixed */
    unsigned events;   /* a bit for each enum event; none means all */
    struct strv paths; /* absolute; a record has to name one of them, or something in it */
};

static inline void log_view_free(struct log_view *view)
{
    strv_free(&view->paths);
}

/* The tree is for the plain view, without any of the options. */
bool log_view_is_tree(const struct log_view *view);

int print_log_view(int folder, const char *id, const struct log_view *view, struct error *error);
