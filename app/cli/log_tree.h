/*
 * Arranges the records of a log as a tree of processes, each with what it did. The tree has a fixed size: a log that
 * outgrows it is printed in parts.
 */
#pragma once

#include "base/json.h"

struct outline;

/* NULL without memory. */
struct outline *outline_new(void);
void outline_free(struct outline **outline);

/* Takes an exec, read, write, deny, question or answer. `folder` is as for describe_record(). */
int outline_add(struct outline *outline, const json_t *record, const char *folder);

/* Prints what has been added, and forgets it. */
void outline_print(struct outline *outline);
