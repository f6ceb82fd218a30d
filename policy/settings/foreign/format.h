/* Another sandbox's settings as rows, and the state in which they are turned into stile's. */
#pragma once

#include <limits.h>

#include "policy/settings/file.h"
#include "policy/settings/json_cursor.h"

/* What the file says of the network. apply_network() makes settings of it. */
struct foreign_network {
    bool allows_all, denies_all;
    bool allows_loopback, denies_loopback;
    struct entries allowed;
};

struct translation {
    struct settings *settings;
    const struct world *world;
    const struct format *format;
    struct error *error;

    /* What is being read. */
    const char *file;
    json_t *root;
    const char *key;           /* with its dots */
    struct json_cursor cursor; /* just past the key, or the latest string of its value */
    int depth;                 /* of files that build on others */

    const char *start; /* where relative paths start: `world->cwd`, `start_room`, or NULL for the project */
    char start_room[PATH_MAX];
    bool is_in_subfolder; /* the working directory is not simply the one project */
    size_t first_grant;   /* the first of the file's entries in `settings->read_write` */

    /* Groups of entries, for the exceptions that may reach them. */
    unsigned denied_group; /* what `readable` opens again */
    unsigned named_group;  /* the same, and what Claude Code's `!` rules do */
    unsigned shown_group;  /* what is listed to be read, and so is read-only but for the grants in it */
    unsigned firm_group;   /* none */

    struct strv readable;
    bool hides_the_rest, hides_the_system;    /* all that is not listed; and the system's folders with that */
    bool closes_project;                      /* but for the file's grants */
    bool keeps_default_commands;              /* fence's */
    bool is_projects_file, shows_credentials; /* Claude Code's */
    struct foreign_network network;
};

struct foreign_key {
    const char *names;                                           /* space-separated, with dots between the levels */
    int (*read)(struct translation *translation, json_t *value); /* NULL for one that is not enforced */
    const char *note;                                            /* for that: why, or what stile does instead */
    bool restricts_if_false; /* for that: false is worth a warning, and true is not */
};

struct key_table {
    const char *prefix;             /* of all its names */
    const struct foreign_key *keys; /* ended by a row without names */
};

struct format {
    const char *program;
    const char *file_hint;       /* a part of the usual file name, for a file that fits several formats */
    struct key_table tables[3];  /* ended by one without keys; the first row for a name counts */
    const char *only_in;         /* the one object whose unknown keys are worth a warning; NULL for all */
    const char *protected_paths; /* space-separated: what that program keeps read-only whatever its file says */
    /* Before and after the keys. Each may be NULL. */
    int (*begin)(struct translation *translation);
    int (*finish)(struct translation *translation);
};

extern const struct format srt_format, fence_format, cursor_format, claude_format;

/* The keys that fence and Claude Code have taken over from srt. */
extern const struct foreign_key srt_shared_keys[];

/* What srt and fence both protect, and what they do before and after their keys. */
extern const char srt_protected_paths[];
int srt_begin(struct translation *translation);
int srt_finish(struct translation *translation);
