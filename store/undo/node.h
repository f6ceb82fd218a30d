/* One file in the change tree of a run, and what an undo has to do about it. */
#pragma once

#include "base/strv.h"
#include "store/undo/record.h"

/* What an old file was, as its first record has it. */
struct original {
    struct file_state state;
    const char *run;           /* in the change tree of a set, the run that has kept its contents; else NULL */
    uint32_t kept_fingerprint; /* when its contents were kept; the run may have set its time before */
    char target[];             /* of a symbolic link; for a file that is `appended`, that record's OTHER */
};

struct node {
    struct node *was_in;       /* NULL for one that the run made */
    struct node *is_in;        /* NULL for one that is gone */
    const char *name;          /* in `is_in` */
    struct original *original; /* NULL if no record names it, or the run made it */
    struct node *next_present, *next_departed;
    uint32_t after_fingerprint;
    uint32_t index_fingerprint; /* for a git index, as the run left it; else 0 */
    uint32_t run;               /* the last to change it; see `run` in struct change_tree */
    union {
        uint32_t children; /* while records are being added */
        uint32_t depth;    /* while it is sorted */
    };
    uint16_t after_mode; /* 0 until its state is noted, and after each further change */
    bool is_root : 1;
    bool touched : 1;          /* a record names it; the others only lead to those */
    bool written : 1;          /* its contents may have changed, and were to be copied first */
    bool appended : 1;         /* its old contents are the start of what it held when it was kept, or holds now */
    bool later_copy : 1;       /* see kept_name() */
    bool unkept : 1;           /* no copy was made in time, so what was kept later may be a later version */
    bool contents_changed : 1; /* these two are known once its state is noted */
    bool state_changed : 1;
    bool was_left_empty : 1;
    bool was_rewritten : 1; /* see OTHER_REWRITTEN */
    bool spans_runs : 1;    /* more than one run of a set has changed it */
    bool is_chosen : 1;     /* these two are for path_choice.c */
    bool is_only_needed : 1;
    bool foreign : 1;        /* it holds somebody else's change, which is not kept yet */
    bool moved_in : 1;       /* from a place that undo does not cover */
    bool is_listed : 1;      /* it came with such a move, so the journal names all that was in it */
    bool moved_out : 1;      /* back to such a place, by an undo */
    bool object_store : 1;   /* a repository's objects are in it */
    bool stays : 1;          /* an undo leaves it as it is: there if it is there, gone if it is gone */
    bool took_kept_file : 1; /* it is back as the very file that the store had */
    bool parked : 1;         /* these four are the undo's own */
    bool holds_changes : 1;
    bool failed : 1;
    bool restored : 1;
    char first_name[]; /* in `was_in` */
};

/* Append a node's path as the run left it, or as an undo will. False if it has none. */
bool node_path_now(const struct node *node, struct buf *out);
bool node_path_before(const struct node *node, struct buf *out);

/* The first or, for one that is gone, the second. */
bool node_path_latest(const struct node *node, struct buf *out);

/* Appends both, or one if they are the same. */
int node_add_paths(const struct node *node, struct strv *paths);

/* The folder that it is in or, if it is gone, was in. */
static inline struct node *node_folder(const struct node *node)
{
    return node->is_in ? node->is_in : node->was_in;
}

/* These say what an undo has to do, so none holds for a node that stays. */
static inline bool node_is_made(const struct node *node)
{
    return !node->stays && !node->was_in && node->is_in;
}

static inline bool node_is_gone(const struct node *node)
{
    return !node->stays && node->was_in && !node->is_in;
}

bool node_is_moved(const struct node *node);

/* Whether it has a way of its own back to a place that undo does not cover. */
static inline bool node_is_arrival(const struct node *node)
{
    return node->is_listed && node_is_moved(node);
}

/* Whether an old file that is still there differs in its contents or its metadata, as far as the journal knows. */
bool node_is_altered(const struct node *node);

/* Any of the four. */
bool node_is_changed(const struct node *node);

/* Has an undo leave a node that the run made, and the folders that the run made to hold it. */
void node_let_stay(struct node *node);

/* Whether it is, or lies in, something that tools write as they go and make again, such as Python's bytecode. */
bool node_is_bookkeeping(const struct node *node);
bool is_bookkeeping_name(const char *name);

/* Its type and permissions before the run, or 0. */
static inline mode_t node_old_mode(const struct node *node)
{
    return node->original ? node->original->state.mode : 0;
}

/* Whether an undo has to bring back a regular file's contents. */
bool node_needs_contents(const struct node *node);

/* Whether those are only the start of the file that is still there. */
static inline bool node_has_only_grown(const struct node *node)
{
    return node->appended && !node->written && node->is_in;
}

/* For a node with an `original`. */
struct kept_name node_kept_name(const struct node *node);

/* Whether a file is as the run left the node. */
bool node_was_left_as(const struct node *node, const struct file_state *state);

/* Sorts nodes by their depth as the run left them or, with `before`, as an undo will. */
void nodes_sort_by_depth(struct node **nodes, size_t count, bool before);

/* For qsort(): keeps the nodes of one folder together. */
int nodes_by_folder(const void *a, const void *b);
