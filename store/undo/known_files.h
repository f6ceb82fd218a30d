/* What one supervisor knows of the files that its run has touched, by inode. Use it with the journal's lock. */
#pragma once

#include "base/number_map.h"
#include "store/undo/record.h"

#define MANY_OPENS 15

/* It fits a value of the map. */
struct known_file {
    uint32_t fingerprint; /* at the last note; 0 if the run has changed it where no note is taken */
    uint32_t round : 20;  /* of notes, in which it was last touched */
    uint32_t opens : 4;   /* for writing, since the last note; MANY_OPENS for that or more */
    bool kept : 1;        /* its old contents need no keeping: they are kept, or it has none */
    bool copied : 1;      /* they are kept by a copy */
    bool described : 1;   /* a record has its old state, which that of a move does not count as */
    bool later_copy : 1;
    bool appended : 1;
    bool unkept : 1;   /* it was opened for writing with no copy */
    bool deferred : 1; /* it has several names, so the journal has its note only when the command returns */
    bool moved : 1;
};

struct known_files {
    struct number_map files;
    struct number_map old_sizes; /* of those that are `appended` or `unkept` */
    uint32_t round;
};

void known_free(struct known_files *known);

bool known_has(const struct known_files *known, uint64_t key);

/* All zero for a file that the run has not touched. */
struct known_file known_get(const struct known_files *known, uint64_t key);

void known_set(struct known_files *known, uint64_t key, struct known_file file);
void known_forget(struct known_files *known, uint64_t key);

/* Whether the run has touched the file since its state was last noted, so that what it holds is taken for the run's. */
bool known_is_unnoted(const struct known_files *known, struct known_file file);

/* Like known_get(), but all zero as well for a file that somebody else has changed since it was noted. */
struct known_file known_recall(const struct known_files *known, const struct stat *st);

/* Stores `file`, as touched in this round or, for one that is still open when the round ends, in the next. */
void known_touch(struct known_files *known, uint64_t key, struct known_file file);
void known_carry_over(struct known_files *known, uint64_t key, struct known_file file);

void known_next_round(struct known_files *known);
