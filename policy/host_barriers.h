/* What keeps a host closed, deny rules aside. */
#pragma once

#include <stdbool.h>

struct entry;

/* The entries are of the settings' `network_limits`. */
struct host_barriers {
    bool lacks_rule;             /* of the user's */
    const struct entry *file;    /* then another sandbox's file that only --allow-host outranks; or NULL */
    const struct entry *project; /* a project's file that has to list it; or NULL */
};
