/* After an edit tool has run: finds what it changed, and stores that as a run. */
#pragma once

#include "supervisor/edit/edit_request.h"

int edit_finish(const struct edit_request *request, struct error *error);
