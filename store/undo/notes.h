/*
 * Notes the state in which a run leaves each file, by which an undo tells other people's changes from the run's. A
 * file is noted soon after the run has closed it, and at the latest when the command returns or the last process ends.
 */
#pragma once

#include "store/undo/change_tree.h"
#include "store/undo/journal.h"
#include "store/undo/known_files.h"
#include "store/undo/path_opener.h"

/* How long a change may wait for its note while the command runs. A shorter command takes notes only at its end. */
#define NOTE_DELAY_MS 200

enum note_moment {
    NOTE_MEANWHILE,
    NOTE_AT_RETURN, /* the command has returned, and background jobs go on */
    NOTE_AT_END,    /* no process is left, so what is known of the files is dropped */
};

/* Of the journal. */
struct span {
    off_t from, to;
};

/* A file that the run had open at the last note. */
struct held_file {
    char *path;
    uint64_t key;         /* its file_state_key(), as another file may take the name */
    uint32_t fingerprint; /* when the watch began */
    int watch;            /* by inotify; or -1 */
    unsigned closes;      /* by a writer, since the last note */
    unsigned rounds;      /* of notes, through which it has been open */
};

struct held_files {
    struct held_file *items;
    size_t count;
};

struct notes {
    struct journal *journal;
    struct known_files *known;
    int timer, watcher; /* when either is readable, call notes_handle_event(); or -1 */
    bool due;           /* the timer is set */
    bool returned, owing, has_deferred;
    int64_t rest_until; /* keeps the cost of notes to a small share of the time */
    struct span *spans; /* this supervisor's records since the last note */
    size_t span_count;
    struct held_files held;
};

void notes_init(struct notes *notes, struct journal *journal, struct known_files *known);
void notes_free(struct notes *notes);

/* Makes the timer. Without it, notes are taken only when that is asked for. */
void notes_start_timer(struct notes *notes);

/* With the journal's lock: these records have been committed. */
void notes_expect(struct notes *notes, off_t from, off_t to);

/* How many bytes of records wait for their notes. For a recorder that one thread uses. */
off_t notes_backlog(const struct notes *notes);

void notes_handle_event(struct notes *notes);
void notes_take(struct notes *notes, enum note_moment moment);

/* The OTHER of the RECORD_AFTER for a file that is in this state. */
struct note_word {
    char text[24];
};

struct note_word note_word_for(struct path_opener *opener, const char *path, const struct file_state *state);
