/* Opens, makes and removes folders in trees that a command has written, following no symbolic link. */
#pragma once

#include <stdbool.h>

/* Pins `path` with O_PATH. It starts at `top` even if it is absolute. */
int pin_below(int top, const char *path);

/* Pins `path` as a process whose root is `image` would find it, through links. */
int pin_in_image(const char *image, const char *path);

/* Like pin_below() for a folder, which is made along with those above it. */
int make_below(int top, const char *path);

/* Opens one folder for reading. */
int open_folder(int at, const char *name);

/* Removes `name` and all below it, whatever its modes and its depth. It may be absent. */
int remove_tree(int at, const char *name);
