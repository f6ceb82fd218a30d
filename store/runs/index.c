#include "store/runs/index.h"

#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "store/runs/pruned_runs.h"
#include "store/runs/work_trees.h"

/* The blocks of run_facts.h follow, in this machine's byte order. In another order, they fail their checksums. */
#define INDEX_VERSION "1"
#define HEADER "stile index " INDEX_VERSION "\n\0\0"
#define HEADER_SIZE (sizeof(HEADER) - 1)

/* Fewer runs take no time to read. */
#define WORTH_SAVING 32

/* So many changes take as long to read as one more run. */
#define CHANGES_LIKE_A_RUN 100

_Static_assert(HEADER_SIZE % sizeof(uint64_t) == 0, "the blocks must be aligned");

void index_free(struct run_index *index)
{
    for (size_t i = 0; i < index->count; i++)
        if (index->entries[i].is_fresh)
            free((void *)index->entries[i].facts);
    free(index->entries);
    strv_free(&index->new_names);
    number_map_free(&index->kinships);
    if (index->stored)
        munmap((void *)index->stored, index->stored_size);
    close_fd(&index->runs);
    *index = (struct run_index){ .runs = -1 };
}

static int open_file(const struct world *world, int flags)
{
    auto_free char *path = state_file_path(world, INDEX_FILE);

    if (!path)
        return -ENOMEM;
    return or_errno(open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

/* The file only ever grows or is replaced, so what is mapped stays there. */
static bool map_file(struct run_index *index)
{
    auto_close int fd = open_file(&index->setup->world, O_RDONLY);
    struct stat st;
    void *bytes;

    if (fd < 0 || fstat(fd, &st) < 0 || !S_ISREG(st.st_mode) || st.st_size < (off_t)HEADER_SIZE)
        return false;
    bytes = mmap(NULL, (size_t)st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    index->stored = bytes;
    index->stored_size = (size_t)st.st_size;
    return memcmp(bytes, HEADER, HEADER_SIZE) == 0;
}

static int add_entry(struct run_index *index, struct index_entry entry)
{
    if (array_grow(&index->entries, index->count, sizeof(entry)) < 0)
        return -ENOMEM;
    index->entries[index->count++] = entry;
    return 0;
}

/* Each counts as gone until its folder is seen. `places` leads from a name to its entry's place plus one. */
static int read_file(struct run_index *index, struct number_map *places)
{
    index->is_damaged = !map_file(index);
    for (size_t at = HEADER_SIZE; !index->is_damaged && at < index->stored_size;) {
        const struct run_facts *facts = (const void *)(index->stored + at);
        uint64_t *place;

        index->is_damaged = !run_facts_are_sound(facts, index->stored_size - at);
        if (index->is_damaged)
            break;
        at += facts->size;
        place = number_map_add(places, run_id_key(facts->id));
        if (!place)
            return -ENOMEM;
        /* Two readers may have added the same run. */
        if (!*place && add_entry(index, (struct index_entry){ .id = facts->id, .is_gone = true }) < 0)
            return -ENOMEM;
        if (!*place)
            *place = index->count;
        index->entries[*place - 1].facts = facts;
    }
    return 0;
}

static int read_folder(struct run_index *index, const struct number_map *places)
{
    auto_closedir DIR *folder = open_folder_at(index->runs, ".");

    if (!folder)
        return last_error();
    for (const char *name; (name = next_name(folder));) {
        struct strv *names = &index->new_names;
        const uint64_t *place;

        if (strlen(name) != RUN_ID_SIZE - 1)
            continue;
        place = number_map_find(places, run_id_key(name));
        if (place)
            index->entries[*place - 1].is_gone = false;
        if (place || !is_run_name(name))
            continue;
        if (strv_add(names, name) < 0 ||
            add_entry(index, (struct index_entry){ .id = names->items[names->count - 1] }) < 0)
            return -ENOMEM;
    }
    return 0;
}

static int by_id(const void *a, const void *b)
{
    return strcmp(((const struct index_entry *)a)->id, ((const struct index_entry *)b)->id);
}

/* All but the last few are in order as a rule, and only the stretch that those belong in is sorted. */
static void sort_entries(struct run_index *index)
{
    struct index_entry *entries = index->entries;
    size_t sorted = 1;

    while (sorted < index->count && by_id(&entries[sorted - 1], &entries[sorted]) < 0)
        sorted++;
    for (size_t i = sorted; i < index->count; i++)
        while (sorted > 0 && by_id(&entries[sorted - 1], &entries[i]) > 0)
            sorted--;
    if (sorted < index->count)
        qsort(entries + sorted, index->count - sorted, sizeof(*entries), by_id);
}

int index_open(struct run_index *index, const struct setup *setup, struct error *error)
{
    auto_number_map places = { 0 };
    int r = store_open(&setup->world);

    index->setup = setup;
    if (r == -ENOENT)
        return 0;
    if (r >= 0) {
        index->runs = r;
        r = read_file(index, &places);
    }
    if (r >= 0)
        r = read_folder(index, &places);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the runs in stile's state folder");
    sort_entries(index);
    return 0;
}

int index_load(struct run_index *index, struct index_entry *entry, struct error *error)
{
    struct run_facts *facts;
    int r;

    if (entry->is_gone)
        return 0;
    /* What the file has of a run that was gone, and has been put back, is not enough. */
    if (entry->facts && (entry->is_fresh || !(entry->facts->flags & RUN_HAS_NO_START)))
        return 1;
    r = run_facts_read(&index->setup->world, index->runs, entry->id, &facts);
    entry->is_gone = r == -ENOENT;
    if (entry->is_gone)
        return 0;
    if (r < 0)
        return fail_with_cause(error, r, "cannot read run %s", entry->id);
    entry->facts = facts;
    entry->is_fresh = true;
    return 1;
}

int index_load_all(struct run_index *index, struct error *error)
{
    for (size_t i = 0; i < index->count; i++) {
        int r = index_load(index, &index->entries[i], error);

        if (r < 0)
            return r;
    }
    return 0;
}

/* What is live or damaged is read again each time. So is, for a day, what has not said that it has ended. */
static bool is_worth_storing(const struct index_entry *entry)
{
    const struct run_facts *facts = entry->facts;

    if (!facts || (facts->flags & (RUN_IS_LIVE | RUN_HAS_NO_START | RUN_IS_UNREADABLE | RUN_WAS_READ_IN_PART)))
        return false;
    if (*run_text(facts, RUN_OUTCOME) && !(facts->flags & RUN_IS_UNSEALED))
        return true;
    return time(NULL) - facts->last_activity > DAY_SECONDS;
}

/* A run that is gone is remembered for as long as its task has others, so that the turns keep their numbers. */
static void add_gone_run(struct buf *out, const struct run_facts *facts, const struct number_map *tasks)
{
    auto_free struct run_facts *reduced = NULL;

    if (!facts || !facts->task_key || (tasks && !number_map_find(tasks, facts->task_key)))
        return;
    reduced = run_facts_reduce(facts);
    if (reduced)
        buf_add(out, reduced, reduced->size);
    out->failed |= !reduced;
}

/* `tasks` has the keys of those with a stored run, or is NULL if they are not all known. */
static void write_anew(const struct run_index *index, const struct number_map *tasks)
{
    auto_close int state = state_open_folder(&index->setup->world, "", false);
    auto_buf bytes = { 0 };

    buf_add(&bytes, HEADER, HEADER_SIZE);
    for (size_t i = 0; i < index->count; i++) {
        const struct index_entry *entry = &index->entries[i];

        if (entry->is_gone)
            add_gone_run(&bytes, entry->facts, tasks);
        else if (is_worth_storing(entry))
            buf_add(&bytes, entry->facts, entry->facts->size);
    }
    if (bytes.failed || (!index->stored && bytes.length == HEADER_SIZE))
        return;
    if (!index->stored || bytes.length != index->stored_size || memcmp(bytes.data, index->stored, bytes.length) != 0)
        replace_file_at(state, INDEX_FILE, bytes.data, bytes.length, 0600);
}

void index_save(struct run_index *index)
{
    auto_close int fd = -1;
    auto_buf bytes = { 0 };
    size_t count = 0;

    for (size_t i = 0; i < index->count; i++) {
        const struct index_entry *entry = &index->entries[i];

        if (!entry->is_fresh || !is_worth_storing(entry))
            continue;
        count += 1 + entry->facts->changes / CHANGES_LIKE_A_RUN;
        if (!index->is_damaged)
            buf_add(&bytes, entry->facts, entry->facts->size);
    }
    if (count < WORTH_SAVING || bytes.failed || index->is_saved)
        return;
    index->is_saved = true;
    if (index->is_damaged) {
        write_anew(index, NULL);
        return;
    }
    /* A block that is cut short fails its checksum, and the next reader writes the file anew. */
    fd = open_file(&index->setup->world, O_WRONLY | O_APPEND);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        write_all(fd, bytes.data, bytes.length);
}

/* Adds the key of its task, if it is stored and has one. */
static int note_task(struct run_index *index, struct index_entry *entry, struct number_map *tasks)
{
    auto_close int folder = entry->facts ? -1 : open_folder(index->runs, entry->id);
    struct error error;
    uint64_t key;
    int r;

    if (!entry->facts && run_has_huge_journal(folder)) {
        auto_json *start = store_read_start(folder);

        key = run_task_key(start);
    } else {
        r = index_load(index, entry, &error);
        if (r <= 0)
            return r;
        key = entry->facts->task_key;
    }
    if (key && !number_map_add(tasks, key))
        return -ENOMEM;
    return 0;
}

int index_refresh(const struct setup *setup, struct number_map *tasks)
{
    auto_run_index(index);
    struct error error;
    int r = index_open(&index, setup, &error);

    for (size_t i = 0; r >= 0 && i < index.count; i++)
        r = note_task(&index, &index.entries[i], tasks);
    if (r < 0)
        return r;
    if (index.stored || tasks->count || index.count >= WORTH_SAVING)
        write_anew(&index, tasks);
    return 0;
}

static enum kinship judge_kinship(const struct setup *setup, const struct run_facts *facts)
{
    auto_json *projects = json_loads(run_text(facts, RUN_PROJECTS), 0, NULL);

    if (start_belonging(projects, setup) != BELONGS_ELSEWHERE ||
        started_in_inner_project(projects, run_text(facts, RUN_CWD), setup))
        return KIN_SAME;
    if (started_in_work_tree_beside(projects, setup))
        return KIN_WORK_TREE;
    return KIN_NONE;
}

/* Runs with the same key have the same kinship: it tells their projects, and which of ours hold their `cwd`. */
static uint64_t kinship_key(const struct setup *setup, const struct run_facts *facts)
{
    const struct strv *ours = &setup->policy.projects;
    uint64_t key = facts->projects_key;

    for (size_t i = 0; i < ours->count; i++)
        if (path_within(run_text(facts, RUN_CWD), ours->items[i]))
            key = key * 131 + i + 1;
    return key;
}

enum kinship index_kinship(struct run_index *index, const struct run_facts *facts)
{
    const struct setup *setup = index->setup;
    uint64_t *known;

    /* Passing over a log whose start is damaged would have `log verify` vouch for an older one. */
    if (facts->flags & RUN_HAS_NO_START)
        return facts->flags & RUN_HAS_EMPTY_LOG ? KIN_NONE : KIN_SAME;
    if (!setup->policy.projects.count)
        return setup->world.cwd && text_equal(run_text(facts, RUN_CWD), setup->world.cwd) ? KIN_SAME : KIN_NONE;
    known = number_map_add(&index->kinships, kinship_key(setup, facts));
    if (!known)
        return judge_kinship(setup, facts);
    if (!*known)
        *known = judge_kinship(setup, facts) + 1;
    return (enum kinship)(*known - 1);
}

/* `found` is the latest run that has the name. */
static int refuse_ambiguous(const struct run_index *index, const struct index_entry *found, const char *name,
                            struct error *error)
{
    for (const struct index_entry *entry = index->entries; entry < found; entry++)
        if (!entry->is_gone && run_is_named(entry->id, name))
            return fail(error, -EINVAL, "%s names both %s and %s; give the whole name", name, entry->id, found->id);
    return 0;
}

int index_find_run(struct run_index *index, const char *name, char id[RUN_ID_SIZE], struct error *error)
{
    for (size_t i = index->count; i-- > 0;) {
        struct index_entry *entry = &index->entries[i];
        int r = !entry->is_gone;

        if (name && !run_is_named(entry->id, name))
            continue;
        if (!name)
            r = index_load(index, entry, error);
        else if (r && refuse_ambiguous(index, entry, name, error) < 0)
            r = -EINVAL;
        if (r < 0)
            return r;
        if (r == 0 || (!name && index_kinship(index, entry->facts) != KIN_SAME))
            continue;
        r = store_open_run(&index->setup->world, entry->id);
        if (r < 0)
            continue;
        copy_text(id, RUN_ID_SIZE, entry->id);
        return r;
    }
    if (!name)
        return fail(error, -ENOENT, "no run of this project is stored");
    if (pruned_runs_find_named(&index->setup->world, name, id))
        return fail(error, -ESTALE, "run %s was pruned, by history.maxDays or history.maxMiB", id);
    return fail(error, -ENOENT, "there is no run %.80s, or it was pruned; see stile log list", name);
}

int store_find_run(const struct setup *setup, const char *name, char id[RUN_ID_SIZE], struct error *error)
{
    auto_run_index(index);
    int r = index_open(&index, setup, error);

    if (r < 0)
        return r;
    return index_find_run(&index, name, id, error);
}
