/* A stored run, opened to be shown or undone. */
#pragma once

#include "store/undo/journal_reader.h"
#include "store/undo/path_opener.h"
#include "store/undo/run_set.h"

struct past_run {
    char id[RUN_ID_SIZE];
    int folder, journal, kept; /* the last two are -1 for a run that kept nothing */
    json_t *start;             /* of its log; NULL if that is damaged */
    char undone_by[RUN_ID_SIZE];
    off_t undone_up_to; /* for one that was undone while it had processes: how long its journal was; else 0 */
    struct undo_marks marks;

    /* From past_run_read(). */
    struct journal_info info;
    struct change_tree tree;
    struct path_opener opener;
    struct strv projects;     /* where they are now */
    const char *lost_project; /* one that is no longer at its path, and was not found elsewhere */
    bool is_live;

    /* From run_set_read(), after which the rest is about all of the set. A range has no `id`, folder or `start`. */
    struct run_set *set;
};

#define NO_PAST_RUN ((struct past_run){ .folder = -1, .journal = -1, .kept = -1, .opener.folder = -1 })
#define auto_past_run(name) CLEANUP(past_run_free) struct past_run name = NO_PAST_RUN

static inline bool past_run_is_range(const struct past_run *past)
{
    return past->set && past->set->is_range;
}

/* Opens a run by its whole name, and reads only what is quick to read. A run that was open in `past` is closed. */
int past_run_open(struct past_run *past, const struct world *world, const char *id);

/* The same, as if these undos of sets had not been made. */
int past_run_open_ignoring(struct past_run *past, const struct world *world, const char *id,
                           const struct strv *ignored);

/*
 * Reads its journal, if it has one. A project that has been renamed is found if it is one of the setup's; with
 * `adopt`, the setup's project stands for one that is gone.
 */
int past_run_read(struct past_run *past, const struct setup *setup, bool adopt, struct error *error);

/* The same, but for the change tree. */
int past_run_read_outline(struct past_run *past, const struct setup *setup, bool adopt, struct error *error);

/* For a change tree that has all its records. */
int past_run_settle_tree(struct past_run *past);

/* Whether its background jobs changed more after it was undone. */
bool past_run_went_on_after_undo(const struct past_run *past);

/* Why some of what the run changed may be missing from its journal, as a clause; or NULL, as always for a range. */
const char *past_run_why_unrecorded(const struct past_run *past);

void past_run_free(struct past_run *past);

/* Whether it changed anything, or may have, as far as its journal goes. */
bool past_run_has_changes(const struct past_run *past);

/* The same, leaving out bookkeeping and what is back as it was, which is not what anybody means by the latest change.
 */
bool past_run_is_a_step(const struct past_run *past);

bool is_newer_than_run(const struct past_run *past, const struct file_state *state);

/* Notes that the run `by` has undone it. */
int past_run_mark_undone(const struct past_run *past, const char *by);

/* Whether the contents that an undo needs for the node are in the store. */
bool has_kept_contents(const struct past_run *past, const struct node *node);

/* Whether they are there or, for a file that was appended to, are still its start. */
bool can_restore_contents(struct past_run *past, const struct node *node);

/* For a node that is `appended`: whether this file starts with its old contents. */
bool starts_as_before(const struct node *node, int fd);

/* Whether a deleted file has been written since it was kept, through a descriptor or another name. */
bool kept_contents_were_written(const struct past_run *past, const struct node *node);

/* Why they are missing, as a clause. */
const char *past_run_why_not_kept(const struct past_run *past);

/* A path from the run's project if it has only one and the path is in it. */
const char *path_in_project(const struct past_run *past, const char *path);
