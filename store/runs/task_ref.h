/* Whose work a run is. A task is one conversation with an agent, and a turn is what one prompt brings about in it. */
#pragma once

#define MAX_TASK_NAME 200

/* All of it is borrowed, and each may be NULL. */
struct task_ref {
    const char *name;
    const char *turn;  /* any text that the runs of one turn share */
    const char *agent; /* as `stile hook` names it */
};
