/* stile log --hosts: a line for each host that runs have reached or were refused. */
#pragma once

#include "store/runs/range.h"

int print_run_hosts(int folder, const char *id, bool json, struct error *error);
int print_range_hosts(struct run_index *index, const struct range *range, bool json, struct error *error);
