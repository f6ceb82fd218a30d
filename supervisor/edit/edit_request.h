/* One call of an agent's edit tool, in terms that are the same for every agent. */
#pragma once

#include "base/error.h"
#include "store/edits/edit_undo.h"
#include "store/runs/task_ref.h"

enum place_owner {
    OWNER_POLICY,         /* the policy alone decides */
    OWNER_AGENT_SETTINGS, /* no answer opens it, as a hook could be switched off there */
    OWNER_AGENT_NOTES,    /* the agent's plans and memory, which lie among its read-only settings */
    OWNER_AGENT_GUIDE,    /* the user's standing instructions, which lie there too; an edit of them needs a yes */
};

enum target_use {
    TARGET_WRITTEN,
    TARGET_REMOVED,
    TARGET_PASSED_LINK, /* on the way to a written file; a tool that writes by a rename could replace it */
};

/* A name that the tool may write or remove. */
struct edit_target {
    char *path; /* with no link in it, but for the last name of a removal or of a link that is passed */
    enum target_use use;
    enum place_owner owner;
    size_t notes_folder_length; /* for notes and a guide: how much of the path is the folder of the agent's settings */
};

struct edit_request {
    const struct setup *setup;
    struct task_ref task;
    const char *tool;
    struct edit_keys keys;
    struct edit_account account;
    struct edit_target *targets;
    size_t count; /* one name can have several readings, and so several targets */
};
