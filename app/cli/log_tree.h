/*
 * Arranges the records of a log as a tree of processes, each with what it did. The tree has a fixed size: a log that
 * outgrows it is printed in parts.
 */
#pragma once

#include "base/json.h"

struct log_tree;

/* NULL without memory. */
struct log_tree *log_tree_new(void);
void log_tree_free(struct log_tree **tree);

/* For an edit: the tool stands in place of the process. */
void log_tree_name_tool(struct log_tree *tree, const char *tool);

/* Takes an exec, read, write, deny, question or answer. `folder` is as for describe_record(). */
int log_tree_add(struct log_tree *tree, const json_t *record, const char *folder);

/* Prints what has been added, and forgets it. */
void log_tree_print(struct log_tree *tree);
