#include "store/undo/notes.h"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/formats.h"
#include "store/undo/journal_reader.h"
#include "store/undo/writers.h"

/* Looking for open files takes at most one part in so many of the time: while the command runs, and afterwards. */
#define RUNNING_SHARE 50
#define RETURNED_SHARE 10

#define MAX_HANDOVER_WAITS 50
#define ROUNDS_UNTIL_WATCH 4

struct round {
    struct notes *notes;
    enum note_moment moment;
    struct number_map writers;
    struct number_map earlier; /* from the hash of a path to its place in `notes->held`, plus one */
    struct held_files held;
    struct path_opener opener;
    int waits;       /* for the broker to close a descriptor */
    bool look_again; /* no event will say that some held file has been closed */
};

void notes_init(struct notes *notes, struct journal *journal, struct known_files *known)
{
    *notes = (struct notes){ .journal = journal, .known = known, .timer = -1, .watcher = -1 };
}

static void free_held(const struct notes *notes, struct held_files *held)
{
    for (size_t i = 0; i < held->count; i++) {
        if (held->items[i].watch >= 0)
            inotify_rm_watch(notes->watcher, held->items[i].watch);
        free(held->items[i].path);
    }
    free(held->items);
    *held = (struct held_files){ 0 };
}

void notes_free(struct notes *notes)
{
    free_held(notes, &notes->held);
    free(take_pointer(&notes->spans));
    close_fd(&notes->timer);
    close_fd(&notes->watcher);
}

void notes_start_timer(struct notes *notes)
{
    notes->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
}

static void schedule(struct notes *notes)
{
    int64_t wait = notes->returned ? 1 : NOTE_DELAY_MS;

    if (notes->due || notes->timer < 0)
        return;
    if (notes->rest_until - now_ms() > wait)
        wait = notes->rest_until - now_ms();
    timerfd_settime(notes->timer, 0, &(struct itimerspec){ .it_value = { wait / 1000, wait % 1000 * 1000000 } }, NULL);
    notes->due = true;
}

void notes_expect(struct notes *notes, off_t from, off_t to)
{
    struct span *last = NULL;

    if (notes->span_count)
        last = &notes->spans[notes->span_count - 1];
    if (from == to)
        return;
    if (!notes->owing)
        notes->journal->shared->unnoted++;
    notes->owing = true;
    if (last && last->to == from)
        last->to = to;
    else if (array_grow(&notes->spans, notes->span_count, sizeof(*last)) == 0)
        notes->spans[notes->span_count++] = (struct span){ from, to };
    else
        notes->journal->shared->needs_review = true;
    schedule(notes);
}

off_t notes_backlog(const struct notes *notes)
{
    if (!notes->span_count)
        return 0;
    return notes->spans[notes->span_count - 1].to - notes->spans[0].from;
}

struct note_word note_word_for(struct path_opener *opener, const char *path, const struct file_state *state)
{
    auto_close int fd = -1;
    uint32_t fingerprint = 0;
    struct note_word word = { "" };

    if (S_ISREG(state->mode) && text_equal(path_name(path), "index"))
        fd = path_opener_file(opener, path);
    if (fd >= 0)
        fingerprint = git_index_fingerprint(fd);
    if (fingerprint)
        snprintf(word.text, sizeof(word.text), OTHER_INDEX "%x", fingerprint);
    return word;
}

static uint64_t path_key(const char *path)
{
    return hash_bytes(0, path, strlen(path));
}

static struct held_file *held_earlier(const struct round *round, const char *path, const struct file_state *state)
{
    const uint64_t *place = number_map_find(&round->earlier, path_key(path));
    struct held_file *held;

    if (!place)
        return NULL;
    held = &round->notes->held.items[*place - 1];
    return held->key == file_state_key(state) ? held : NULL;
}

/*
 * Closing an inotify descriptor takes the kernel some 10 ms. So while somebody waits for the run, a file is watched
 * only once it has been open for a while, or if it is a database.
 */
static int watch(struct round *round, const char *path, unsigned rounds)
{
    struct notes *notes = round->notes;
    auto_close int fd = -1;

    if (!notes->returned && rounds < ROUNDS_UNTIL_WATCH)
        fd = path_opener_file(&round->opener, path);
    if (fd >= 0 && !sqlite_database_size(fd))
        return -1;
    if (notes->watcher < 0)
        notes->watcher = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    return inotify_add_watch(notes->watcher, path, IN_CLOSE_WRITE | IN_DONT_FOLLOW);
}

