/* Gets at absolute paths of any length without following a symbolic link, since a run may have planted one anywhere. */
#pragma once

#include "base/os/place.h"
#include "store/undo/record.h"

/* Of a path in a journal. */
#define MAX_PATH_LENGTH (64 * 1024)

struct path_opener {
    struct buf path; /* of the latest folder, which is kept open */
    int folder;
};

#define auto_path_opener(name) CLEANUP(path_opener_free) struct path_opener name = { .folder = -1 }

void path_opener_free(struct path_opener *opener);

/* Call when a folder has been moved or removed. */
void path_opener_forget(struct path_opener *opener);

/* The folder that holds `path`, valid until the next call. */
int path_opener_folder(struct path_opener *opener, const char *path);

/* The details are optional. */
int path_opener_state(struct path_opener *opener, const char *path, struct file_state *ret,
                      struct file_details *ret_details);

/* Opens a regular file for reading. */
int path_opener_file(struct path_opener *opener, const char *path);

/* The other way: a place's whole path, which is built in `room` if the place has it abridged. NULL if that fails. */
const char *place_whole_path(const struct place *place, struct buf *room);
