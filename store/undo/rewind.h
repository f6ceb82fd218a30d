/*
 * Remembers what one command within a run has changed, so that this can be put back while the run goes on. The run's
 * journal cannot do that: it may be switched off, and it lacks what the run had written before the command.
 */
#pragma once

#include "store/undo/editor.h"
#include "store/undo/path_messages.h"

#define REWIND_WRITERS 16

/* What only the caller knows of a change. */
struct rewind_facts {
    unsigned part;      /* of the command, which can be put back by itself; never 0 */
    pid_t process;      /* it is taken to be done with a file by the time of its next change */
    bool keeps_open;    /* unless it is known to go on writing such files */
    bool is_protected;  /* what it destroys is: a command must not reach what is kept of that */
    bool can_move_back; /* for a move: whatever is at the new name may be given the old one */
};

struct rewind_step;

/* Not safe from many threads. */
struct rewind {
    struct recorder *recorder; /* the run's, whose copies are shared */
    char name[48];             /* of its own folder in the run's, which holds old contents */
    int folder;                /* -1 until that is needed */
    struct rewind_step *steps;
    size_t count;
    unsigned part;             /* of the latest step */
    struct number_map touched; /* by a hash of the path: the step that can restore it, whatever is done to it next */
    struct {
        pid_t process;
        size_t step;
    } writing[REWIND_WRITERS];
    bool is_paused;
    bool has_gaps; /* something could not be kept */
};

struct rewind_result {
    size_t restored, locks; /* lock files count only as the second */
    struct path_messages left;
};

/* `serial` tells it from the others of this process. */
void rewind_init(struct rewind *rewind, struct recorder *recorder, unsigned serial);
void rewind_free(struct rewind *rewind);

/* Keeps what the change destroys, and has it made. Returns its result. */
int rewind_make(struct rewind *rewind, struct rewind_facts facts, const struct change *change,
                struct change_maker maker);

/* Notes the files that processes were last writing, as they are done with them. */
void rewind_note_writers(struct rewind *rewind);

/* Notes all files as they are now, so that a change by anybody else shows until the command makes its next. */
void rewind_pause(struct rewind *rewind);

/*
 * Puts back what that part has changed or, for 0, all. A file that somebody else has changed since is left, and its old
 * contents go to LEFT_FOLDER. `run_path` is for the messages that say so.
 */
void rewind_back(struct rewind *rewind, unsigned part, struct editor *editor, const char *run_path,
                 struct rewind_result *result);
