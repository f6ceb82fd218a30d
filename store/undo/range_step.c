#include "store/undo/range_step.h"

#include "base/path.h"
#include "base/text.h"
#include "store/undo/step_origin.h"

struct gathering {
    const struct step_request *request;
    const struct world *world;
    struct run_set *set;
    struct strv reversed; /* undos of sets that are members themselves, so that what they took back is needed too */
    struct error *error;
};

static void gathering_free(struct gathering *gathering)
{
    run_set_free(&gathering->set);
    strv_free(&gathering->reversed);
}

static int lacks_memory(const struct gathering *gathering)
{
    return fail_with_cause(gathering->error, -ENOMEM, "cannot list those runs");
}

static int add_gap(struct gathering *gathering, const char *id, const char *why)
{
    auto_buf sentence = { 0 };

    step_name_run(gathering->world, id, &sentence);
    buf_printf(&sentence, " %s", why);
    if (strv_adopt(&gathering->set->gaps, buf_take(&sentence)) < 0)
        return lacks_memory(gathering);
    return 0;
}

/* A work tree in the project that has been removed is a change like any other. */
static const char *why_misplaced(const struct setup *setup, const struct past_run *past)
{
    for (size_t i = 0; i < past->info.project_count; i++) {
        const struct journal_project *project = &past->info.projects[i];

        if (project->now ||
            (policy_project_of(&setup->policy, project->path) && setup->world.kind(project->path) == FILE_ABSENT))
            continue;
        if (project->path == past->lost_project)
            return "was made in a project that is no longer at its path";
        if (folder_belonging(project->path, project->identity, project->path) == BELONGS_TO_PREDECESSOR)
            return "was made in another folder that had this path";
    }
    return NULL;
}

/* `why` says what the journal lacks, or is NULL. */
static int add_member(struct gathering *gathering, struct past_run *past, const char *why)
{
    int r = 0;

    if (past->info.is_cut || past->info.broke_off)
        why = "has a journal that is not whole";
    if (!why)
        why = why_misplaced(gathering->request->setup, past);
    if (why)
        r = add_gap(gathering, past->id, why);
    if (r < 0 || (!why && past->journal < 0))
        return r;
    if (run_set_add(gathering->set, past) < 0)
        return lacks_memory(gathering);
    return 0;
}

/* 0 for a run that is gone. */
static int open_outline(const struct gathering *gathering, const char *id, struct past_run *past)
{
    int r = past_run_open_ignoring(past, gathering->world, id, &gathering->reversed);

    if (r == -ENOENT)
        return 0;
    if (r < 0)
        return fail_with_cause(gathering->error, r, "cannot open run %s", past->id);
    r = past_run_read_outline(past, gathering->request->setup, false, gathering->error);
    if (r < 0)
        return r;
    return 1;
}

/* For a run that was undone and redone by itself, the redo has what it takes. */
static int add_command(struct gathering *gathering, const char *id)
{
    const char *why = NULL;
    bool stands = true;
    auto_past_run(past);
    char next[RUN_ID_SIZE];

    copy_text(next, sizeof(next), id);
    for (int i = 0; i < MAX_UNDO_CHAIN && *next; i++, stands = !stands) {
        int r = open_outline(gathering, next, &past);

        if (r == 0 && i > 0 && stands)
            return add_gap(gathering, id, "was redone by a run that was pruned");
        if (r <= 0 || (stands && *past.marks.undone_by))
            return r;
        if (i == 0)
            why = past_run_why_unrecorded(&past);
        copy_text(next, sizeof(next), past.undone_by);
        if (stands && (!*next || past_run_went_on_after_undo(&past)))
            r = add_member(gathering, &past, why);
        if (r < 0)
            return r;
    }
    return 0;
}

static bool began_before(const struct gathering *gathering, const char *id)
{
    char origin[RUN_ID_SIZE];

    step_first_command(gathering->world, id, origin);
    return strcmp(origin, gathering->set->range.since) < 0;
}

/*
 * An undo or a redo since a time is a change since then, unless it only takes back what was done since then, or another
 * has reversed it. Returns 1 for one that is.
 */
static int reaches_back(struct gathering *gathering, const char *id)
{
    bool is_change = false;
    char at[RUN_ID_SIZE];

    copy_text(at, sizeof(at), id);
    for (int i = 0; i < MAX_UNDO_CHAIN && strcmp(at, gathering->set->range.since) >= 0; i++) {
        auto_close int folder = store_open_run(gathering->world, at);
        auto_json *start = store_read_start(folder);
        const json_t *covers = json_object_get(start, "covers");

        if (!*json_text(start, "undoes"))
            return 0;
        is_change = !is_change;
        for (size_t j = 0; is_change && j < json_array_size(covers); j++) {
            if (!began_before(gathering, text_or(json_string_value(json_array_get(covers, j)), at)))
                continue;
            if (strv_add(&gathering->reversed, at) < 0)
                return lacks_memory(gathering);
            return 1;
        }
        if (covers)
            return 0;
        copy_text(at, sizeof(at), json_text(start, "undoes"));
    }
    return is_change;
}

