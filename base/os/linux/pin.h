/* Pins files with O_PATH, so that no rename or symbolic link can redirect what is done to them next. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Pins `path`, following no link. It starts at `top` even if it is absolute. */
int pin_below(int top, const char *path);

/* The same for the folder that holds `path`. */
int pin_parent_below(int top, const char *path);

/* Pins `path` as a process whose root is `image` would find it, through links. */
int pin_in_image(const char *image, const char *path);

/* Like pin_below() for a folder, which is made along with those above it. */
int make_below(int top, const char *path);

/* Opens the regular file at `path` below `top` for reading. */
int open_file_below(int top, const char *path);

/* The name under which the kernel reopens a pinned file: whole, and relative to /proc/self/fd. */
struct pin_name {
    char path[32];
};

struct pin_name pin_name(int fd);
#define PIN_PATH(fd) (pin_name(fd).path)
#define PIN_LINK(fd) (pin_name(fd).path + sizeof("/proc/self/fd"))

/*
 * Replaces a folder by one above it whose path is still past PATH_MAX, and returns how many levels that is. Each try at
 * naming such a folder is slow, so this goes in strides, and may stop a few levels short.
 */
size_t skip_unnamed_folders(int *folder);

/* False if a rename between these two folders is sure to fail with EXDEV. */
bool on_same_mount(int a, int b);
