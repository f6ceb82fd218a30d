/* Changes files by path, following no link, and through a journal, so that the changes can be undone in turn. */
#pragma once

#include "store/undo/recorder.h"
#include "store/undo/writers.h"

/* An edit fails with these rather than destroy a file of which no copy could be kept, or take one from its writer. */
#define EDIT_UNKEPT (-ECANCELED)
#define EDIT_IN_USE (-EUSERS)

/* A new file has a name that starts so until it is complete. No command may make or open one. */
#define EDIT_NEW_PREFIX ".stile-new-"

/* Records a change, and has it made. Returns its result. */
struct change_applier {
    int (*apply)(void *context, const struct change *change, struct change_maker maker);
    void *context;
};

struct editor {
    struct recorder *recorder;
    struct path_opener *opener;
    const struct number_map *writers;
    pid_t writer;                     /* of the latest EDIT_IN_USE */
    struct change_applier within_run; /* for edits in a run that goes on, in place of `recorder` */
};

/* Where contents come from. */
struct content_source {
    int folder;
    const char *name;
    bool is_longer; /* than the state says, and only its start is wanted */
};

/* Removes what is at `path`, a folder only if it is empty. Nothing there is no error. */
int edit_remove(struct editor *editor, const char *path);

/* The same, with all that is in it. */
int edit_remove_tree(struct editor *editor, const char *path);

/* `to` must be free. */
int edit_move(struct editor *editor, const char *from, const char *to);

/* Makes a private folder, a FIFO or a symbolic link to `target`, as `state` says. */
int edit_make(struct editor *editor, const char *path, const struct file_state *state, const char *target);

/* Gives the source a name at `path`. */
int edit_link(struct editor *editor, const char *path, const struct content_source *source, bool has_other_names);

/* Makes a regular file as a copy of the source. */
int edit_copy(struct editor *editor, const char *path, const struct file_state *state,
              const struct content_source *source);

/* Puts a new regular file with the contents of `from` at `path` in one step, in place of any file or link there. */
int edit_replace(struct editor *editor, const char *path, const struct file_state *state, int from);

/* Puts a copy in the place of a regular file or a symbolic link, so that this is kept like any that is removed. */
int edit_replace_by_copy(struct editor *editor, const char *path);

/* Writes the source into the file that is there. Without a source, cuts that to the size of `state`. */
int edit_overwrite(struct editor *editor, const char *path, const struct file_state *state,
                   const struct content_source *source);

/* Gives what is at `path` the owner, the mode and the time of `state`, if it is of that type. */
int edit_set_state(struct editor *editor, const char *path, const struct file_state *state);
