/*
 * An SQLite database is one thing in up to four files: NAME, NAME-wal, NAME-journal and NAME-shm. A log that does not
 * belong to the version of NAME beside it corrupts the database, so an undo takes them together or not at all.
 */
#pragma once

#include "store/undo/past_run.h"
#include "store/undo/writers.h"

/* Lets stay what merely reading a database leaves: its shared memory, and an empty log. */
void spare_database_scratch(struct past_run *past);

/* Whether a file is one of those two. */
bool is_database_scratch(struct path_opener *opener, const char *path, const struct file_state *state);

/* What stands in the way of undoing one node, on account of the database that it is a part of. */
struct database_check {
    struct strv newer; /* parts that the run did not leave so, and that have been written since */
    bool is_main;      /* the node is the database itself, so those are logs */
    bool is_partial;   /* another part cannot be restored */
    pid_t writer;      /* has the write-ahead log open, and would not notice the change */
};

#define auto_database_check CLEANUP(database_check_free) struct database_check

void check_database(struct past_run *past, const struct number_map *writers, const struct node *node,
                    struct database_check *check);
void database_check_free(struct database_check *check);
