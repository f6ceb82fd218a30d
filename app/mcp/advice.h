/* Rewords stile's advice, which is written for the command line, for a model that has only the server's tools. */
#pragma once

#include "base/buf.h"

/* Appends one piece of advice, such as the `remedy` of a denial. A run that `has_forms` never asks `stile watch`. */
void advice_reword(struct buf *out, const char *advice, size_t length, bool has_forms);

/* Appends a command's stderr, in which only the lines that start with "stile: " are reworded. */
void advice_reword_notices(struct buf *out, const char *text, size_t length, bool has_forms);
