/* What the policy may know of the machine. It is told, or asks through these callbacks, and never looks by itself. */
#pragma once

#include "base/buf.h"
#include "base/strv.h"

enum file_kind {
    FILE_ABSENT,
    FILE_PLAIN, /* anything but a folder */
    FILE_FOLDER,
    FILE_SHARED_FOLDER, /* one that everybody may write to, such as /tmp */
};

enum system { SYSTEM_LINUX, SYSTEM_MACOS };

struct world {
    const char *home; /* with no symbolic link in it */
    const char *cwd;  /* likewise; NULL if the working directory is gone */

    const char *(*variable)(const char *name);
    /* 0, -EINVAL for something that is no link, or another -errno. */
    int (*read_link)(const char *path, char *target, size_t size);
    /* These three follow links. */
    enum file_kind (*kind)(const char *path);
    int (*read_file)(const char *path, size_t limit, struct buf *out);
    int (*list)(const char *path, struct strv *names);
    /* Whether names in this folder are compared without regard to case. */
    bool (*ignores_case)(const char *path);
    /* The home folder that the system lists for a user. 0 or -errno. */
    int (*home_of)(const char *user, char *home, size_t size);
    void (*warn)(const char *format, ...) PRINTF_LIKE(1, 2);

    enum system system; /* whose defaults apply */

    struct strv untrusted;        /* the variables that a sandboxed command could have set; see env_files.h */
    struct strv env_file_secrets; /* the secret-named entries of `.env` files, as NAME=VALUE */
    char *settings;               /* the user's settings file; NULL for the usual one */
    char *other_settings;         /* another of which only the restrictions count, or NULL */
};

#define auto_world CLEANUP(world_free) struct world

void world_free(struct world *world);

/* A `warn` for a world in which settings or rules are only tried out. */
void warn_nobody(const char *format, ...);
