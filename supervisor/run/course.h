/* The course of `stile run`: the questions before the command, the command, and the retries after it. */
#pragma once

#include "supervisor/run/plan.h"
#include "supervisor/run/run.h"

/* `outside` is --outside. */
int run_course(struct run *run, struct plan *plan, bool outside, struct error *error);

/* Asks from the front, where no command is running to be interrupted. A signal that ends the wait ends the run. */
struct answer ask_in_front(struct run *run, json_t *question);

/* Adds the caution that outside nothing asks, if the plan holds a high-risk command. */
void caution_of_risk(json_t *question, const struct plan *plan);

/* Offers to run a failed command again, and readies the run for that. `input` is where stdin stood at the start. */
bool offer_retry(struct run *run, const struct plan *plan, off_t input);
