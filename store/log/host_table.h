/* The hosts that stored logs name, each with the ports on which it was reached or refused. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/json.h"

enum host_outcome { HOST_WAS_REACHED, HOST_WAS_REFUSED, HOST_OUTCOMES };

struct run_counter {
    size_t count;
    size_t latest; /* the number of the last run that was counted */
};

struct logged_host {
    char *name; /* or an address */
    struct run_counter runs;
    struct host_visits {
        struct run_counter runs;
        uint16_t *ports; /* ascending; a refused look-up has none */
        size_t port_count;
    } visits[HOST_OUTCOMES];
};

/* It starts zeroed. */
struct host_table {
    struct logged_host *hosts;
    size_t count;
    json_t *positions; /* in `hosts`, by name */

    size_t runs;         /* that ran a command, as an edit or an undo does not */
    size_t blind_runs;   /* of those, with neither host rules nor an audit level that records connections */
    size_t outside_runs; /* that ran something outside the sandbox */
};

#define auto_host_table CLEANUP(host_table_free) struct host_table

void host_table_free(struct host_table *table);

/* Adds what the log in a run's folder names. */
int host_table_add_run(struct host_table *table, int folder, const char *id, struct error *error);

/* By name. No run can be added afterwards. */
void host_table_sort(struct host_table *table);

const char *host_outcome_name(enum host_outcome outcome);

/* A new object, as docs/log.md has it. */
json_t *logged_host_to_json(const struct logged_host *host);
