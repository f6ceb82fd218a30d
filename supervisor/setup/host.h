/* The real machine, as the policy asks about it. */
#pragma once

#include "base/error.h"
#include "policy/world.h"

int host_world(struct world *world, struct error *error);
void host_world_free(struct world *world);

/* distrust_env_files() for one more folder. host_world() has done that for the working directory. */
int host_read_env_files(struct world *world, const char *folder, struct error *error);

/*
 * For a stile that an agent started: distrusts each variable that the agent itself was not started with. The `.env`
 * that it loaded may have changed or gone since.
 */
int distrust_added_variables(struct world *world, struct error *error);

/* Where execvp() would find `name`, newly allocated, or NULL. */
char *find_program(const char *name);

/* The rest is in a file that Meson picks. */

/* The path of stile's own program, newly allocated, or NULL. */
char *own_program(void);

/* The user's home folder by the system's own list, in static memory, or NULL. */
const char *listed_home(void);

/* Appends the environment that the agent above this process was started with. -ENOTSUP if this system cannot tell. */
int agent_start_environment(struct strv *entries);

/* What a folder is known by after it has been renamed: its inode and its time of birth. Empty without the latter. */
struct folder_identity {
    char text[48];
};

struct folder_identity folder_identity(const char *path);

/* The `read_link` of a world. */
int host_read_link(const char *path, char *target, size_t size);

/* Holds on to a pipe or a device, so that its name no longer matters. `flags` is O_NOFOLLOW or 0. */
int stream_hold(const char *path, int flags);

/* A new descriptor that appends to what is held. */
int stream_open(int held);
