/* One file that a run or a range changed, with all that is known of it. */
#pragma once

#include "app/actions/linux/comparison.h"
#include "store/undo/diff.h"

struct file_change {
    struct past_run *past;
    const struct difference *difference;
    struct difference_details details;
    const char *old_name, *new_name; /* from the project */
    struct comparison comparison;    /* for the caller to set up */
    struct strv notes;
};

#define auto_file_change CLEANUP(file_change_free) struct file_change

void file_change_free(struct file_change *change);

/* Fills in all but the contents. False for a file that a range has left as it was, which is not shown. */
bool file_change_inspect(struct file_change *change, struct past_run *past, struct later_runs *later,
                         const struct difference *difference);

/* If the comparison is printed, so are the notes. */
void file_change_compare(struct file_change *change);

const char *difference_name(enum difference_kind kind);

bool file_change_is_of_folder(const struct file_change *change);

/* A new string, in octal and with the type of the file. NULL for 0. */
json_t *mode_to_json(mode_t mode);

/* A new object, as docs/undo.md has it. */
json_t *file_change_to_json(const struct file_change *change);

/* Gives a notice for each reason why the changes may not be all. */
void warn_of_missing_changes(const struct past_run *past);
