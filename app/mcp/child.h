/*
 * One stile command, started for a tool call. Its parent is a monitor process, which ends it and its background jobs
 * when the lifeline closes. So they end with the server, even if that gets SIGKILL.
 */
#pragma once

#include <stdbool.h>

/* The number that the control socket has in the command. */
#define CHILD_CONTROL_FD 3

/* In the order in which to read them. The monitor sends the wait status on the lifeline, then closes it at the end. */
enum child_channel { CHILD_STDOUT, CHILD_STDERR, CHILD_CONTROL, CHILD_LIFELINE, CHILD_CHANNELS };

struct child {
    int fds[CHILD_CHANNELS]; /* none blocks; -1 once closed. The command notices only a shutdown(), not a close() */
};

struct child_options {
    bool control;  /* it gets a control socket */
    bool finishes; /* it is never ended early */
};

/* `argv` starts with the program's path. The caller must be ignoring SIGCHLD. */
int child_start(struct child *child, char *const *argv, struct child_options options);

/* Has the monitor end all that is left. */
void child_end(const struct child *child);

void child_close(struct child *child);
