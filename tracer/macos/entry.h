/*
 * What sandbox-exec starts is stile again, which says over a pipe that the sandbox holds it and then becomes the
 * command. So a failure of sandbox-exec is never taken for the command's status, and argv[0] is kept.
 *
 *     stile --seatbelt-exec FD [VARIABLE=VALUE...] -- PROGRAM ARGV0 [ARG...]
 *     stile --seatbelt-trials FD FOLDER
 *
 * The pipe gets an int 0, and then an errno if the exec fails.
 */
#pragma once

#define ENTRY_EXEC "--seatbelt-exec"
#define ENTRY_TRIALS "--seatbelt-trials"

/* The exit status if `argv` is such a call, else -1. */
int entry_main(char **argv);
