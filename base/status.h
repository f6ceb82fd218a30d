/* The exit statuses that are stile's own. All others are the command's. */
#pragma once

#define STATUS_TIMEOUT 124
#define STATUS_FAILURE 125
#define STATUS_NOT_RUN 126
#define STATUS_NOT_FOUND 127

/* As a shell reports a command that a signal has killed. */
#define STATUS_OF_SIGNAL(signal) (128 + (signal))
