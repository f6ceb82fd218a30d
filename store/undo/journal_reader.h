/* Reads a journal into a change tree, a window at a time. */
#pragma once

#include "base/error.h"
#include "store/runs/runs.h"
#include "store/undo/change_tree.h"

struct journal_project {
    char *path;     /* when the run was made */
    char *identity; /* empty if it is not known */
    char *now;      /* where it has moved since, or NULL; its files are then taken to be there */
};

/* What a journal says of itself. */
struct journal_info {
    int version;
    off_t start;  /* of its first record */
    off_t length; /* how much of it is whole */
    off_t last_change;
    struct journal_project *projects;
    size_t project_count;
    bool ended;     /* by RECORD_END */
    bool broke_off; /* the run could not write all of it */
    bool is_cut;    /* it has been longer */
    struct timespec modified;
    char undone_by[RUN_ID_SIZE]; /* only version 1 has that in the journal */
};

#define auto_journal_info CLEANUP(journal_info_free) struct journal_info

int journal_read_info(int fd, struct journal_info *info, struct error *error);
void journal_info_free(struct journal_info *info);

/* Shortens `length` by its last change, if the run was killed between writing that down and making it. */
void journal_drop_unmade_change(int fd, struct journal_info *info);

/* Adds the records between two offsets. `info` is optional, and says which projects have moved. */
int journal_read_span(int fd, off_t from, off_t to, const struct journal_info *info, struct change_tree *tree);

/* Starts with `fd`, which stays the caller's, and the offsets `at` and `end`. */
struct journal_cursor {
    int fd;
    off_t at, end;
    struct buf window;
    size_t used;
    const char *bytes; /* the record that was read last */
    struct buf paths[2];
};

void journal_cursor_free(struct journal_cursor *cursor);

/* 1 for a record, which is valid until the next call; 0 at the end; or -errno. */
int journal_cursor_read(struct journal_cursor *cursor, const struct journal_info *info, struct record *ret);
