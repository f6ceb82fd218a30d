/* Turns a forked child into a process that stays in the background, and keeps nothing of its parent's busy. */
#pragma once

/*
 * It gets a session of its own, and closes all descriptors but `kept`. `name` replaces its command line too, or
 * `pkill -f` would take it for the command that its parent runs. Needs /proc.
 */
int process_become_daemon(const char *name, int kept);