/*
 * The run still has the file open. If writers have closed it as often as the run has opened it, one of them was not
 * the run.
 */
static void hold(struct round *round, const char *path, const struct file_state *state, struct known_file *file)
{
    struct held_file *earlier = held_earlier(round, path, state);
    struct held_file held = { .key = file_state_key(state),
                              .fingerprint = contents_fingerprint(state),
                              .rounds = earlier ? earlier->rounds + 1 : 0 };
    uint32_t descriptors = writer_of(&round->writers, state).descriptors;

    held.watch = watch(round, path, held.rounds);
    if (earlier && earlier->watch >= 0 && earlier->watch == held.watch) {
        bool by_another = earlier->closes && earlier->closes >= file->opens && file->opens < MANY_OPENS;

        if (by_another && earlier->fingerprint != held.fingerprint) {
            journal_add(round->notes->journal, RECORD_FOREIGN, NULL, path, NULL);
            *file = (struct known_file){ .opens = file->opens, .described = true };
        } else {
            held.fingerprint = earlier->fingerprint;
        }
        if (file->opens < MANY_OPENS) {
            if (earlier->closes < file->opens)
                file->opens = file->opens - earlier->closes;
            else
                file->opens = 1;
        }
        earlier->watch = -1;
    } else {
        if (held.watch >= 0 && descriptors < file->opens)
            file->opens = descriptors;
        round->look_again = true;
    }
    held.path = strdup(path);
    if (held.path && array_grow(&round->held.items, round->held.count, sizeof(held)) == 0)
        round->held.items[round->held.count++] = held;
    else
        free(held.path);
}

