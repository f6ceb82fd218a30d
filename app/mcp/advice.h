/* Rewords stile's advice, which is written for the command line, for a model that has only the server's tools. */
#pragma once

#include "base/buf.h"

struct advice_context {
    bool has_forms;      /* the run's questions go to the client, and never to `stile watch` */
    const char *project; /* around the server's working directory; may be NULL */
};

/* Appends one piece of advice, such as the `remedy` of a denial. */
void advice_reword(struct buf *out, const char *advice, size_t length, struct advice_context context);

/* Appends a command's stderr, in which only the lines that start with "stile: " are reworded. */
void advice_reword_notices(struct buf *out, const char *text, size_t length, struct advice_context context);
