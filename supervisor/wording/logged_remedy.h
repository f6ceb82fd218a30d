/* The `remedy` of a log's `deny` record, which docs/log.md describes. */
#pragma once

#include "supervisor/wording/ways.h"

/* Of advice that was put into words for AUDIENCE_LOG. A new object, or NULL if it says nothing. */
json_t *advice_to_json(const struct advice *advice);
