/* The results of tool calls, as the model reads them. `streams` are the command's stdout and stderr. */
#pragma once

#include "app/mcp/capture.h"
#include "base/json.h"

/* For a call that started nothing. */
json_t *result_refusal(const char *why);

/* For the tools that only pass on what stile printed. */
json_t *result_printed(const struct capture streams[2], int status);

/* For a run. Without a report at `report_path`, it is an error with `status`. */
json_t *result_of_run(const struct capture streams[2], int status, const char *report_path);
