/* Spells the options and commands that change a setting, and leaves out those that another source would outrank. */
#pragma once

#include "policy/remedy.h"
#include "policy/settings/setup.h"
#include "supervisor/setup/settings_edit.h"
#include "supervisor/state/request.h"

enum audience {
    AUDIENCE_USER, /* who writes the command line */
    AUDIENCE_HOOK, /* a model, which can only ask its user to change the settings */
    AUDIENCE_MCP,  /* likewise, and it has the server's tools */
    AUDIENCE_LOG,  /* a user who reads the log later, and can change the settings but not the command line */
};

struct reader {
    const struct setup *setup;
    enum audience audience;
    bool has_own_channel; /* questions go to the control descriptor, and never to `stile watch` */
};

struct reader reader_of_run(const struct setup *setup, const struct run_request *request);

/* A remedy's grants, and an entry to drop. */
#define MAX_ADVISED_EDITS (MAX_REMEDY_GRANTS + 1)

/* One `stile config` command or, for the key "allow", one `stile allow`. */
struct advised_edit {
    enum edit_action action;
    const char *key;
    char *text;
    char *project; /* NULL for all */
};

/* The verb of `stile config`. */
const char *edit_action_name(enum edit_action action);

/* All but `edits` is quoted for a shell. */
struct advice {
    struct buf options;   /* of `stile run`, to add; only for AUDIENCE_USER */
    struct buf dropped;   /* likewise, to leave out */
    struct buf command;   /* that has the same effect for good */
    const char *obstacle; /* the option, or the file and line, that keeps a command from having any */
    bool lacks_option;    /* a part of it has no option, so the others would not do */
    struct strv lines;    /* all this in words, the main one first */

    struct advised_edit edits[MAX_ADVISED_EDITS]; /* the parts of `command`; only for AUDIENCE_LOG */
    size_t edit_count;
    bool lacks_edit; /* there was no memory for one */
};

#define auto_advice CLEANUP(advice_free) struct advice

void advice_free(struct advice *advice);

/* Empties the command and its edits. */
void advice_drop_command(struct advice *advice);

/* Each adds to the options and the command. */
void way_to_grant(struct advice *advice, const struct reader *reader, const struct grant *grant);
void way_to_set(struct advice *advice, const struct reader *reader, const char *key, const char *value);
void way_to_drop(struct advice *advice, const struct reader *reader, const char *key, const struct entry *entry);
void way_to_except(struct advice *advice, const struct reader *reader, const char *key, const struct entry *entry,
                   const struct grant *path);

/* For a remedy that grants hosts. What takes an edit of a file instead is appended to `edits`, as "add A to ...". */
void way_to_hosts(struct advice *advice, const struct reader *reader, const struct remedy *remedy, struct buf *edits);

/* Only to the command: adds an entry to the list `key`, for the run's project. */
void way_to_add(struct advice *advice, const struct reader *reader, const char *key, const char *value);
