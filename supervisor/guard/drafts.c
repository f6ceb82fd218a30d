#include "supervisor/guard/drafts.h"

#include <poll.h>
#include <sys/file.h>

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/os/linux/proc.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/guard/guard.h"

/* Of all batches together. */
#define MAX_DRAFTS 4096

#define EXECUTE_BITS ((mode_t)(S_IXUSR | S_IXGRP | S_IXOTH))
#define HAND_OVER_MS 50
#define GIVE_BACK_MS 1000

void draft_free(struct draft *draft)
{
    free(draft->path);
    buf_free(&draft->contents);
    buf_free(&draft->before);
    buf_free(&draft->why);
    close_fd(&draft->file);
}

static void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        draft_free(&batch->drafts[i]);
    free(batch->drafts);
    free(batch->program);
    question_free(&batch->question);
    git_member_release(&batch->owner);
    free(batch);
}

/* The order stays. */
static void drop_draft(struct batch *batch, size_t index)
{
    draft_free(&batch->drafts[index]);
    batch->count--;
    memmove(&batch->drafts[index], &batch->drafts[index + 1], (batch->count - index) * sizeof(struct draft));
}

static void unlock(struct drafts *drafts)
{
    drafts->has_any = drafts->batches;
    pthread_mutex_unlock(&drafts->lock);
}

/* With the lock. The link to the caller's batch, or the last link, which is NULL. */
static struct batch **find_batch(struct guard *guard, struct caller *caller)
{
    auto_git_member member = git_member_of(guard, caller);
    struct batch **link = &guard->drafts.batches;

    for (; *link; link = &(*link)->next) {
        const struct git_member *owner = &(*link)->owner;

        if (owner->invocation == member.invocation &&
            (member.invocation || owner->process.pid == caller_process(caller)))
            break;
    }
    return link;
}

static struct batch *begin_batch(struct guard *guard, struct caller *caller)
{
    struct batch *batch = calloc(1, sizeof(*batch));
    struct ancestry ancestry;
    char program[PATH_MAX];

    if (!batch)
        return NULL;
    batch->owner = git_member_of(guard, caller);
    guard_begin_question(&batch->question, QUESTION_WRITE, caller);
    ancestry_of(caller_process(caller), &ancestry);
    ancestry_list_programs(&ancestry, &batch->question.chain);
    process_program(caller_thread(caller), program, sizeof(program));
    batch->program = strdup(program);
    if (!ancestry.count || !batch->program) {
        batch_free(batch);
        return NULL;
    }
    batch->question.pid = ancestry.members[0].pid;
    batch->owner.process = ancestry.members[0];
    return batch;
}

/* With the lock. */
static bool is_full(const struct drafts *drafts)
{
    size_t count = 0, bytes = 0;

    for (const struct batch *batch = drafts->batches; batch; batch = batch->next) {
        count += batch->count;
        for (size_t i = 0; i < batch->count; i++)
            bytes += batch->drafts[i].contents.length + batch->drafts[i].before.length;
    }
    return count >= MAX_DRAFTS || bytes > MAX_HELD_BYTES;
}

/* If it does not fit, the rest of its batch is not installed either. */
static int add_to_batch(const struct drafts *drafts, struct batch *batch, struct draft *draft)
{
    for (size_t i = batch->count; i-- > 0;) {
        if (text_equal(batch->drafts[i].path, draft->path))
            drop_draft(batch, i);
    }
    if (is_full(drafts) || array_grow(&batch->drafts, batch->count, sizeof(*draft)) < 0) {
        if (batch->count)
            batch->drafts[0].standing = DRAFT_UNFIT;
        return -ENOSPC;
    }
    batch->drafts[batch->count++] = *draft;
    return 0;
}

int drafts_add(struct guard *guard, struct caller *caller, struct draft draft)
{
    struct batch **link;
    int r = -ENOMEM;

    pthread_mutex_lock(&guard->drafts.lock);
    link = find_batch(guard, caller);
    if (!*link)
        *link = begin_batch(guard, caller);
    if (*link && draft.path && !draft.contents.failed)
        r = add_to_batch(&guard->drafts, *link, &draft);
    unlock(&guard->drafts);
    if (r < 0)
        draft_free(&draft);
    return r;
}

