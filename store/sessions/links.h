/* The links on the way to something lent, in a session's `links` folder. Each is known by its path and its target. */
#pragma once

#include "base/strv.h"

/* Pins such a link, for a run to mount, and makes it if there is none. `folder` is the session's. */
int session_link_pin(int folder, const char *path, const char *target);

/* Notes of a pinned link that its mount point at `path` is stile's, and not the session's own. */
int session_link_note_mount_point(int folder, const char *path, const char *target);
void session_link_forget_mount_point(int folder, const char *path, const char *target);

/* Appends the path and the target of each link that has such a note, at the same index. */
int session_link_list_mount_points(int folder, struct strv *paths, struct strv *targets);