static int add_undo(struct gathering *gathering, const char *id)
{
    auto_past_run(past);
    int r = open_outline(gathering, id, &past);

    if (r <= 0 || *past.undone_by)
        return r;
    r = reaches_back(gathering, id);
    if (r <= 0)
        return r;
    return add_member(gathering, &past, NULL);
}

static int add_run(struct gathering *gathering, const struct run_facts *facts)
{
    if ((facts->flags & RUN_IS_LIVE) && strv_add(&gathering->set->live, facts->id) < 0)
        return lacks_memory(gathering);
    if (!(facts->flags & (RUN_HAS_JOURNAL | RUN_HAS_GAPS)))
        return 0;
    if (*run_text(facts, RUN_UNDOES))
        return add_undo(gathering, facts->id);
    return add_command(gathering, facts->id);
}

/* Whether a run that began at the entry's time could be part of the range. */
static bool is_within_time(const struct run_index *index, const struct range *range, const struct index_entry *entry)
{
    bool has_begun = false;

    if (strcmp(entry->id, range->since) < 0)
        return false;
    for (const struct index_entry *earlier = index->entries; range->task.key && earlier < entry; earlier++) {
        if (!earlier->facts || earlier->facts->task_key != range->task.key)
            continue;
        if (range->turn && earlier->turn > range->turn && !range->is_last_turn)
            return false;
        has_begun |= earlier->turn >= range->turn;
    }
    return has_begun || !range->task.key;
}

/* A log that has lost its start names no project and no task. */
static int add_nameless_run(struct gathering *gathering, const struct index_entry *entry)
{
    const struct range *range = &gathering->set->range;
    auto_past_run(past);
    int r;

    if (!is_within_time(gathering->request->index, range, entry))
        return 0;
    r = past_run_open(&past, gathering->world, entry->id);
    if (r == -ENOENT)
        return 0;
    if (r < 0)
        return add_gap(gathering, entry->id, "cannot be read");
    /* It may have been in its first moment. */
    if (past.start || store_run_is_live(past.folder) ||
        belonging_without_log(&past, gathering->request->setup) == BELONGS_ELSEWHERE)
        return 0;
    if (range->task.key)
        return add_gap(gathering, entry->id, "has a damaged log, and may be part of this task");
    return add_run(gathering, entry->facts);
}

static int add_entry(struct gathering *gathering, struct index_entry *entry)
{
    struct run_index *index = gathering->request->index;
    int r = range_has(&gathering->set->range, index, entry, gathering->error);

    if (r < 0 || !entry->facts)
        return r;
    if (!entry->is_gone && (entry->facts->flags & RUN_HAS_NO_START))
        return add_nameless_run(gathering, entry);
    if (r == 0)
        return 0;
    return add_run(gathering, entry->facts);
}

static int add_pruned_runs(struct gathering *gathering)
{
    auto_strv pruned = { 0 };
    int r = 0;

    if (range_list_pruned(&gathering->set->range, gathering->request->index, &pruned) < 0)
        return lacks_memory(gathering);
    for (size_t i = 0; r == 0 && i < pruned.count; i++)
        r = add_gap(gathering, pruned.items[i], "was pruned, by history.maxDays or history.maxMiB");
    return r;
}

/* Newest first, as an undo decides whether the runs that it took back count. */
static int read_range(const struct step_request *request, const struct range *range, struct past_run *past,
                      struct error *error)
{
    CLEANUP(gathering_free)
    struct gathering gathering = { .request = request, .world = &request->setup->world, .error = error };
    struct run_index *index = request->index;
    int r;

    gathering.set = calloc(1, sizeof(struct run_set));
    if (!gathering.set)
        return lacks_memory(&gathering);
    *gathering.set = (struct run_set){ .paths = request->paths, .is_range = true, .range = *range };
    for (size_t i = index->count; i-- > 0;) {
        r = add_entry(&gathering, &index->entries[i]);
        if (r < 0)
            return r;
    }
    r = add_pruned_runs(&gathering);
    if (r < 0)
        return r;
    past_run_free(past);
    return run_set_read(&gathering.set, gathering.world, past, error);
}

/* The latest turn before `turn` that may have changed something, or 0. */
static uint32_t earlier_turn(const struct run_index *index, const struct range *range, uint32_t turn)
{
    uint32_t found = 0;

    for (size_t i = 0; i < index->count; i++) {
        const struct index_entry *entry = &index->entries[i];

        if (entry->turn > found && entry->turn < turn && entry->facts->task_key == range->task.key &&
            (entry->is_gone || (entry->facts->flags & (RUN_HAS_CHANGES | RUN_HAS_GAPS))))
            found = entry->turn;
    }
    return found;
}

int range_step_find(const struct step_request *request, struct past_run *past, struct error *error)
{
    struct range range;
    int r = range_resolve(request->index, &request->range, KIN_SAME, &range, error);

    if (r < 0)
        return r;
    /* The last turn is the latest of which something stands, so that asking again goes further back. */
    do {
        r = read_range(request, &range, past, error);
        if (r < 0 || !range.is_last_turn || past_run_is_a_step(past) || past->set->gaps.count)
            return r;
        range.turn = earlier_turn(request->index, &range, range.turn);
    } while (range.turn);
    past->set->range.turn = 0;
    return 0;
}
