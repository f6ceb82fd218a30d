/* For stile doctor: by which means this machine keeps a run's limits. */
#pragma once

#include "base/json.h"

/* It finds out by making a cgroup, and removing it. A new object with `means`, and `cgroup` or `reason`. */
json_t *limits_examine(void);
