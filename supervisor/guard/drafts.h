/*
 * Holds changes to protected files back until they are known in full. A process that opens such a file writes into
 * memory instead. Once it has closed that, the bytes are copied and judged, and the copy is what gets installed.
 */
#pragma once

#include "policy/git/updates.h"
#include "supervisor/ask/answer.h"
#include "supervisor/guard/git_invocations.h"

#define MAX_DRAFT_BYTES (16 << 20)
#define MAX_HELD_BYTES (128 << 20) /* of all drafts together */

#define ADVICE_FOR_AGENT \
    "to allow it, the user can answer in `stile watch` when you send it again, or run it themselves"

enum draft_kind { DRAFT_FILE, DRAFT_LINK, DRAFT_REMOVAL, DRAFT_FOLDER_REMOVAL };

enum draft_standing {
    DRAFT_UNJUDGED,
    DRAFT_IDLE, /* the disk has it already */
    DRAFT_HARMLESS,
    DRAFT_NEEDS_ANSWER,
    DRAFT_UNFIT, /* too large, or unreadable */
};

struct draft {
    enum draft_kind kind;
    char *path;
    enum op op;
    struct ruling ruling; /* VERDICT_ALLOW for the other side of a rename, which is not protected */
    struct buf contents;  /* or a link's target */
    mode_t mode;
    uid_t uid;
    gid_t gid;
    bool lacks_grant; /* it lies in a git directory that is closed */
    bool is_of_call;  /* its call is still waiting */

    /* While it is open. */
    int file;   /* else -1 */
    int handed; /* the number of the descriptor that the broker was given, which it closes soon after */
    mode_t file_mode;

    struct stat seen; /* what git takes the file to be like; zero if that is not known */

    enum draft_standing standing;
    mode_t mode_before; /* of what it was judged against; 0 if nothing was there */
    struct buf before;
    struct buf why;
};

/* The drafts of one git command, or of one other process. They are installed together or not at all. */
struct batch {
    struct git_member owner;
    struct question question; /* says who that is, as it may be gone when this is asked */
    char *program;
    struct draft *drafts;
    size_t count;
    bool was_interrupted; /* its owner got a signal during its question */
    struct batch *next;
};

struct drafts {
    pthread_mutex_t lock;
    struct batch *batches;
    atomic_bool has_any;
    atomic_uint settling;            /* batches that are out of the list, with a thread */
    atomic_bool has_unheard_refusal; /* a process that was told of success has had its change refused */
};

/* Holds the draft back for the caller, in place of an earlier one for its path. Takes over what it owns. */
int drafts_add(struct guard *guard, struct caller *caller, struct draft draft);

/* The same for a DRAFT_FILE that is yet to be written, and starts with its `contents`. Returns the descriptor for the
 * caller. */
int drafts_open(struct guard *guard, struct caller *caller, struct draft draft, int flags);

/* Whether the caller has been told that this file is gone; with `below`, anything in this folder. */
bool drafts_have_removal(struct guard *guard, struct caller *caller, const char *path, bool below);

/* For a new name at `path`: the caller has a use again for the folders above it, whose removal may be held back. */
void drafts_keep_folders_of(struct guard *guard, struct caller *caller, const char *path);

/* Installs what has been closed and is harmless, and settles the drafts of processes that have ended. */
void drafts_catch_up(void *guard, struct caller *caller);

/* Settles those of the caller, after a question if need be. 0, or the -errno for its call. */
int drafts_settle_own(struct guard *guard, struct caller *caller, bool ends_call);

/* Settles those of the processes other than git that have led to the caller, who is about to start a program. */
void drafts_settle_before_exec(struct guard *guard, struct caller *caller);

/* The same as drafts_catch_up(), from the supervisor's first thread. */
void drafts_settle_ended(struct guard *guard, struct withdrawal withdrawal);

/* The rest is between the files that deal with drafts. */

void draft_free(struct draft *draft);

/* Sets `standing`, and what it was judged against. */
void draft_judge(struct guard *guard, struct draft *draft);

int draft_install(struct guard *guard, const struct git_member *owner, const struct draft *draft);

/* Whether the disk still has what it was judged against. */
bool draft_is_as_judged(const struct draft *draft);

/* Appends why it needs an answer, as a clause. */
void draft_explain(struct buf *out, const struct setup *setup, const struct draft *draft);

/* With its type; 0 for a removal. */
mode_t draft_mode_after(const struct draft *draft);

bool modes_are_alike(mode_t a, mode_t b);
int file_holding(const struct buf *contents);

/* Who waits for a batch to be settled. */
struct settler {
    struct caller *caller; /* NULL for the supervisor's first thread */
    struct withdrawal withdrawal;
    bool is_owner; /* so it can be told of a refusal */
};

/* Asks about the drafts that need an answer. */
struct answer batch_ask(struct guard *guard, const struct batch *batch, const struct settler *settler);

/* Installs or refuses all drafts, none of which is open. -EINTR if the question was withdrawn, and nothing was done. */
int batch_settle(struct guard *guard, struct batch *batch, const struct settler *settler);
