/* The supervisor's process: it starts the sandbox, reaps the tree, and stays for as long as any of it lives. */
#pragma once

#include "supervisor/run/run.h"

/* In the child that the front has forked; `link` leads to the front. */
void supervise(struct run *run, int link) __attribute__((noreturn));
