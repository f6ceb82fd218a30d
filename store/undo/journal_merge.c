#include "store/undo/journal_merge.h"

#include "base/io.h"
#include "store/undo/hard_links.h"

#define NANOSECONDS 1000000000LL

struct source {
    const struct set_member *member;
    uint32_t number; /* its member's place plus one */
    int64_t time;    /* of its next record */
    int64_t floor;   /* a run that was undone and redone has made all its changes again then */
    struct journal_cursor cursor;
    size_t next_undone;
};

struct merge {
    int runs;
    struct path_choice *choice;
    struct change_tree *tree;
    struct hard_links links;
    struct source *sources; /* by their first times: those that have ended, those that are open, and the rest */
    size_t count, ended, opened;
};

static void close_source(struct source *source)
{
    close_fd(&source->cursor.fd);
    journal_cursor_free(&source->cursor);
}

static void merge_free(struct merge *merge)
{
    for (size_t i = merge->ended; i < merge->opened; i++)
        close_source(&merge->sources[i]);
    free(merge->sources);
    hard_links_free(&merge->links);
}

static int64_t start_of(const char *id)
{
    struct timespec start = run_id_time(id);

    return start.tv_sec * NANOSECONDS + start.tv_nsec;
}

static int by_time(const void *a, const void *b)
{
    const struct source *first = a, *second = b;
    int64_t one = LARGER(first->time, first->floor), other = LARGER(second->time, second->floor);

    if (one != other)
        return one < other ? -1 : 1;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return (first->number > second->number) - (first->number < second->number);
}

static int open_source(struct merge *merge, struct source *source)
{
    const struct set_member *member = source->member;
    auto_close int folder = -1;

    source->cursor = (struct journal_cursor){ .fd = -1, .at = member->info.start, .end = member->info.length };
    merge->tree->runs[source->number].is_under_way = true;
    if (member->info.length <= member->info.start)
        return 0;
    folder = open_folder(merge->runs, member->id);
    if (folder < 0)
        return folder;
    source->cursor.fd = openat(folder, JOURNAL_FILE, O_RDONLY | O_CLOEXEC);
    return SMALLER(or_errno(source->cursor.fd), 0);
}

static bool is_undone(struct source *source, off_t offset)
{
    const struct journal_spans *undone = &source->member->marks.undone;

    while (source->next_undone < undone->count && undone->items[source->next_undone].to <= offset)
        source->next_undone++;
    return source->next_undone < undone->count && undone->items[source->next_undone].from <= offset;
}

static int add_record(struct merge *merge, const struct record *record, struct journal_span span)
{
    int r = hard_links_add_record(&merge->links, merge->tree, record);

    if (r < 0 || !merge->choice)
        return r;
    return path_choice_note(merge->choice, merge->tree, record, span);
}

/* Adds its records up to the next time. 1 if it has more, 0 at its end, or -errno. */
static int advance(struct merge *merge, struct source *source)
{
    merge->tree->run = source->number;
    for (;;) {
        off_t from = source->cursor.at;
        struct record record;
        int r = journal_cursor_read(&source->cursor, &source->member->info, &record);

        if (r <= 0)
            return r;
        if (record.type == RECORD_TIME) {
            source->time = LARGER(source->time, strtoll(record.path, NULL, 10));
            return 1;
        }
        if (!is_undone(source, from))
            r = add_record(merge, &record, (struct journal_span){ from, source->cursor.at });
        if (r < 0)
            return r;
    }
}

static int take_next_step(struct merge *merge)
{
    struct source *sources = merge->sources, *next = &sources[merge->ended];
    int r;

    for (size_t i = merge->ended + 1; i <= merge->opened && i < merge->count; i++)
        if (by_time(&sources[i], next) < 0)
            next = &sources[i];
    if (next == &sources[merge->opened])
        return open_source(merge, &sources[merge->opened++]);
    r = advance(merge, next);
    if (r != 0)
        return SMALLER(r, 0);
    merge->tree->runs[next->number].is_under_way = next->member->is_live;
    close_source(next);
    *next = sources[merge->ended++];
    return 0;
}

int journals_merge(const struct run_set *set, int runs, struct path_choice *choice, struct change_tree *tree)
{
    CLEANUP(merge_free)
    struct merge merge = { .runs = runs, .links.runs = runs, .choice = choice, .tree = tree, .count = set->count };

    merge.sources = calloc(set->count + 1, sizeof(struct source));
    tree->runs = calloc(set->count + 1, sizeof(struct tree_run));
    if (!merge.sources || !tree->runs)
        return -ENOMEM;
    for (size_t i = 0; i < set->count; i++) {
        const struct set_member *member = &set->members[i];

        merge.sources[i] = (struct source){ .member = member,
                                            .number = (uint32_t)i + 1,
                                            .time = start_of(member->id),
                                            .floor = start_of(member->marks.redone_by) };
        tree->runs[i + 1].id = member->id;
        if (!member->is_live)
            tree->runs[i + 1].last_sign_of_life = &member->info.modified;
    }
    qsort(merge.sources, merge.count, sizeof(struct source), by_time);
    while (merge.ended < merge.count) {
        int r = take_next_step(&merge);

        if (r < 0)
            return r;
    }
    return 0;
}
