#include "store/undo/shed.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/number_map.h"
#include "base/text.h"
#include "policy/paths/coverage.h"
#include "store/undo/git_ignore_helper.h"
#include "store/undo/kept_set.h"
#include "store/undo/reader.h"

#define LARGE_BYTES (1024 * 1024)

enum worth {
    WORTH_ORDINARY, /* also a file that the journal does not explain */
    WORTH_IGNORED,
    WORTH_BUILD_OUTPUT,
    WORTH_SPARED,
    WORTHS,
};

_Static_assert(WORTHS - 1 <= KEPT_SET_MARKS, "a worth must fit the marks of a kept set");

/* One large file, or all the small ones of one worth in a run. */
struct lot {
    struct stored_run *run;
    struct kept_name name; /* empty for the small ones */
    enum worth worth;
    uint64_t bytes;
    bool is_superseded; /* other runs have kept both an earlier and a later version of the file */
    bool has_later_version;
    bool is_recent;
};

struct shedder {
    struct pruning *pruning;
    enum shedding kind;
    uint64_t large;
    struct lot *lots;
    size_t count;
    struct number_map seen; /* from a large file's name to its earliest lot so far: the place plus one, or 0 for none */
};

static bool is_recent(const struct stored_run *run)
{
    return difftime(time(NULL), run->ended) < DAY_SECONDS;
}

static enum worth worth_of(const struct shedder *shedder, const struct stored_run *run,
                           struct git_ignore_helper *helper, const struct node *node)
{
    auto_buf path = { 0 };
    const char *project = path_before(node, &path) ? policy_project_of(helper->policy, path.data) : NULL;
    bool is_ignored = project && git_ignores(helper, path.data);

    if (is_ignored && looks_like_build_output(&shedder->pruning->setup->world, project, path.data))
        return WORTH_BUILD_OUTPUT;
    /* It is the user's own rather than some run's, and all such files together fitted the disk yesterday. */
    if (is_recent(run) && (double)node->original->state.seconds < (double)run->ended - DAY_SECONDS)
        return WORTH_SPARED;
    return is_ignored ? WORTH_IGNORED : WORTH_ORDINARY;
}

static void appraise_story(const struct shedder *shedder, const struct stored_run *run, const struct story *story,
                           const struct policy *policy, struct kept_set *worths)
{
    struct git_ignore_helper helper;

    git_ignore_helper_init(&helper, policy);
    for (size_t i = 0; i < story->count; i++) {
        const struct node *node = story->nodes[i];
        enum worth worth;

        if (node_needs_contents(node))
            worth = worth_of(shedder, run, &helper, node);
        else
            worth = WORTH_ORDINARY;
        if (worth)
            kept_set_add(worths, node_kept_name(node).text, worth);
    }
    git_ignore_helper_free(&helper);
}

/* From the name of each kept file to its worth. */
static void appraise(const struct shedder *shedder, const struct stored_run *run, int folder, struct kept_set *worths)
{
    auto_close int fd = openat(folder, JOURNAL_FILE, O_RDONLY | O_CLOEXEC);
    auto_journal_outline outline = { 0 };
    auto_story story = { 0 };
    struct policy policy = { 0 };
    struct error error;

    if (journal_read_outline(fd, &outline, &error) < 0 ||
        journal_read_span(fd, outline.start, outline.length, NULL, &story) < 0 || story_finish(&story) < 0)
        return;
    for (size_t i = 0; i < outline.project_count; i++)
        strv_add(&policy.projects, outline.projects[i].path);
    appraise_story(shedder, run, &story, &policy, worths);
    strv_free(&policy.projects);
}

