/* Has `stile ui-call` serve a request. */
#pragma once

#include "base/json.h"

struct relayed_call {
    const char *stile;
    const char *method, *path;
    json_t *given;
    int client; /* if it hangs up, a GET is given up; anything else is finished */
};

/* Appends {notices, data}, and returns the HTTP status; or -errno. */
int relay_call(const struct relayed_call *call, struct buf *reply);
