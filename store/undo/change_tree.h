/*
 * What a journal comes to in the end: a tree of the files that a run touched, each with where it was and where it is.
 * A file that the run made and removed again leaves nothing in it, so its memory grows with the files left changed.
 */
#pragma once

#include "base/strv.h"
#include "store/undo/node.h"

/* A change that something else made to one of the run's files before the run was done with it. */
struct foreign_change {
    char *path;
    const struct node *node; /* valid only in the change tree of a set */
    uint32_t run;
    struct kept_name kept; /* that version, if the run went on to destroy it; else empty */
    uint32_t index_fingerprint;
    /* For a file that the run wrote and then deleted, it is one only if `kept` no longer has this fingerprint. */
    bool is_suspected;
    uint32_t fingerprint;
};

/* One of the runs of a set. */
struct tree_run {
    const char *id;
    const struct timespec *last_sign_of_life; /* NULL for one that is live */
    bool is_under_way;                        /* at the time of the record that is being added */
};

struct change_tree {
    struct node *root;
    struct node **nodes; /* all but the root, once the change tree is finished */
    size_t count;
    struct node **present, **departed; /* hash tables, by where a node is and by the old place that it has left */
    size_t table_size, departed_size, departed_count;
    struct node *orphans;
    struct strv missed; /* folders that left unread, and paths past all length */
    struct foreign_change *foreign_changes;
    size_t foreign_change_count;
    bool sealed; /* its last record is RECORD_END */

    /* For the journals of a set. Its nodes are not freed before the tree is. */
    struct tree_run *runs; /* NULL for one journal */
    uint32_t run;          /* whose records are being added: a place in `runs`, from 1 */
    struct node *latest;   /* that the last record was about, or NULL */
};

#define auto_change_tree CLEANUP(change_tree_free) struct change_tree

/* Applies the next record to a change tree that was zeroed at first. -EBADMSG for one that cannot be true. */
int change_tree_add(struct change_tree *tree, const struct record *record);

/* Lists the nodes, those of one folder together. No record can be added afterwards. */
int change_tree_finish(struct change_tree *tree);

void change_tree_free(struct change_tree *tree);

/* Takes note of how the run left a node, as a RECORD_AFTER does. */
void change_tree_note(const struct change_tree *tree, struct node *node, const struct file_state *state,
                      const char *other);

/* Takes note of where a record has kept the contents of an old node. */
void change_tree_note_copy(const struct change_tree *tree, struct node *node, const struct record *record);

int change_tree_add_foreign_change(struct change_tree *tree, const char *path, const struct node *node,
                                   const struct kept_name *kept);

/* Drops the foreign changes for which `is_harmless` holds. */
void change_tree_drop_foreign_changes(struct change_tree *tree,
                                      bool (*is_harmless)(const struct foreign_change *, const void *context),
                                      const void *context);

/* The node that is at a name now, or NULL. */
struct node *change_tree_find(const struct change_tree *tree, const struct node *folder, const char *name);

/* The old node that has left that name, or NULL. */
struct node *change_tree_find_departed(const struct change_tree *tree, const struct node *folder, const char *name);
