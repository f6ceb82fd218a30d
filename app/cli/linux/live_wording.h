/* Puts the JSON of a live run into words. */
#pragma once

#include "base/json.h"

/* Appends the command of a run or of one of its processes, shortened. */
void describe_live_command(struct buf *out, const json_t *run_or_process);

/* Appends a port as "127.0.0.1:3000/tcp". */
void describe_port(struct buf *out, const json_t *port);
