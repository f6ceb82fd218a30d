/* Threads that nobody waits for. */
#pragma once

/* Starts a detached thread with a stack that suffices for serving calls. 0 or -errno. */
int start_thread(void *(*function)(void *), void *argument);
