/*
 * What stile remembers of an agent's edit between the hook's call before the tool and the one after it. Each edit has
 * a folder, with its record and the old contents of its files.
 */
#pragma once

#include "base/os/sha256.h"
#include "policy/world.h"
#include "store/undo/record.h"

struct edited_file {
    char *path;               /* with no link in it, but perhaps for its last name */
    char *link_target;        /* if it was a symbolic link */
    bool is_new_folder;       /* the tool may make it, on the way to a later file */
    bool is_covered;          /* by undo */
    bool was_handed_over;     /* `before` is how another edit has left it, which may be after this one's write */
    bool was_overtaken;       /* it had changed by the time that a later edit began, and that one has ended first */
    struct file_state before; /* its mode is 0 where nothing is there */

    /* Known only after the tool. */
    struct file_state after;
    bool has_changed;
    bool is_in_doubt; /* the change may be somebody else's, so an undo has to be forced */
};

/* Texts by which an edit is found again after the tool. */
struct edit_keys {
    const char *exact; /* no other call that is under way has it */
    const char *loose; /* for a call that has been altered meanwhile, as when the user amends what is proposed */
};

struct pending_edit {
    char name[HASH_SIZE];
    int folder;                /* -1 while it is not stored */
    struct edited_file *files; /* a folder comes before what is in it */
    size_t count;
};

#define NO_PENDING_EDIT ((struct pending_edit){ .folder = -1 })
#define auto_pending_edit CLEANUP(pending_edit_free) struct pending_edit

void pending_edit_free(struct pending_edit *edit);

/* The entry for `path`, or NULL. */
struct edited_file *pending_edit_find(const struct pending_edit *edit, const char *path);

/* Finds that entry, or appends it. Earlier entries may move. NULL without memory. */
struct edited_file *pending_edit_add(struct pending_edit *edit, const char *path);

/* Opens the folder of all pending edits, less those whose tool never ran, and locks it until it is closed. */
int pending_edits_lock(const struct world *world);

/* The rest needs that descriptor, as `edits`. */

/* Makes the edit's folder, in place of any earlier one with the same keys. */
int pending_edit_create(int edits, const struct edit_keys *keys, struct pending_edit *edit);
int pending_edit_save(const struct pending_edit *edit);

/* Fills in an empty edit. -ENOENT if there is none of that name, and -EALREADY if it has been closed. */
int pending_edit_load(int edits, const char *name, struct pending_edit *edit);

/* The same for the edit with these keys or, failing that, the latest one with the loose key. */
int pending_edit_look_up(int edits, const struct edit_keys *keys, struct pending_edit *edit);

/* Removes it, and leaves a mark by which a second call for the same edit is known. */
void pending_edit_close(int edits, const struct pending_edit *edit);

/* Appends the names of the edits that are not closed, the latest first. */
int pending_edits_list(int edits, struct strv *names);
