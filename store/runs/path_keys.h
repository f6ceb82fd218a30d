/*
 * The paths that a run changed, as hashes by which the index tells whether it changed a given one. There is a key for
 * each path and each folder above it. If those are too many, the paths are cut to `depth` names.
 */
#pragma once

#include "base/number_map.h"
#include "store/runs/run_changes.h"
#include "store/runs/run_facts.h"

#define MAX_PATH_KEYS 256

/* It starts zeroed. */
struct path_keys {
    uint64_t keys[MAX_PATH_KEYS];
    uint16_t count;
    uint16_t depth; /* 0 if no path is cut */

    struct number_map depths; /* of each key: how many names its path has */
    bool is_given_up;         /* even the first names were too many; with no key at all, only the journal can tell */
};

void path_keys_free(struct path_keys *keys);

/* A take_path() of run_changes.h, for a `struct path_keys`. */
int path_keys_take(void *context, const char *path, bool is_moved);

struct path_search {
    const struct setup *setup;
    const struct strv *paths; /* absolute */

    /* The paths as each set of projects had them, which differs after a rename. */
    struct number_map by_projects;
    struct spelling *spellings;
    size_t count;
};

#define auto_path_search CLEANUP(path_search_free) struct path_search

void path_search_free(struct path_search *search);

/* 1 if the run changed one of the paths or something in it, or moved a folder above it; 0; or -ENOMEM. */
int path_search_matches(struct path_search *search, const struct run_facts *facts);
