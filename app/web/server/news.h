/* Tells an open page what to read again. */
#pragma once

#include "base/json.h"
#include "policy/world.h"

/*
 * A new {questions, runs, sessions, settings}, each a text that changes when those do. It waits until one differs from
 * that in `seen`, but not for long, and not after the page has closed `client`.
 */
json_t *news_await(const struct world *world, const json_t *seen, int client);
