/* Turns parsed options into the requests that the supervisor takes. */
#pragma once

#include "app/options/options.h"
#include "base/strv.h"
#include "supervisor/state/request.h"

/* A request for settings, with the lists that it borrows. */
struct setup_options {
    struct setup_request request;
    struct strv projects, policy_files;
    struct setting_option *settings;
};

#define auto_setup_options CLEANUP(setup_options_free) struct setup_options

/* `options` starts zeroed, and borrows from `arguments`. */
int setup_options_read(struct setup_options *options, const struct arguments *arguments, struct error *error);
void setup_options_free(struct setup_options *options);

/* Loads what the options ask for, by one of the functions of supervisor/setup/load.h. */
int load_from_options(int (*load)(struct setup *, const struct setup_request *, struct error *), struct setup *setup,
                      const struct arguments *arguments, struct error *error);

/* For `stile run`, but for the options of an agent. The request borrows from `options` too. */
int run_request_read(struct run_request *request, struct setup_options *options, const struct arguments *arguments,
                     struct error *error);
