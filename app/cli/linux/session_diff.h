/* stile session diff: a summary, and then each change at and below the paths that were named. */
#pragma once

#include "app/actions/linux/session_work.h"
#include "app/options/options.h"

/* For a session that is open. The operands after its name are the paths. */
int session_diff_print(const struct setup *setup, struct session *session, const struct arguments *arguments,
                       struct error *error);
