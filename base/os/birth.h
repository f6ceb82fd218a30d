/* Tells a file from any other that has had, or will have, its inode number. */
#pragma once

/* Its inode and its time of birth. Empty where the file system keeps no such time. */
struct file_birth {
    char text[48];
};

/* Follows no link. */
struct file_birth file_birth(const char *path);
