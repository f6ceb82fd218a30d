/* Turns another program's rules for hosts into stile's. Where none fits exactly, it takes a stricter one. */
#pragma once

#include "policy/settings/foreign/format.h"

int add_allowed_host(struct translation *translation, const char *host);
int add_denied_host(struct translation *translation, const char *host);

int read_allowed_hosts(struct translation *translation, json_t *list);
int read_denied_hosts(struct translation *translation, json_t *list);

/* For a list of rules that allow, or forbid, something finer than a host. */
int read_finer_allowances(struct translation *translation, json_t *list);
int read_finer_denials(struct translation *translation, json_t *list);

/* After all keys are read. It never opens what an earlier layer has closed. */
int apply_network(struct translation *translation);
