/* What portable code needs in order to keep an edit for undo, which not every system has. */
#pragma once

#include "policy/settings/setup.h"
#include "store/edits/pending_edit.h"
#include "store/runs/task_ref.h"

/* What the agent says of a call. Each text is borrowed, and may be NULL. */
struct edit_account {
    bool has_failed;
    bool has_several_files;          /* so that it may have failed after it had changed some */
    const char *contents;            /* all that the tool was to write to its one file */
    const char *old_text, *new_text; /* the one passage that it was to replace */
    const char *original;            /* the contents that it says it found */
};

struct edit_undo {
    /* The state of what is at `path`, with a mode of 0 if nothing is. Follows no link. */
    void (*look)(const char *path, struct file_state *ret);

    /*
     * Brings `before` up to date, and puts a regular file's contents into the edit's folder. A file that is only to be
     * removed can be kept whatever its size. Fails as the functions of store/undo/keep.h do.
     */
    int (*keep)(const struct setup *setup, const struct pending_edit *edit, struct edited_file *file, bool is_removal);
    const char *(*failure_text)(int failure);

    /* Whether a build makes the file, so that losing it needs no question. */
    bool (*is_build_output)(const struct setup *setup, const char *path);

    /* Notes what the tool is to write, so that another edit of the file does not take it for the user's change. */
    void (*propose)(const struct pending_edit *edit, const struct edit_account *account, const struct task_ref *task);

    /*
     * Sets `has_changed` where only the contents show it, and takes somebody else's changes out of the edit. `edits` is
     * the locked folder of them all.
     */
    void (*attribute)(int edits, const struct pending_edit *edit, struct edited_file *file,
                      const struct edit_account *account);

    /* Gives a run the sealed journal of the covered files that have changed, and moves their old contents there. */
    int (*write_journal)(const struct pending_edit *edit, int run, const struct strv *projects, uint64_t *ret_bytes);
};
