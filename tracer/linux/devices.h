/* What may be opened for writing beside the policy's paths: the usual devices, terminals, and the run's own streams. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#define MAX_TERMINALS 4096

struct devices {
    struct stat *streams; /* those that the command was handed for writing */
    size_t stream_count;
    atomic_bool made[MAX_TERMINALS]; /* the pseudo-terminals that the run has made, by number */
};

enum device {
    DEVICE_OTHER,
    DEVICE_HARMLESS,     /* null, zero, full, random */
    DEVICE_OWN_TERMINAL, /* /dev/tty, which depends on who opens it */
    DEVICE_NEW_TERMINAL, /* /dev/ptmx */
    DEVICE_PSEUDO_TERMINAL,
};

/* Notes the streams among this process's descriptors, whose folder in /proc is `descriptors`. */
int devices_init(struct devices *devices, int descriptors);

enum device device_kind(const struct stat *st);
bool devices_has_stream(const struct devices *devices, const struct stat *st);

/* Notes the terminal behind a newly opened master. */
void devices_add_terminal(struct devices *devices, int master);
bool devices_made_terminal(const struct devices *devices, const struct stat *st);
