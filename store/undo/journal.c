#include "store/undo/journal.h"

#include <fcntl.h>

#include "base/debug.h"
#include "base/os/host.h"
#include "base/os/shared_lock.h"
#include "store/runs/runs.h"

#define BATCH_SIZE (64 * 1024)
#define NANOSECONDS 1000000000LL
#define TIME_STEP (NANOSECONDS / 1000)

void journal_init(struct journal *journal, int run, const struct strv *projects, struct journal_shared *shared)
{
    *journal = (struct journal){ .run = run, .projects = projects, .shared = shared, .fd = -1, .kept = -1 };
}

void journal_free(struct journal *journal)
{
    if (journal->fd >= 0)
        close(journal->fd);
    close_fd(&journal->kept);
    buf_free(&journal->batch);
}

static int write_at(int fd, const struct buf *bytes, off_t offset)
{
    if (bytes->failed)
        return -ENOMEM;
    for (size_t done = 0; done < bytes->length;) {
        ssize_t count = pwrite(fd, bytes->data + done, bytes->length - done, offset + (off_t)done);

        if (count < 0)
            return last_error();
        done += (size_t)count;
    }
    return 0;
}

static void flush(struct journal *journal)
{
    if (!journal->batch_failure)
        journal->batch_failure = write_at(journal->fd, &journal->batch, journal->shared->size + journal->written);
    journal->written += (off_t)journal->batch.length;
    buf_cut(&journal->batch, 0);
}

/* The length has a fixed width, so that it can be brought up to date in place. */
static void add_header(struct buf *out, off_t length)
{
    char digits[24];

    snprintf(digits, sizeof(digits), "%020lld", (long long)length);
    buf_add_text(out, JOURNAL_HEADER);
    record_add(out, &(struct record){ .type = RECORD_LENGTH, .path = digits });
}

static int start(struct journal *journal)
{
    int r;

    journal->fd = openat(journal->run, JOURNAL_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (journal->fd < 0)
        return last_error();
    if (!journal->shared->size) {
        add_header(&journal->batch, 0);
        for (size_t i = 0; i < journal->projects->count; i++) {
            const char *project = journal->projects->items[i];
            struct folder_identity identity = folder_identity(project);

            record_add(&journal->batch,
                       &(struct record){ .type = RECORD_PROJECT, .path = project, .other = identity.text });
        }
        r = journal_write(journal);
        if (r < 0)
            return r;
        journal_commit(journal);
    }
    if (mkdirat(journal->run, KEPT_FOLDER, 0700) < 0 && errno != EEXIST)
        return last_error();
    journal->kept = openat(journal->run, KEPT_FOLDER, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (journal->kept < 0)
        return last_error();
    return 0;
}

static int break_off(struct journal *journal, int failure)
{
    journal->shared->failure = failure;
    if (fchmod(journal->fd, JOURNAL_INCOMPLETE_MODE) < 0)
        store_mark(journal->run, UNRECORDED_MARK);
    return failure;
}

int journal_lock(struct journal *journal)
{
    struct journal_shared *shared = journal->shared;
    int r;

    shared_lock(&shared->lock);
    invariant(!journal->batch.length && !journal->written);
    journal->is_locked = true;
    if (journal->fd < 0 && !shared->failure && (r = start(journal)) < 0)
        break_off(journal, r);
    r = shared->failure;
    if (r < 0)
        journal_unlock(journal);
    return r;
}

void journal_unlock(struct journal *journal)
{
    invariant(journal->is_locked);
    journal->is_locked = false;
    pthread_mutex_unlock(&journal->shared->lock);
}

/* By these, the changes of runs that overlap can be put in order. */
static void add_time(struct journal *journal)
{
    struct timespec clock;
    char digits[24];
    int64_t now;

    clock_gettime(CLOCK_REALTIME, &clock);
    now = clock.tv_sec * NANOSECONDS + clock.tv_nsec;
    if (llabs(now - journal->shared->time) < TIME_STEP)
        return;
    journal->shared->time = now;
    snprintf(digits, sizeof(digits), "%lld", (long long)now);
    journal->last_record = 0;
    record_add(&journal->batch, &(struct record){ .type = RECORD_TIME, .path = digits });
}

void journal_add(struct journal *journal, enum record_type type, const struct file_state *state, const char *path,
                 const char *other)
{
    struct record record = { .type = type, .path = path, .other = other };

    invariant(journal->is_locked);
    if (state)
        record.state = *state;
    if (!journal->batch.length && !journal->written && type != RECORD_END)
        add_time(journal);
    if (journal->batch.length && !journal->batch.failed)
        journal->batch.data[journal->last_record + 1] = '+';
    if (journal->batch.length > BATCH_SIZE)
        flush(journal);
    journal->last_record = journal->batch.length;
    record_add(&journal->batch, &record);
}

int journal_write(struct journal *journal)
{
    int r;

    invariant(journal->is_locked);
    flush(journal);
    r = journal->batch_failure;
    if (r == 0)
        return 0;
    journal_roll_back(journal);
    return break_off(journal, r);
}

void journal_commit(struct journal *journal)
{
    journal->shared->size += journal->written;
    journal->written = 0;
}

void journal_roll_back(struct journal *journal)
{
    if (journal->written && ftruncate(journal->fd, journal->shared->size) < 0)
        break_off(journal, last_error());
    buf_free(&journal->batch);
    journal->shared->time = 0;
    journal->written = 0;
    journal->batch_failure = 0;
}

bool journal_commit_notes(struct journal *journal)
{
    auto_buf header = { 0 };

    if (!journal->batch.length && !journal->batch.failed)
        return true;
    flush(journal);
    if (journal->batch_failure) {
        journal_roll_back(journal);
        return false;
    }
    journal_commit(journal);
    add_header(&header, journal->shared->size);
    write_at(journal->fd, &header, 0);
    return true;
}
