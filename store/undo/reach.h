/* Gets at absolute paths of any length without following a symbolic link, since a run may have planted one anywhere. */
#pragma once

#include "base/os/place.h"
#include "store/undo/record.h"

/* Of a path in a journal. */
#define MAX_PATH_LENGTH (64 * 1024)

struct reach {
    struct buf path; /* of the latest folder, which is kept open */
    int folder;
};

#define auto_reach(name) CLEANUP(reach_free) struct reach name = { .folder = -1 }

void reach_free(struct reach *reach);

/* Call when a folder has been moved or removed. */
void reach_forget(struct reach *reach);

/* The folder that holds `path`, valid until the next call. */
int reach_folder(struct reach *reach, const char *path);

/* The details are optional. */
int reach_state(struct reach *reach, const char *path, struct file_state *ret, struct file_details *ret_details);

/* Opens a regular file for reading. */
int reach_file(struct reach *reach, const char *path);

/* The other way: a place's whole path, which is built in `room` if the place has it abridged. NULL if that fails. */
const char *whole_path(const struct place *place, struct buf *room);
