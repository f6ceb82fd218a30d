/*
 * How the layers' network settings combine. The user's own settings and options make one `net`, with their allowed
 * hosts. A project's file, or another sandbox's, can only narrow that: it is a limit, with a `net` and a list of its
 * own.
 */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"
#include "policy/world.h"

#define NET_CHOICES "all|ask|loopback|none"

/* For `net` and `network.default`. -EPERM if the value is a project's, and would only loosen. */
int settings_set_network(struct settings *settings, const struct key *key, const struct value *value,
                         struct error *error);

/* After the options: --allow-host closes an open network but for loopback, unless there is a --net. */
int settings_close_for_allowed_hosts(struct settings *settings, struct error *error);

/* The limit that the same file has set, or NULL. */
const struct entry *limit_of_allowed_host(const struct settings *settings, const struct entry *allowed);

/* Here and below, `limit` is one of `network_limits`, or NULL for the user's own settings. */
enum network network_of_limit(const struct settings *settings, const struct entry *limit);

/* Whether the option --net none or --net loopback leaves only --allow-host in force. */
bool settings_shut_out_saved_hosts(const struct settings *settings);

/* Whether that entry of `allowed_hosts` takes its host through the limit. */
bool allowed_host_lifts(const struct settings *settings, const struct entry *allowed, const struct entry *limit);

/* Sets `policy->network` and the rules for hosts, which borrow from `settings`. */
int policy_build_hosts(struct policy *policy, const struct world *world, const struct settings *settings);
