/*
 * Between the server, stile-ui, and the `stile ui-call` that it starts for each request under /api/. That reads
 * {version, method, path, given} from standard input. It prints its notices, a NUL, an HTTP status and a JSON object.
 */
#pragma once

#define CALL_COMMAND "ui-call"

#define MAX_REQUEST_BODY (1 << 20)
#define STATUS_DIGITS 3

/* The server's last argument. */
#define OPENS_NOTHING "-"
