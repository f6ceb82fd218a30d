/* Starts a process under the floor and the filter, with the broker serving it. */
#pragma once

#include "tracer/linux/trap_method.h"

struct sandbox {
    struct broker broker;
    const struct backend *backend; /* NULL to take the best that can be had */
    struct service service;
    pid_t command;
};

/*
 * Forks a child that calls `enter` once it is confined. `enter` must exec or exit, and must exit if it is given a
 * `failure`. Until then the child shares the caller's table of descriptors.
 *
 * Call once, from the only thread of a subreaper that has every signal blocked. That process moves to a session of its
 * own, and serves until it exits.
 */
int sandbox_start(struct sandbox *sandbox, const struct policy *policy, const struct hooks *hooks,
                  void (*enter)(void *argument, const struct error *failure), void *argument, struct error *error);
