/* What a supervisor arranges for its own process: signals, descriptors and streams. */
#pragma once

/* A signalfd for those that it acts on, or -1 with errno set. */
int watch_signals(void);

/* The command keeps the limit that it was given; each call that is being served takes a few descriptors. */
void raise_descriptor_limit(void);

/* Whoever reads the command's output to its end must not be kept waiting by the supervisor. */
void release_streams(void);
