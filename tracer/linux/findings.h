/* What stile doctor says of this kernel, and of what is weaker on it. See tracer/backend.h. */
#pragma once

#include "base/json.h"

void findings_add(json_t *findings, const char *name);
void findings_describe(const json_t *findings, struct strv *lines);
