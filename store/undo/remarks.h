/* A list of things to tell about paths, which keeps only as many as anybody would read. */
#pragma once

#include "base/buf.h"

#define MAX_REMARKS 50

struct remark {
    char *path;
    char *detail; /* or NULL */
};

struct remarks {
    struct remark items[MAX_REMARKS];
    size_t kept, count;
};

/* Takes over `detail`. A path that the list has already is passed over, unless it comes with a new detail. */
void remarks_add(struct remarks *remarks, const char *path, char *detail);
void remarks_free(struct remarks *remarks);
