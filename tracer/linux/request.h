/* How a stile inside a run reaches its supervisor: by a trapped call, which needs no socket and no file. */
#pragma once

#include "base/buf.h"

/* The `send_request` of tracer/backend.h. */
int request_send(const char *request, struct buf *reply);