/* The caller's open file holds a lock, which the kernel drops when the last copy of its descriptor is closed. */
static int open_in_memory(struct draft *draft, int flags)
{
    auto_close int handed = -1;
    struct stat st;

    draft->file = file_holding(&draft->contents);
    if (draft->file < 0)
        return take_fd(&draft->file);
    buf_free(&draft->contents);
    handed = open(PIN_PATH(draft->file), (flags & O_ACCMODE) | O_CLOEXEC);
    if (handed < 0 || flock(handed, LOCK_SH) < 0)
        return last_error();
    /* The system may forbid memory files that can be executed, so the mode counts only if the caller changes it. */
    if (fchown(draft->file, draft->uid, draft->gid) == 0)
        fchmod(draft->file, draft->mode);
    if (fstat(draft->file, &st) < 0)
        return last_error();
    draft->file_mode = st.st_mode;
    draft->handed = handed;
    return take_fd(&handed);
}

int drafts_open(struct guard *guard, struct caller *caller, struct draft draft, int flags)
{
    auto_close int handed = open_in_memory(&draft, flags);
    int r;

    if (handed < 0) {
        draft_free(&draft);
        return take_fd(&handed);
    }
    r = drafts_add(guard, caller, draft);
    if (r < 0)
        return r;
    return take_fd(&handed);
}

bool drafts_have_removal(struct guard *guard, struct caller *caller, const char *path, bool below)
{
    const struct batch *batch;
    bool found = false;

    pthread_mutex_lock(&guard->drafts.lock);
    batch = *find_batch(guard, caller);
    for (size_t i = 0; batch && i < batch->count; i++) {
        const struct draft *draft = &batch->drafts[i];

        if (draft->kind == DRAFT_REMOVAL)
            found |= below ? path_within(draft->path, path) : text_equal(draft->path, path);
    }
    unlock(&guard->drafts);
    return found;
}

void drafts_keep_folders_of(struct guard *guard, struct caller *caller, const char *path)
{
    struct batch *batch;

    pthread_mutex_lock(&guard->drafts.lock);
    batch = *find_batch(guard, caller);
    for (size_t i = batch ? batch->count : 0; i-- > 0;) {
        const struct draft *draft = &batch->drafts[i];

        if (draft->kind == DRAFT_FOLDER_REMOVAL && *text_or(path_below(path, draft->path), ""))
            drop_draft(batch, i);
    }
    unlock(&guard->drafts);
}

static bool is_held_by_broker(const struct draft *draft)
{
    struct stat ours, handed;

    return draft->handed >= 0 && fstat(draft->handed, &handed) == 0 && fstat(draft->file, &ours) == 0 &&
           inode_key(&ours) == inode_key(&handed);
}

/* Copies the contents if it has been closed. A process that only drops the lock has its later writes ignored. */
static void take_if_closed(const struct drafts *drafts, struct draft *draft)
{
    struct stat st;

    /* The caller can be at its next call before the thread that has answered its open has moved on. */
    for (int i = 0; i < HAND_OVER_MS && is_held_by_broker(draft); i++)
        poll(NULL, 0, 1);
    draft->handed = -1;
    if (flock(draft->file, LOCK_EX | LOCK_NB) < 0)
        return;
    if (is_full(drafts) || fstat(draft->file, &st) < 0 || read_all(draft->file, MAX_DRAFT_BYTES, &draft->contents) < 0)
        draft->standing = DRAFT_UNFIT;
    else if (st.st_mode != draft->file_mode)
        draft->mode = (draft->mode & ~EXECUTE_BITS) | (st.st_mode & EXECUTE_BITS);
    if (draft->standing == DRAFT_UNFIT)
        buf_free(&draft->contents);
    else
        draft->seen = st;
    close_fd(&draft->file);
}

/* With the lock. git reads some of these files back at once, so what needs no answer does not wait for the rest. */
static void install_harmless(struct guard *guard, struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        struct draft *draft = &batch->drafts[i];

        if (draft->file < 0)
            continue;
        take_if_closed(&guard->drafts, draft);
        if (draft->file >= 0)
            continue;
        draft_judge(guard, draft);
        if ((draft->standing == DRAFT_IDLE || draft->standing == DRAFT_HARMLESS) &&
            draft_install(guard, &batch->owner, draft) == 0)
            drop_draft(batch, i--);
    }
}

static bool has_open_draft(const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->drafts[i].file >= 0)
            return true;
    return false;
}

