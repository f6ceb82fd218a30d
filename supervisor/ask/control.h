/* Asks over the control descriptor: a stream socket that carries one JSON object a line. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "supervisor/ask/answer.h"

/* Checks the value of --control-fd, and keeps the descriptor from the command. Returns it. */
int control_open(const char *number, struct error *error);

/* The question's id is "q" and `serial`. Late answers to earlier questions are passed over. */
struct answer control_ask(int fd, const json_t *question, unsigned serial, const struct wait_limit *limit);
