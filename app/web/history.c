#include "app/web/history.h"

#include "base/text.h"
#include "store/runs/run_changes.h"

void history_free(struct history *history)
{
    index_save(&history->index);
    index_free(&history->index);
    tasks_free(&history->tasks);
    strv_free(&history->projects);
    number_map_free(&history->places);
    setup_free(&history->setup);
}

static uint64_t key_of_text(uint64_t kind, const char *text)
{
    return hash_bytes(kind, text, strlen(text));
}

/* Runs with the same key have the same project. */
static uint64_t key_of_run(const struct run_facts *facts)
{
    return key_of_text(facts->projects_key, run_text(facts, RUN_CWD));
}

static int remember(struct history *history, uint64_t key, uint64_t place)
{
    uint64_t *slot = number_map_add(&history->places, key);

    if (!slot)
        return -ENOMEM;
    *slot = place;
    return 0;
}

/* The project in which the server was started may have had another name. */
static const char *present_path(const struct history *history, const char *path, const char *identity)
{
    const char *here = *strv_items(&history->setup.policy.projects);

    if (here && folder_belonging(path, identity, here) == BELONGS_HERE)
        return here;
    return path;
}

/* A folder's identity leads an old run to a project that has been renamed. */
static int note_project(struct history *history, const struct run_facts *facts)
{
    enum { BY_PATH = 1, BY_IDENTITY };
    auto_json *known = json_loads(run_text(facts, RUN_PROJECTS), 0, NULL);
    auto_free char *first = json_to_bytes(json_array_get(json_object_get(known, "projects"), 0));
    const char *identity = text_or(json_string_value(json_array_get(json_object_get(known, "projectIds"), 0)), "");
    const char *path = present_path(history, text_or(first, run_text(facts, RUN_CWD)), identity);
    const uint64_t *found = number_map_find(&history->places, key_of_text(BY_PATH, path));
    uint64_t place = history->projects.count + 1;

    if (!found && *identity && access(path, F_OK) < 0)
        found = number_map_find(&history->places, key_of_text(BY_IDENTITY, identity));
    if (found)
        place = *found;
    else if (strv_add(&history->projects, path) < 0 || remember(history, key_of_text(BY_PATH, path), place) < 0)
        return -ENOMEM;
    if (remember(history, key_of_text(BY_IDENTITY, identity), place) < 0)
        return -ENOMEM;
    return remember(history, key_of_run(facts), place);
}

int history_project_of(const struct history *history, const struct run_facts *facts)
{
    const uint64_t *place = number_map_find(&history->places, key_of_run(facts));

    if (!place)
        return -1;
    return (int)*place - 1;
}

const char *history_project_path(const struct history *history, const struct run_facts *facts)
{
    int place = history_project_of(history, facts);

    if (place < 0)
        return NULL;
    return history->projects.items[place];
}

static int find_projects_of_runs(struct history *history, struct error *error)
{
    for (size_t i = history->index.count; i-- > 0;) {
        const struct index_entry *entry = &history->index.entries[i];

        if (entry->is_gone || !*run_text(entry->facts, RUN_CWD) || history_project_of(history, entry->facts) >= 0)
            continue;
        if (note_project(history, entry->facts) < 0)
            return fail_with_cause(error, -ENOMEM, "cannot list the projects");
    }
    return 0;
}

struct range_request call_range(struct call *call)
{
    return (struct range_request){ .task = call_text(call, "task"),
                                   .turn = call_text(call, "turn"),
                                   .since = call_text(call, "since") };
}

int history_open(struct history *history, struct call *call, struct error *error)
{
    struct range_request request = call_range(call);
    int r = setup_load_projects(&history->setup, &(struct setup_request){ 0 }, error);

    if (r < 0)
        return r;
    r = index_open(&history->index, &history->setup, error);
    if (r < 0)
        return r;
    r = tasks_read(&history->index, &history->tasks, error);
    if (r < 0)
        return r;
    r = find_projects_of_runs(history, error);
    if (r < 0)
        return r;
    history->run = call_text(call, "run");
    if (!request.task)
        history->project = call_text(call, "project");
    return range_resolve(&history->index, &request, KIN_NONE, &history->range, error);
}

bool history_has(struct history *history, struct index_entry *entry)
{
    const char *project;
    struct error unused;

    if (entry->is_gone)
        return false;
    if (history->run)
        return text_equal(entry->id, history->run);
    if (range_has(&history->range, &history->index, entry, &unused) <= 0)
        return false;
    project = history_project_path(history, entry->facts);
    /* A log whose start is damaged may be any project's, and must not go unseen. */
    if (!project)
        return !(entry->facts->flags & RUN_HAS_EMPTY_LOG);
    return !history->project || text_equal(project, history->project);
}

static json_t *text_unless_empty(const struct run_facts *facts, enum run_text which)
{
    if (!*run_text(facts, which))
        return NULL;
    return json_bytes(run_text(facts, which));
}

struct index_entry *history_first_command(const struct history *history, const struct index_entry *undo)
{
    const char *undone = run_text(undo->facts, RUN_UNDOES);

    for (size_t i = (size_t)(undo - history->index.entries); *undone && i-- > 0;) {
        struct index_entry *entry = &history->index.entries[i];

        if (entry->is_gone || !after_prefix(undone, entry->id))
            continue;
        undone = run_text(entry->facts, RUN_UNDOES);
        if (!*undone)
            return entry;
    }
    return NULL;
}

static json_t *first_command(const struct history *history, const struct index_entry *undo)
{
    const struct index_entry *entry = history_first_command(history, undo);

    if (!entry)
        return NULL;
    return json_pack("{so so*}", "command", json_bytes(run_text(entry->facts, RUN_COMMAND)), "tool",
                     text_unless_empty(entry->facts, RUN_TOOL));
}

json_t *history_row(const struct history *history, const struct index_entry *entry)
{
    static const char *const standings[] = { [RUN_PARTLY_UNDONE] = "part", [RUN_UNDONE] = "all" };
    const struct run_facts *facts = entry->facts;
    json_t *row =
        json_pack("{ss sI so si sI sI sI sb sb sb}", "run", entry->id, "started",
                  (json_int_t)run_id_time(entry->id).tv_sec, "command", json_bytes(run_text(facts, RUN_COMMAND)),
                  "status", facts->status, "turn", (json_int_t)entry->turn, "changes", (json_int_t)facts->changes,
                  "refusals", (json_int_t)facts->refusals, "live", (facts->flags & RUN_IS_LIVE) != 0, "outside",
                  (facts->flags & RUN_ENDED_OUTSIDE) != 0, "isUndo", *run_text(facts, RUN_UNDOES) != '\0');

    json_object_update_new(
        row, json_pack("{so* so* so* so* so*}", "task", text_unless_empty(facts, RUN_TASK), "agent",
                       text_unless_empty(facts, RUN_AGENT), "tool", text_unless_empty(facts, RUN_TOOL), "outcome",
                       text_unless_empty(facts, RUN_OUTCOME), "behind", first_command(history, entry)));
    json_object_set_new(row, "project", json_bytes(history_project_path(history, facts)));
    if (run_passed_limit(facts))
        json_object_set_new(row, "limit", json_string(run_passed_limit(facts)));
    if (facts->changes)
        json_object_set_new(row, "undone", json_string(standings[run_standing_read(&history->setup.world, entry->id)]));
    return row;
}
