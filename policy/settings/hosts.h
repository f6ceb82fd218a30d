/*
 * How the layers' network settings combine. The user's own settings and options make one `net`, with their allowed
 * hosts. A project's file, or another sandbox's, can only narrow that: it is a limit, with a `net` and a list of its own.
 */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"

#define NET_CHOICES "all|ask|loopback|none"

/* For `net` and `network.default`. -EPERM if the value is a limit's, and would only loosen. */
int settings_set_network(struct settings *settings, const struct key *key, const struct value *value,
                         struct error *error);

/* After the options: --allow-host closes a network that neither the settings nor --net have spoken of closing. */
int settings_close_for_allowed_hosts(struct settings *settings, struct error *error);

/* In the next two, `limit` is one of `network_limits`, or NULL for the user's own settings. */
enum network network_of_limit(const struct settings *settings, const struct entry *limit);

/* Whether that entry of `allowed_hosts` takes its host through the limit. */
bool allowed_host_lifts(const struct settings *settings, const struct entry *allowed, const struct entry *limit);

/* Whether a host that is added to the user's `network.allow` would be open to a run like this one. */
bool settings_heed_saved_hosts(const struct settings *settings);

/* Whether a project's own file closes the network, so that --allow-host reaches only what that lists. */
bool settings_project_limits_hosts(const struct settings *settings);
