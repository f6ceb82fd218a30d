/* Tells from the words of a git command whether it changes a repository, and which one they point to. */
#pragma once

#include "base/strv.h"

enum git_effect {
    GIT_READS, /* or is not git, or is not known, as an alias is */
    GIT_CHANGES,
    GIT_CREATES, /* init and clone */
};

struct git_command {
    enum git_effect effect;
    struct strv folders; /* of each -C, in their order */
    char *git_dir;       /* of --git-dir, or NULL */
    char *new_folder;    /* for GIT_CREATES; "." for the one that it runs in */
};

#define auto_git_command CLEANUP(git_command_free) struct git_command

/* Fills a zeroed command. `argv` has no wrapper in front. Returns 0 or -ENOMEM. */
int git_command_read(struct git_command *command, char *const *argv);
void git_command_free(struct git_command *command);
