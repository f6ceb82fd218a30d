/*
 * The one ledger of what the user has answered in a run, so that nothing is asked twice. It lies in memory that the
 * front and all supervisors share: each attempt has a supervisor of its own, and an earlier one stays while it has
 * background jobs. Safe from many threads and processes.
 */
#pragma once

#include "base/os/process.h"
#include "base/os/sha256.h"
#include "supervisor/ask/question.h"

#define LEDGER_ENTRIES 65536
#define LEDGER_TEXT (4 * 1024 * 1024)
#define LEDGER_PROCESSES 256

/*
 * An answer, and what it was about. A member that is not named here is zero.
 *
 *     kind         choice              about                               holds for
 *     risk         run                 `text`: a command's digest          one exec in each attempt
 *     risk         run, stop           the same; `number`: a process       the run, the attempt: a list's batches
 *     risk         allowlist           `text`: a command's digest          the run
 *     risk         always              `text`: its entry; `grant`: where   the run
 *     write        this-run            `grant`                             the run
 *     write        deny                `grant`                             the attempt
 *     write        once                `text`: a path; `number`: a pid     the attempt
 *     write        once                `grant`; `number`: a git process    the attempt
 *     git          this-run, no        `grant`                             the run, the attempt
 *     host         this-run            `grant`                             the run
 *     host         deny                `grant`; `number`: an answer_status the attempt
 *     bulk-delete  continue, stop                                          the run, the attempt
 *     cannot-undo  this-run, stop                                          the run, the attempt
 *     cannot-undo  once                `number`: an inode                  the attempt
 *     retry        grant               `grant`                             the run
 */
struct ledger_entry {
    enum question_kind kind;
    enum choice choice;
    struct grant grant;
    uint64_t number;
    const char *text;
};

/* What has become of the high-risk command that a process was about to start. It holds for all that it starts. */
enum process_standing {
    PROCESS_UNKNOWN,
    PROCESS_SKIPPED,
    PROCESS_DEFERRED, /* the question is due at its first deletion of something that matters */
    PROCESS_APPROVED,
};

struct process_entry {
    struct process_id process;
    enum risk_kind risk;
    enum process_standing standing;
    bool was_deferred;
    bool opens_git; /* the user has said yes to a git command, and so to its changing the repository */
    uint64_t words; /* a hash of the command */
};

struct ledger_slot {
    struct ledger_entry entry; /* it points into the ledger, which all processes map at one address */
    unsigned attempt;          /* that noted it */
    unsigned used_by;          /* the latest attempt that has spent it */
};

/* Slots are only appended, so they are read without the lock. */
struct ledger_shared {
    pthread_mutex_t lock;
    atomic_size_t count, process_count;
    size_t text_used;
    struct process_entry processes[LEDGER_PROCESSES]; /* a ring */
    struct ledger_slot slots[LEDGER_ENTRIES];
    char text[LEDGER_TEXT];
};

/* One process's view of it. */
struct ledger {
    struct ledger_shared *shared;
    unsigned attempt;  /* counted from 1 */
    size_t slots_read; /* by ledger_next_grant() */
};

/* `shared` starts zeroed. */
void ledger_init(struct ledger *ledger, struct ledger_shared *shared);

/* False if there is no room, and then the question is simply asked again. */
bool ledger_note(const struct ledger *ledger, const struct ledger_entry *entry);

/* Whether such an answer still holds. */
bool ledger_has(const struct ledger *ledger, const struct ledger_entry *entry);

/* The same, unless there has been a later one of its kind and choice. */
bool ledger_has_as_latest(const struct ledger *ledger, const struct ledger_entry *entry);

/* The same as ledger_has(), once for each time that it was noted. */
bool ledger_spend(const struct ledger *ledger, const struct ledger_entry *entry);

/* The next grant for this run that this process has not had from here yet, or NULL. One thread at a time. */
const struct grant *ledger_next_grant(struct ledger *ledger);

/*
 * An entry for a high-risk command. For CHOICE_RUN only the program's base name counts, as the exec may spell its path.
 * `digest` is room for the entry's text. False without memory.
 */
bool ledger_entry_for_command(struct ledger_entry *entry, enum choice choice, char *const *argv,
                              char digest[HASH_SIZE]);

/* An entry for the answer `always`. It borrows both texts. */
static inline struct ledger_entry ledger_entry_for_always(const char *project, const char *saved)
{
    return (
        struct ledger_entry){ .kind = QUESTION_RISK, .choice = CHOICE_ALWAYS, .grant.path = project, .text = saved };
}

/* Only the latest LEDGER_PROCESSES are remembered. */
void ledger_note_process(const struct ledger *ledger, const struct process_entry *entry);

/* The latest for this kind of risk and any of these processes. */
struct process_entry ledger_find_process(const struct ledger *ledger, enum risk_kind risk,
                                         const struct process_id *processes, size_t count);

static inline bool ledger_has_processes(const struct ledger *ledger)
{
    return ledger->shared->process_count > 0;
}
