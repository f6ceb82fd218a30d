/* stile log RANGE: the logs of several runs, oldest first, as one timeline. */
#pragma once

#include "app/cli/log_view.h"
#include "store/runs/range.h"

int print_range_log(struct run_index *index, const struct range *range, const struct log_view *view,
                    struct error *error);
