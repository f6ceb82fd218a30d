/* Follows each git command from its exec, so that one which is refused part-way can be stopped and taken back. */
#pragma once

#include "base/os/process.h"
#include "store/undo/rewind.h"
#include "supervisor/guard/index_stats.h"
#include "tracer/backend.h"

struct guard;

/* A git command, with the programs of git's that it starts. It is freed with its last reference. */
struct git_invocation {
    atomic_uint references;
    struct git_invocation *outer; /* that has started it through a hook, an alias or a filter; or NULL */
    struct process_id process;
    struct strv argv;
    unsigned serial;
    atomic_bool is_refused, has_been_told;

    /* Those of the outermost serve all within it. */
    pthread_mutex_t lock;
    struct rewind rewind;
    struct index_stats index_stats;
};

/* A process that runs git, or a program whose name starts with git-. */
struct git_member {
    struct git_invocation *invocation; /* NULL for any other process */
    struct process_id process;
    bool is_git;
    bool only_reads;
    char subcommand[24];
};

struct git_invocations {
    pthread_mutex_t lock;
    struct git_member *members;
    atomic_size_t count;
    atomic_size_t helper_count; /* of those that are not git itself */
    unsigned serial;
    atomic_bool has_refused_command; /* the one that stile was given */
};

#define auto_git_member CLEANUP(git_member_release) struct git_member

void git_invocation_release(struct git_invocation *invocation);
void git_member_release(struct git_member *member);

/* Holds its invocation. */
struct git_member git_member_of(struct guard *guard, struct caller *caller);

/* Whether it, or one that has started it, has been taken back. False for NULL. */
bool git_invocation_is_refused(const struct git_invocation *invocation);

/* For each exec that is allowed. False if it may not go on after all. */
bool git_note_exec(struct guard *guard, struct caller *caller, const struct execution *execution);

/* Lets go of all, once no process is left. */
void git_invocations_end(struct guard *guard);

/* Like recorder_apply(), and for a member it first keeps what the change destroys. */
int git_record_change(struct guard *guard, const struct git_member *member, const struct change *change, bool may_lose,
                      struct change_maker maker, int *ret_result);

/* Before a question, during which the user may edit what git has just written. */
void git_note_pause(const struct git_member *member);

/* git has taken the file at `path` to be as `seen` says. */
void git_note_stat(const struct git_member *member, const struct stat *seen, const char *path);

/* index_stats_correct() for all that has been noted so. */
bool git_correct_index(const struct git_member *member, const struct place *file, struct buf *index);

/* Kills its processes, and those of the invocations within it. */
void git_invocation_stop(struct guard *guard, struct git_invocation *invocation);

struct git_invocation *git_invocation_outermost(struct git_invocation *invocation);
