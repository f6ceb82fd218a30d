/* Puts rulings into words: why a path is closed, and what would open it. */
#pragma once

#include "supervisor/setup/setup.h"
#include "tracer/events.h"

/* The path from the working directory if it lies below it, else as it is. */
const char *shown_path(const struct setup *setup, const char *path);

/* Appends a clause such as ".git is read-only in the sandbox (the git directory)". */
void describe_refusal(struct buf *out, const struct setup *setup, const struct ruling *ruling);

/* The same for a denial, which may have a reason in place of a ruling. */
void describe_denial(struct buf *out, const struct setup *setup, const struct denial *denial);

/* Appends a sentence on how to allow it, or on why nothing will. `grant` is what grant_for() gave. */
void describe_remedy(struct buf *out, const struct setup *setup, const struct denial *denial, const char *grant);
