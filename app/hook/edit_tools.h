/* The table of edit tools, and what a call of one says. */
#pragma once

#include "app/hook/edit.h"
#include "store/edits/edit_undo.h"

enum edit_form {
    EDIT_WRITES, /* the one file that it names */
    EDIT_REMOVES,
    EDIT_PATCHES, /* see edit_patch.h */
};

struct edit_tool {
    const char *agent, *name;
    enum edit_form form;
    /* Each lists members of the arguments, separated by spaces; or is NULL. */
    const char *subject;             /* the path, a list of paths, or the patch */
    const char *contents;            /* the whole new text */
    const char *old_text, *new_text; /* for a tool that replaces one passage exactly, and changes nothing else */
    bool searches;                   /* for a relative path that does not exist, through the whole workspace */
};

/* The names that a call gives, as it spells them. */
struct edit_names {
    struct strv written, removed;
};

#define auto_edit_names CLEANUP(edit_names_free) struct edit_names

void edit_names_free(struct edit_names *names);

/* NULL if it is none. */
const struct edit_tool *edit_tool_of(const struct edit_call *call);

/* Fills in zeroed names. They stay empty for a call that only reads. */
int edit_read_names(const struct edit_tool *tool, const struct edit_call *call, struct edit_names *names,
                    struct error *error);

struct edit_account edit_read_account(const struct edit_tool *tool, const struct edit_call *call);
