/* Reads the layers of settings, and builds the policy that a subcommand works with. */
#pragma once

#include "base/error.h"
#include "policy/settings/setup.h"

/* A setting that is given on the command line. */
struct setting_option {
    const char *key;
    const char *name;  /* of the option, without dashes; one that starts with "no-" turns a switch off */
    const char *value; /* "" for a switch */
};

/* All of it is borrowed. Zeroed, it asks for the user's settings in the project around the working directory. */
struct setup_request {
    char *const *projects;     /* ended by NULL; or NULL */
    char *const *policy_files; /* likewise */
    const struct setting_option *options;
    size_t option_count;

    bool for_agent;            /* only `projects` name a project, as the working directory is the model's choice */
    bool agent_loads_env_file; /* see distrust_added_variables() */
    bool for_macos;            /* with that system's defaults, whichever this one is */

    /* For a command that is judged ahead, and will start elsewhere. NULL if it is not known where. */
    bool has_other_cwd;
    const char *other_cwd;
};

/* Each fills a zeroed setup, which needs freeing even after a failure. */

/* The user's file, then each policy file, then the options, then what each project's own file tightens. */
int setup_load(struct setup *setup, const struct setup_request *request, struct error *error);

/* Moves `loaded` there and leaves it zeroed, for a command that starts in this process's working directory. */
int setup_take_over(struct setup *setup, struct setup *loaded, struct error *error);

/* Only the projects. No settings are read, as a mistake in them must not stand in the way of a recovery. */
int setup_load_projects(struct setup *setup, const struct setup_request *request, struct error *error);

/* No settings but the options, no questions, and nothing writable. */
int setup_load_closed(struct setup *setup, const struct setup_request *request, struct error *error);

/* For the last step of loading: sets a key to what another setting, named in `source`, implies. */
int setup_imply(struct setup *setup, const char *key, struct value value, struct error *error);
