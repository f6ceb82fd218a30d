/* The unwinder parses what the command controls, so it first gives up all but reading. */
#pragma once

/* Afterwards the process can read files and use the descriptors that it has: no write-open, exec, socket or signal. */
int confine_unwinder(void);
