/* Before an edit tool runs: judges its files, and keeps them as they are. */
#pragma once

#include "supervisor/edit/edit_request.h"

/* Returns 0, 1 if the user has to be asked the `question` first, or -errno with words for the model. */
int edit_prepare(const struct edit_request *request, bool can_ask, struct buf *question, struct error *error);
