/* The folder of past runs in the state folder: one folder a run, named so that they sort by age. */
#pragma once

#include <time.h>

#include "base/json.h"
#include "policy/settings/setup.h"
#include "store/layout.h"
#include "store/log/reader.h"

#define SHORT_ID_LENGTH 6
#define HEX_DIGITS "0123456789abcdef"

/* The name of a run that starts at that moment. None that starts later sorts before the one with a `salt` of 0. */
void run_id_make(struct timespec moment, unsigned char salt, char id[RUN_ID_SIZE]);

/* That moment, to some microseconds. */
struct timespec run_id_time(const char *id);

/* As hash_bytes(), which goes byte by byte and is too slow for what is done to each of 100,000 runs. */
static inline uint64_t hash_by_eights(const void *words, size_t count)
{
    uint64_t hash = count;

    for (size_t i = 0; i < count; i++) {
        uint64_t word;

        memcpy(&word, (const char *)words + i * sizeof(word), sizeof(word));
        hash = (hash + word + 1) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    return hash;
}

/* A quick hash of a name that has the length of a run's. */
uint64_t run_id_key(const char *id);

bool is_run_name(const char *name);

/* The path of a run's folder, newly allocated, or NULL. */
char *store_run_path(const struct world *world, const char *id);

/* Makes and opens the folder of a new run. `ret_first` says that there was no folder of runs yet. */
int store_create_run(const struct world *world, const char *id, bool *ret_first);

/* Opens the folder of runs. */
int store_open(const struct world *world);

/* Opens a stored run by its whole name. */
int store_open_run(const struct world *world, const char *id);

/* The names of the runs in the folder of runs, oldest first. */
int store_list_runs(int runs, struct strv *names);

/* Makes a mark, or gives it the present time. */
int store_mark(int folder, const char *mark);

bool store_run_has(int folder, const char *name);

/* The `start` record of a run's log, or NULL if that is missing or damaged. */
json_t *store_read_start(int folder);

/* Its `exit` record, or NULL. */
json_t *store_read_exit(int folder);

/* Whether any part of the run was let out of the sandbox. */
bool store_run_went_outside(int folder);

/* Adds to a `start` record what its projects are known by after a rename. */
void store_identify_projects(json_t *start, const struct strv *projects);

/* The status in the `exit` of an edit that was put to the user. One that was made has 0, and one that was refused 1. */
#define EDIT_STATUS_ASKED 2

enum belonging {
    BELONGS_ELSEWHERE,
    BELONGS_HERE,
    BELONGS_TO_PREDECESSOR, /* to another folder, which had this project's path */
};

/* Whether the folder that had `path` and `identity` is now at `project`. */
enum belonging folder_belonging(const char *path, const char *identity, const char *project);

/*
 * Whether `cwd` lies in one of the setup's projects that is itself inside a project of `start`. So it is when an agent
 * has entered a work tree in its project.
 */
bool started_in_inner_project(const json_t *start, const char *cwd, const struct setup *setup);

/* Whether a run was started in one of the setup's projects or, with none, in its working directory. */
enum belonging start_belonging(const json_t *start, const struct setup *setup);

/* The same for a stored run. True for all but BELONGS_ELSEWHERE. */
bool store_run_is_ours(int folder, const struct setup *setup);

/* Whether `name` is a run's name, whole or by its last six characters. */
bool run_is_named(const char *id, const char *name);

/* index_find_run(), for a caller that has no index open. */
int store_find_run(const struct setup *setup, const char *name, char id[RUN_ID_SIZE], struct error *error);