static int64_t processor_microseconds(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

static void find_writers(struct round *round)
{
    struct notes *notes = round->notes;
    int64_t start = processor_microseconds(), share = notes->returned ? RETURNED_SHARE : RUNNING_SHARE;

    number_map_free(&round->writers);
    writers_find_own(&round->writers);
    notes->rest_until = now_ms() + (processor_microseconds() - start) * share / 1000;
}

/*
 * The broker closes its copy of a descriptor a moment after the caller has got it. When the command returns, that must
 * neither put a note off nor count as an opening, as the user's next edit may follow at once.
 */
static bool is_held(struct round *round, const struct file_state *state)
{
    struct file_writer writer = writer_of(&round->writers, state);

    while (round->moment == NOTE_AT_RETURN && writer.pid == getpid() && round->waits++ < MAX_HANDOVER_WAITS) {
        poll(NULL, 0, 1);
        find_writers(round);
        writer = writer_of(&round->writers, state);
    }
    return writer.pid;
}

/* For a file that the run no longer has open. */
static bool was_closed_by_another(const struct round *round, const char *path, const struct file_state *state,
                                  struct known_file file)
{
    const struct held_file *earlier = held_earlier(round, path, state);

    return earlier && file.opens && file.opens < MANY_OPENS && earlier->closes > file.opens;
}

static void note_file(struct round *round, const char *path)
{
    struct notes *notes = round->notes;
    struct file_details details;
    struct file_state state;
    struct known_file file;
    struct note_word word;
    bool is_own;

    if (path_opener_state(&round->opener, path, &state, &details) < 0)
        return;
    file = known_get(notes->known, details.key);
    is_own =
        known_is_unnoted(notes->known, file) || (file.deferred && file.fingerprint == contents_fingerprint(&state));
    if (is_own && is_held(round, &state)) {
        hold(round, path, &state, &file);
        file.deferred = false;
        known_carry_over(notes->known, details.key, file);
        return;
    }
    /* A change through another name would leave the note for this one out of date. */
    if (is_own && !notes->returned && round->moment == NOTE_MEANWHILE && !S_ISDIR(state.mode) && details.links > 1) {
        if (!file.deferred || file.fingerprint)
            file.fingerprint = contents_fingerprint(&state);
        file.deferred = notes->has_deferred = true;
        known_set(notes->known, details.key, file);
        return;
    }
    /* It may have been written and closed during a wait. */
    if (round->waits && path_opener_state(&round->opener, path, &state, NULL) < 0)
        return;
    word = note_word_for(&round->opener, path, &state);
    if (is_own && was_closed_by_another(round, path, &state, file))
        is_own = false;
    if (!is_own && S_ISREG(state.mode) && !*word.text)
        journal_add(notes->journal, RECORD_FOREIGN, NULL, path, NULL);
    journal_add(notes->journal, RECORD_AFTER, &state, path, word.text);
    if (!is_own)
        return;
    file.fingerprint = contents_fingerprint(&state);
    file.deferred = false;
    file.opens = 0;
    known_touch(notes->known, details.key, file);
}

/* The files that wait for a note, with their paths brought up to date. */
static int read_unnoted(struct round *round, struct change_tree *tree)
{
    struct notes *notes = round->notes;
    const struct journal *journal = notes->journal;
    bool whole = notes->has_deferred && round->moment != NOTE_MEANWHILE;
    int r = 0;

    if (whole)
        r = journal_read_span(journal->fd, sizeof(JOURNAL_HEADER) - 1, journal->shared->size, NULL, tree);
    for (size_t i = 0; r == 0 && i < notes->held.count; i++) {
        const char *path = notes->held.items[i].path;
        uint64_t *place = number_map_add(&round->earlier, path_key(path));

        if (!place)
            return -ENOMEM;
        *place = i + 1;
        if (!whole)
            r = change_tree_add(tree, &(struct record){ .type = RECORD_TOUCHED, .path = path, .other = "" });
    }
    for (size_t i = 0; r == 0 && !whole && i < notes->span_count; i++)
        r = journal_read_span(journal->fd, notes->spans[i].from, notes->spans[i].to, NULL, tree);
    if (r < 0)
        return r;
    return change_tree_finish(tree);
}

static void note_all(struct round *round)
{
    auto_change_tree tree = { 0 };
    auto_buf path = { 0 };
    bool has_writers = round->moment == NOTE_AT_END;

    if (read_unnoted(round, &tree) < 0) {
        round->notes->journal->shared->needs_review = true;
        return;
    }
    for (size_t i = 0; i < tree.count; i++) {
        const struct node *node = tree.nodes[i];

        buf_cut(&path, 0);
        if (!node->touched || node->after_mode || !node_path_now(node, &path))
            continue;
        if (!has_writers)
            find_writers(round);
        has_writers = true;
        note_file(round, path.data);
    }
}

static void take_locked(struct notes *notes, enum note_moment moment)
{
    struct round round = { .notes = notes, .moment = moment, .opener.folder = -1 };

    notes->due = false;
    note_all(&round);
    journal_commit_notes(notes->journal);
    known_next_round(notes->known);
    notes->has_deferred &= moment == NOTE_MEANWHILE;
    notes->span_count = 0;
    free_held(notes, &notes->held);
    notes->held = round.held;
    if (round.look_again)
        schedule(notes);
    if (notes->owing && !notes->held.count && !notes->has_deferred) {
        notes->owing = false;
        notes->journal->shared->unnoted--;
    }
    number_map_free(&round.writers);
    number_map_free(&round.earlier);
    path_opener_free(&round.opener);
}

static void count_closes(struct notes *notes)
{
    struct inotify_event event;

    /* An event of a watched file has no name after it. */
    while (notes->watcher >= 0 && read(notes->watcher, &event, sizeof(event)) == sizeof(event)) {
        for (size_t i = 0; (event.mask & IN_CLOSE_WRITE) && i < notes->held.count; i++)
            notes->held.items[i].closes += notes->held.items[i].watch == event.wd;
    }
}

void notes_take(struct notes *notes, enum note_moment moment)
{
    bool is_locked = notes->journal->fd >= 0 && journal_lock(notes->journal) == 0;

    if (moment == NOTE_AT_RETURN) {
        notes->returned = true;
        notes->rest_until = 0;
    }
    if (!is_locked)
        return;
    count_closes(notes);
    take_locked(notes, moment);
    if (moment == NOTE_AT_END)
        known_free(notes->known);
    journal_unlock(notes->journal);
}

void notes_handle_event(struct notes *notes)
{
    uint64_t expirations;
    bool is_time = read(notes->timer, &expirations, sizeof(expirations)) > 0;

    count_closes(notes);
    if (journal_lock(notes->journal) < 0)
        return;
    if (is_time)
        take_locked(notes, NOTE_MEANWHILE);
    else if (notes->held.count)
        schedule(notes);
    journal_unlock(notes->journal);
}
