/* The queue of questions, for whoever answers them. */
#pragma once

#include "base/error.h"
#include "policy/world.h"

/* Fills a zeroed `world`, and opens the queue's folder, which it makes if need be. */
int open_question_queue(struct world *world, struct error *error);