/* Shows `visit` each kept file of a run as a lot of its own, with no name unless it is large. */
static void for_each_kept(struct shedder *shedder, struct stored_run *run, void *context,
                          void (*visit)(struct shedder *, const struct lot *, int kept, const char *name, void *))
{
    auto_close int folder = openat(shedder->pruning->runs, run->id, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    auto_closedir DIR *kept = open_folder_at(folder, KEPT_FOLDER);
    auto_kept_set worths = { 0 };
    bool is_appraised = false;

    for (const char *name; kept && (name = next_name(kept));) {
        struct lot lot = { .run = run, .is_recent = is_recent(run) };
        const uint64_t *worth;
        struct stat st;

        if (fstatat(dirfd(kept), name, &st, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(st.st_mode) || !room_taken(&st))
            continue;
        if (!is_appraised)
            appraise(shedder, run, folder, &worths);
        is_appraised = true;
        worth = kept_set_find(&worths, name);
        if (worth)
            lot.worth = (enum worth)(*worth & KEPT_SET_MARKS);
        else
            lot.worth = WORTH_ORDINARY;
        lot.bytes = room_taken(&st);
        if (lot.bytes >= shedder->large && lot.worth != WORTH_BUILD_OUTPUT)
            copy_text(lot.name.text, sizeof(lot.name.text), name);
        visit(shedder, &lot, dirfd(kept), name, context);
    }
}

static bool offer(struct shedder *shedder, const struct lot *lot)
{
    bool is_wanted;

    if (shedder->kind == SHED_BUILD_OUTPUT)
        is_wanted = lot->worth == WORTH_BUILD_OUTPUT && lot->bytes;
    else
        is_wanted = lot->worth < WORTH_BUILD_OUTPUT && lot->bytes >= shedder->large && !lot->run->is_newest;
    if (!is_wanted || array_grow(&shedder->lots, shedder->count, sizeof(*lot)) < 0)
        return false;
    shedder->lots[shedder->count++] = *lot;
    return true;
}

static void sort_into_lots(struct shedder *shedder, const struct lot *file, int kept, const char *name, void *context)
{
    struct lot *small = context, lot = *file;
    uint64_t *earliest;

    (void)kept;
    if (!*lot.name.text || lot.worth == WORTH_SPARED) {
        lot.bytes += small[lot.worth].bytes;
        lot.name = (struct kept_name){ "" };
        small[lot.worth] = lot;
        return;
    }
    lot.has_later_version = number_map_find(&shedder->seen, kept_name_key(name));
    earliest = number_map_add(&shedder->seen, kept_name_key(name));
    if (earliest && *earliest)
        shedder->lots[*earliest - 1].is_superseded = shedder->lots[*earliest - 1].has_later_version;
    if (offer(shedder, &lot) && earliest)
        *earliest = shedder->count;
}

static void survey(struct shedder *shedder, struct stored_run *run)
{
    struct lot small[WORTHS] = { 0 };

    for_each_kept(shedder, run, small, sort_into_lots);
    for (int worth = 0; worth < WORTHS; worth++)
        if (small[worth].run)
            offer(shedder, &small[worth]);
    if (shedder->kind == SHED_BUILD_OUTPUT && small[WORTH_SPARED].bytes) {
        run->must_stay = true;
        pruning_discount(shedder->pruning, run, small[WORTH_SPARED].bytes);
    }
}

static int least_valuable_first(const void *a, const void *b)
{
    const struct lot *first = a, *second = b;
    int larger = __builtin_clzll(first->bytes) - __builtin_clzll(second->bytes);

    if (first->is_superseded != second->is_superseded)
        return first->is_superseded ? -1 : 1;
    if (first->is_recent != second->is_recent)
        return first->is_recent ? 1 : -1;
    if (first->worth != second->worth)
        return first->worth > second->worth ? -1 : 1;
    if (larger)
        return larger;
    return (first->run > second->run) - (first->run < second->run);
}

static void remove_if_in_lot(struct shedder *shedder, const struct lot *file, int kept, const char *name, void *context)
{
    const struct lot *lot = context;

    (void)shedder;
    if (file->worth == lot->worth && !*file->name.text)
        unlinkat(kept, name, 0);
}

static void remove_lot(struct shedder *shedder, struct lot *lot)
{
    struct pruning *pruning = shedder->pruning;
    auto_close int folder = openat(pruning->runs, lot->run->id, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    auto_close int kept = openat(folder, KEPT_FOLDER, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    store_mark(folder, PRUNED_MARK);
    if (*lot->name.text)
        unlinkat(kept, lot->name.text, 0);
    else
        for_each_kept(shedder, lot->run, lot, remove_if_in_lot);
    pruning->result->shed_bytes += lot->bytes;
    pruning_discount(pruning, lot->run, lot->bytes);
}

void shed_kept_files(struct pruning *pruning, enum shedding kind)
{
    struct shedder shedder = { .pruning = pruning, .kind = kind, .large = LARGE_BYTES };

    if (pruning->limit / LARGE_SHARE < shedder.large)
        shedder.large = pruning->limit / LARGE_SHARE;
    for (size_t i = pruning->count; i-- > 0;)
        if (!pruning->items[i].is_exempt && !pruning->items[i].was_removed)
            survey(&shedder, &pruning->items[i]);
    if (shedder.count)
        qsort(shedder.lots, shedder.count, sizeof(*shedder.lots), least_valuable_first);
    for (size_t i = 0; i < shedder.count && pruning->total > pruning->limit; i++)
        remove_lot(&shedder, &shedder.lots[i]);
    free(shedder.lots);
    number_map_free(&shedder.seen);
}
