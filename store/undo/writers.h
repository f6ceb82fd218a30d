/* Finds the regular files that processes have open for writing, or mapped to write through, by what /proc shows. */
#pragma once

#include "base/number_map.h"
#include "store/undo/record.h"

struct file_writer {
    pid_t pid;            /* one of the processes; 0 if there is none */
    uint32_t descriptors; /* how many they have between them */
};

/* Of this process and its descendants. */
void writers_find_own(struct number_map *writers);

/* Of every process that this one may look at. */
void writers_find_all(struct number_map *writers);

struct file_writer writer_of(const struct number_map *writers, const struct file_state *state);

/* Whether any process at all has this one file open for writing. It is quick, and on NFS may be true for every file. */
bool has_writer(int folder, const char *name);

/* A process as a message names it: "process 4711 (python3)". */
struct process_label {
    char text[64];
};

struct process_label process_label(pid_t pid);
