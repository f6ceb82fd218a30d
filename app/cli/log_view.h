/* Prints a stored log: as a tree with totals, as a line for each record, or as it is stored. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

struct log_view {
    bool json, follow;
    unsigned events;   /* a bit for each enum event; none means all */
    struct strv paths; /* absolute; a record has to name one of them, or something in it */
};

/* The tree is for the plain view, without any of the options. */
int print_log_view(int folder, const char *id, const struct log_view *view, struct error *error);
