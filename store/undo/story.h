/*
 * What a journal comes to in the end: a tree of the files that a run touched, each with where it was and where it is.
 * A file that the run made and removed again leaves nothing in it, so its memory grows with the files left changed.
 */
#pragma once

#include "base/strv.h"
#include "store/undo/node.h"

/* A change that something else made to one of the run's files before the run was done with it. */
struct intrusion {
    char *path;
    struct kept_name kept; /* that version, if the run went on to destroy it; else empty */
    uint32_t index_fingerprint;
    /* For a file that the run wrote and then deleted, it is one only if `kept` no longer has this fingerprint. */
    bool is_suspected;
    uint32_t fingerprint;
};

struct story {
    struct node *root;
    struct node **nodes; /* all but the root, once the story is finished */
    size_t count;
    struct node **present, **departed; /* hash tables, by where a node is and by the old place that it has left */
    size_t table_size, departed_size, departed_count;
    struct node *orphans;
    struct strv missed; /* folders that left unread, and paths past all length */
    struct intrusion *intrusions;
    size_t intrusion_count;
    bool sealed; /* its last record is RECORD_END */
};

#define auto_story CLEANUP(story_free) struct story

/* Applies the next record to a story that was zeroed at first. -EBADMSG for one that cannot be true. */
int story_add(struct story *story, const struct record *record);

/* Lists the nodes, those of one folder together. No record can be added afterwards. */
int story_finish(struct story *story);

void story_free(struct story *story);

/* Takes note of how the run left a node, as a RECORD_AFTER does. */
void story_note(const struct story *story, struct node *node, const struct file_state *state, const char *other);

int story_add_intrusion(struct story *story, const char *path, const struct node *node, const struct kept_name *kept);

/* Drops the intrusions for which `is_harmless` holds. */
void story_drop_intrusions(struct story *story, bool (*is_harmless)(const struct intrusion *, const void *context),
                           const void *context);

/* The node that is at a name now, or NULL. */
struct node *story_find(const struct story *story, const struct node *folder, const char *name);

/* The old node that has left that name, or NULL. */
struct node *story_find_departed(const struct story *story, const struct node *folder, const char *name);
