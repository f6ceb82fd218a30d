/* A back end's part of stile doctor. */
#pragma once

#include "base/json.h"
#include "supervisor/run/run.h"

/*
 * Tries the sandbox with a new `run` of `setup`, in which nothing is writable. The findings hold `enforced`, `checks`,
 * `notes` and perhaps `error`. Fails only if there are none to give.
 */
int doctor_examine(struct run *run, struct setup *setup, json_t **ret, struct error *error);

/* Prints the lines that name the system and the back end. */
void doctor_print_system(const json_t *findings);
