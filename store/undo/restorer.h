/* What restore.c and restore_contents.c share. */
#pragma once

#include "store/undo/kept_set.h"
#include "store/undo/restore.h"

/* The result of a step for which there is nothing to restore from. */
#define NOT_KEPT 1

/* What is known of a file that may have several names, by its kept name. */
enum { HAS_DELETED_NAME = 1, WAS_OVERWRITTEN = 2 };

/* For `deleted_files`. */
enum { HAS_FIRST_NAME = 1, HAS_SECOND_NAME = 2 };

/* A folder whose mode had to be widened for the work. */
struct widened_folder {
    const struct node *node;
    struct file_state state;
};

struct restorer {
    const struct restore_request *request;
    struct past_run *past;
    struct editor editor;
    struct restoration *result;
    struct kept_set written_files, deleted_files;
    uint64_t copied; /* by an undo of a set */
    struct widened_folder *opened;
    size_t opened_count;
    struct buf path;
};

/* Whether some process has the file open for writing. The path may be NULL. */
bool restorer_is_in_use(const struct restorer *restorer, const char *path);

/* Readies the path to which a node is to return. */
int restorer_clear_for(struct restorer *restorer, const struct node *node, const char *path);

/* Returns 0, NOT_KEPT or -errno. */
int restorer_restore_contents(struct restorer *restorer, struct node *node, const char *path);
