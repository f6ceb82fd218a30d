/*
 * The records of an undo journal. Each is three NUL-terminated fields:
 *
 *     TYPE MORE MODE UID GID SIZE SECONDS NANOSECONDS INODE BIRTH   as in "D. 100644 1000 1000 12 1700000000 5 42 7"
 *     PATH
 *     OTHER                                                         a link's target, a second path, or a word below
 *
 * MORE is '+' if the next record belongs to the same system call, else '.'. MODE is octal, and 0 for no state.
 * Version 1 has the same fields, and lacks the records that are marked (2).
 */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "base/buf.h"
#include "base/inode_set.h"

#define JOURNAL_MAGIC "stile undo "
#define JOURNAL_VERSION 2
#define JOURNAL_HEADER JOURNAL_MAGIC "2\n"

/* A journal that could not be continued is marked by its mode, which takes no room on a full disk. */
#define JOURNAL_INCOMPLETE_MODE 0400

enum record_type {
    RECORD_LENGTH = 'N',  /* (2) the first: PATH is a length that the journal has reached, by which a cut shows */
    RECORD_PROJECT = 'P', /* in version 2, OTHER is the folder's identity */
    RECORD_TIME = 'T',    /* (2) PATH is the time of the records that follow, in nanoseconds since 1970 */
    RECORD_MADE = 'M',
    RECORD_STORE = 'C',    /* (2) a dependency store was made, whose contents are not recorded */
    RECORD_TOUCHED = 'K',  /* the state before a change for which no contents need keeping */
    RECORD_WRITTEN = 'W',  /* the state before it was opened for writing */
    RECORD_APPENDED = 'G', /* (2) the same with no copy, for appending; OTHER is its sample_contents() */
    RECORD_DELETED = 'D',
    RECORD_MOVED = 'R',
    RECORD_MOVED_IN = 'I',  /* (2) from a place that undo does not cover; a RECORD_AFTER follows for all in it */
    RECORD_MOVED_OUT = 'O', /* (2) back to such a place, by an undo */
    RECORD_SWAPPED = 'S',
    RECORD_FOREIGN = 'F', /* (2) something other than the run has changed it */
    RECORD_AFTER = 'A',   /* the state in which the run left it, until a later record names it */
    RECORD_MISSED = 'L',  /* a loss that no other record can describe */
    RECORD_END = 'Z',     /* the run had no process left, and each written file was compared with its copy */
    RECORD_UNDONE = 'U',  /* only in version 1: PATH is the run that undid this one */
};

#define END_RECORD_SIZE ((off_t)sizeof("Z. 0\0\0"))

/* For a regular file in RECORD_WRITTEN or RECORD_DELETED: another version of it was kept already. */
#define OTHER_LATER_COPY "later"

/* There and in RECORD_TOUCHED: the run has never touched this very file, whatever it did at this path. */
#define OTHER_UNKNOWN "unknown"

/* In RECORD_DELETED: the run made it, and another process has it open. Its link is named like a later copy. */
#define OTHER_IN_USE "in-use"

/* In RECORD_WRITTEN: no copy could be made. */
#define OTHER_UNKEPT "unkept"

/* In RECORD_MADE, by an undo: the file has other names, which no record gives. */
#define OTHER_LINKED "linked"

/* In RECORD_AFTER. */
#define OTHER_REWRITTEN "rewritten" /* new contents hide behind the old size and time */
#define OTHER_SAME "same"           /* the contents, or the entries of a git index, are the old ones */
#define OTHER_INDEX "index:"        /* a git index; its git_index_fingerprint() follows, in hexadecimal */

struct file_state {
    mode_t mode;
    uid_t uid;
    gid_t gid;
    uint32_t nanoseconds;
    int64_t seconds; /* of its last modification */
    uint64_t size;
    uint64_t inode, birth; /* together they name its contents in KEPT_FOLDER */
};

/* What else is known of a file on the disk. */
struct file_details {
    nlink_t links;
    uint64_t key; /* as inode_key() gives it */
    struct timespec changed;
};

struct record {
    enum record_type type;
    bool more;
    struct file_state state;
    const char *path, *other;
};

/* Its OTHER is then the new path. */
static inline bool record_is_move(const struct record *record)
{
    return record->type == RECORD_MOVED || record->type == RECORD_MOVED_IN || record->type == RECORD_MOVED_OUT ||
           record->type == RECORD_SWAPPED;
}

void record_add(struct buf *out, const struct record *record);

/* The length of the record at `bytes`, or 0 if it is cut short. */
size_t record_length(const char *bytes, size_t length);

/* Reads that record, which it points into. Returns its length, 0 if it is cut short, or -EBADMSG. */
ssize_t record_parse(const char *bytes, size_t length, struct record *ret);

/* Of a name in a folder or, with an empty name, of the descriptor itself. Follows no link. The details are optional. */
int file_state_at(int folder, const char *name, struct file_state *ret, struct file_details *ret_details);

static inline bool same_file(const struct file_state *a, const struct file_state *b)
{
    return a->inode == b->inode && a->birth == b->birth;
}

/* A hash of what same_file() compares. Never 0. */
uint64_t file_state_key(const struct file_state *state);

/* A hash of size and modification time. Where two are equal, the contents count as unchanged. */
uint32_t contents_fingerprint(const struct file_state *state);

/* The same from a `struct stat`. */
uint32_t stat_fingerprint(const struct stat *st);

struct kept_name {
    char text[80];
};

/* The name of a file's contents in KEPT_FOLDER. That of a `later` copy ends in its fingerprint. */
struct kept_name kept_name(const struct file_state *state, bool later, uint32_t fingerprint);

/* The same from the folder of runs, for a file that `run` has kept. With a NULL `run` it stays as it is. */
struct kept_name kept_name_in(const char *run, struct kept_name name);

/* For sets of such names. */
uint64_t kept_name_key(const char *name);