static struct batch *detach(struct batch **link)
{
    struct batch *batch = *link;

    *link = batch->next;
    batch->next = NULL;
    return batch;
}

typedef bool batch_test(const struct batch *batch, struct caller *caller);

/* Brings all batches up to date, and takes out the first that passes the test and has nothing open. */
static struct batch *take_batch(struct guard *guard, batch_test *is_due, struct caller *caller)
{
    struct batch **link = &guard->drafts.batches, *taken = NULL;

    pthread_mutex_lock(&guard->drafts.lock);
    while (*link) {
        bool is_void = git_invocation_is_refused((*link)->owner.invocation);
        /* Looked at first, as a process closes its files before it ends. */
        bool is_taken = !taken && !is_void && is_due(*link, caller);

        if (!is_void)
            install_harmless(guard, *link);
        if (is_void || !(*link)->count)
            batch_free(detach(link));
        else if (is_taken && !has_open_draft(*link))
            taken = detach(link);
        else
            link = &(*link)->next;
    }
    guard->drafts.settling += taken != NULL;
    unlock(&guard->drafts);
    return taken;
}

/* Frees it, unless its question was withdrawn. A call that is made again brings its drafts again. */
static int settle(struct guard *guard, struct batch *batch, const struct settler *settler)
{
    int r = batch_settle(guard, batch, settler);

    if (r != -EINTR) {
        batch_free(batch);
        guard->drafts.settling--;
        return r;
    }
    batch->was_interrupted |= settler->is_owner;
    for (size_t i = batch->count; i-- > 0;)
        if (batch->drafts[i].is_of_call)
            drop_draft(batch, i);
    pthread_mutex_lock(&guard->drafts.lock);
    batch->next = guard->drafts.batches;
    guard->drafts.batches = batch;
    unlock(&guard->drafts);
    guard->drafts.settling--;
    return r;
}

static void settle_each(struct guard *guard, batch_test *is_due, const struct settler *settler)
{
    for (struct batch *batch; guard->drafts.has_any && (batch = take_batch(guard, is_due, settler->caller));)
        if (settle(guard, batch, settler) == -EINTR)
            return;
}

static bool has_ended(const struct batch *batch, struct caller *caller)
{
    (void)caller;
    return !process_is_alive(batch->owner.invocation ? batch->owner.invocation->process : batch->owner.process);
}

void drafts_catch_up(void *guard, struct caller *caller)
{
    settle_each(guard, has_ended, &(struct settler){ .caller = caller });
}

void drafts_settle_ended(struct guard *guard, struct withdrawal withdrawal)
{
    /* A thread whose caller has been killed during a question takes a moment to notice, and to give its batch back. */
    for (int i = 0; i < GIVE_BACK_MS && guard->drafts.settling; i++)
        poll(NULL, 0, 1);
    settle_each(guard, has_ended, &(struct settler){ .withdrawal = withdrawal });
}

/* git starts filters in the middle of a checkout. */
static bool has_led_to(const struct batch *batch, struct caller *caller)
{
    pid_t owner = batch->owner.process.pid, pid = caller_process(caller);

    return !batch->owner.invocation && (pid == owner || process_descends(pid, owner));
}

void drafts_settle_before_exec(struct guard *guard, struct caller *caller)
{
    settle_each(guard, has_led_to, &(struct settler){ .caller = caller });
}

int drafts_settle_own(struct guard *guard, struct caller *caller, bool ends_call)
{
    struct batch **link, *batch = NULL;
    int r = 0;

    pthread_mutex_lock(&guard->drafts.lock);
    link = find_batch(guard, caller);
    if (*link)
        install_harmless(guard, *link);
    /* What is still open cannot be judged, and this call cannot wait for it. */
    for (size_t i = *link && ends_call ? (*link)->count : 0; i-- > 0;)
        if ((*link)->drafts[i].file >= 0)
            (*link)->drafts[i].standing = DRAFT_UNFIT;
    if (*link && (ends_call || !has_open_draft(*link)))
        batch = detach(link);
    guard->drafts.settling += batch != NULL;
    unlock(&guard->drafts);
    if (batch)
        r = settle(guard, batch, &(struct settler){ .caller = caller, .is_owner = true });
    if (r == -EINTR)
        return guard_refusal(caller);
    return r;
}
