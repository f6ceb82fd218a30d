#include "store/undo/steps.h"

#include <fcntl.h>

#include "base/text.h"
#include "store/log/records.h"
#include "store/runs/pruned_runs.h"

#define MAX_COMMAND 200
#define MAX_CHAIN 10000

static json_t *start_of(const struct world *world, const char *id)
{
    auto_close int folder = store_open_run(world, id);

    if (folder < 0)
        return NULL;
    return store_read_start(folder);
}

void step_origin_find(const struct past_run *past, const struct world *world, struct step_origin *origin)
{
    const json_t *redo = json_object_get(past->start, "redo");
    auto_json *start = json_incref(past->start);

    copy_text(origin->id, sizeof(origin->id), past->id);
    for (int i = 0; i < MAX_CHAIN && *json_text(start, "undoes"); i++) {
        copy_text(origin->id, sizeof(origin->id), json_text(start, "undoes"));
        origin->is_undo = !origin->is_undo;
        json_decref(start);
        start = start_of(world, origin->id);
    }
    if (redo)
        origin->is_undo = !json_is_true(redo);
    if (start)
        record_command_line(&origin->command, start);
    else
        buf_add_text(&origin->command, "(its log is gone)");
    buf_abbreviate(&origin->command, MAX_COMMAND);
}

void step_origin_free(struct step_origin *origin)
{
    buf_free(&origin->command);
}

const char *past_run_why_unrecorded(const struct past_run *past)
{
    if (store_run_went_outside(past->folder))
        return "ran outside the sandbox";
    if (store_run_has(past->folder, UNRECORDED_MARK))
        return "changed files, and that was not recorded";
    if (!past->start && !store_run_has(past->folder, JOURNAL_FILE) && !store_run_is_live(past->folder))
        return "has a damaged log";
    return NULL;
}

static bool is_undo(const struct past_run *past, const struct world *world)
{
    auto_step_origin origin = { 0 };

    if (!*json_text(past->start, "undoes"))
        return false;
    step_origin_find(past, world, &origin);
    return origin.is_undo;
}

/* Without its log, a run is known by its journal. Without either it may be anybody's. */
static enum belonging belonging_without_log(const struct past_run *past, const struct setup *setup)
{
    auto_close int fd = openat(past->folder, JOURNAL_FILE, O_RDONLY | O_CLOEXEC);
    auto_journal_info info = { 0 };
    const struct strv *ours = &setup->policy.projects;
    struct error error;

    if (journal_read_info(fd, &info, &error) < 0 || !info.project_count)
        return BELONGS_HERE;
    for (size_t i = 0; i < info.project_count; i++)
        for (size_t j = 0; j < ours->count; j++)
            if (folder_belonging(info.projects[i].path, info.projects[i].identity, ours->items[j]) == BELONGS_HERE)
                return BELONGS_HERE;
    return BELONGS_ELSEWHERE;
}

static enum belonging belonging_of(const struct past_run *past, const struct step_request *request)
{
    const struct setup *setup = request->setup;
    auto_free char *cwd = NULL;

    if (!past->start)
        return belonging_without_log(past, setup);
    /* Another project's run can be undone by name, and the redo is then asked for in the same place. */
    if (request->kind == STEP_REDO)
        cwd = json_to_bytes(json_object_get(past->start, "cwd"));
    if (cwd && setup->world.cwd && text_equal(cwd, setup->world.cwd))
        return BELONGS_HERE;
    return start_belonging(past->start, setup);
}

/* The latest run that a bare undo must not pass over in silence. */
struct obstacle {
    char id[RUN_ID_SIZE];
    const char *why;
};

static int name_run(const struct world *world, const char *id, struct buf *out)
{
    auto_step_origin origin = { 0 };
    auto_past_run(past);

    if (past_run_open(&past, world, id) < 0) {
        buf_printf(out, "run %s", id);
        return buf_status(out);
    }
    step_origin_find(&past, world, &origin);
    buf_printf(out, "run %s (%s)", id, buf_text(&origin.command));
    return buf_status(out);
}

/* `found` is the latest run with recorded changes, or NULL. */
static int refuse_to_pass(const struct world *world, const struct obstacle *obstacle, const char *found,
                          struct error *error)
{
    auto_buf later = { 0 }, earlier = { 0 };

    name_run(world, obstacle->id, &later);
    if (!found)
        return fail(error, STEP_REFUSED, "nothing was undone: %s %s, and no earlier change is stored", buf_text(&later),
                    obstacle->why);
    if (text_equal(found, obstacle->id))
        return fail(error, STEP_REFUSED, "nothing was undone: %s %s; to take back what stile has of it: stile undo %s",
                    buf_text(&later), obstacle->why, found);
    name_run(world, found, &earlier);
    return fail(error, STEP_REFUSED, "nothing was undone: %s %s; name the run that you mean, as for %s: stile undo %s",
                buf_text(&later), obstacle->why, buf_text(&earlier), found);
}

static void note_obstacle(struct obstacle *obstacle, const char *id, const char *why)
{
    if (!why || (obstacle->why && strcmp(obstacle->id, id) > 0))
        return;
    copy_text(obstacle->id, sizeof(obstacle->id), id);
    obstacle->why = why;
}

/* 1 if the open run is the step that is looked for, 0 if the search goes on, or -errno. */
static int consider(const struct step_request *request, struct past_run *past, struct obstacle *obstacle,
                    struct error *error)
{
    enum belonging belonging = belonging_of(past, request);
    bool shows = request->kind == STEP_SHOW;
    int r;

    if (belonging == BELONGS_ELSEWHERE || (!shows && *past->undone_by && !past->undone_up_to))
        return 0;
    if (!shows && is_undo(past, &request->setup->world) != (request->kind == STEP_REDO))
        return 0;
    r = past_run_read(past, request->setup, false, error);
    if (r < 0 || (!shows && *past->undone_by))
        return r;
    if (request->kind == STEP_UNDO)
        note_obstacle(obstacle, past->id, past_run_why_unrecorded(past));
    if (request->kind == STEP_UNDO && !past_run_is_a_step(past))
        return 0;
    if (request->kind != STEP_UNDO && !past_run_has_changes(past))
        return 0;
    if (!shows && belonging == BELONGS_TO_PREDECESSOR)
        note_obstacle(obstacle, past->id, "was made in another folder that had this path");
    return 1;
}

/* Returns as consider() does, for the runs that are older than `before`, if that is given. */
static int search(const struct step_request *request, const char *before, struct past_run *past,
                  struct obstacle *obstacle, struct error *error)
{
    const struct world *world = &request->setup->world;
    auto_close int runs = store_open(world);
    auto_strv names = { 0 };
    int r = runs, found = 0;

    if (runs >= 0)
        r = store_list_runs(runs, &names);
    if (r < 0 && r != -ENOENT)
        return fail_with_cause(error, r, "cannot read the runs in stile's state folder");
    for (size_t i = names.count; !found && i-- > 0;)
        if ((!before || strcmp(names.items[i], before) < 0) && past_run_open(past, world, names.items[i]) == 0)
            found = consider(request, past, obstacle, error);
    return found;
}

bool step_find_earlier(const struct setup *setup, const char *id, char ret[RUN_ID_SIZE])
{
    struct obstacle obstacle = { 0 };
    auto_past_run(past);
    struct error error;

    return search(&(struct step_request){ .setup = setup, .kind = STEP_UNDO }, id, &past, &obstacle, &error) > 0 &&
           copy_text(ret, RUN_ID_SIZE, past.id);
}

/* To an undo that is a refusal. To `stile diff` it is an error. */
static int failure_for_no_step(const struct step_request *request)
{
    return request->kind == STEP_SHOW ? -ENOENT : STEP_REFUSED;
}

static int find_latest(const struct step_request *request, struct past_run *past, struct error *error)
{
    static const char *const absences[] = { [STEP_UNDO] = "there is nothing to undo in this project",
                                            [STEP_REDO] = "there is nothing to redo in this project",
                                            [STEP_SHOW] = "no stored run has changed this project" };
    const struct world *world = &request->setup->world;
    struct obstacle obstacle = { 0 };
    char pruned[RUN_ID_SIZE];
    int found = search(request, NULL, past, &obstacle, error);

    if (found < 0)
        return found;
    if (request->kind == STEP_UNDO && pruned_runs_find(request->setup, NULL, pruned) &&
        (!found || strcmp(pruned, past->id) > 0))
        note_obstacle(&obstacle, pruned, "was pruned, by history.maxDays or history.maxMiB");
    if (obstacle.why)
        return refuse_to_pass(world, &obstacle, found ? past->id : NULL, error);
    if (!found)
        return fail(error, failure_for_no_step(request), "%s", absences[request->kind]);
    return 0;
}

/* Each undo of an undo turns the run's changes on or off again, and the last one has what it takes to reverse them. */
static int follow_undos(const struct step_request *request, struct past_run *past, struct error *error)
{
    char named[RUN_ID_SIZE];
    bool stands = true;

    copy_text(named, sizeof(named), past->id);
    for (int i = 0; i < MAX_CHAIN && *past->undone_by; i++) {
        int r = past_run_open(past, &request->setup->world, past->undone_by);

        if (r < 0)
            return fail(error, STEP_REFUSED, "run %s was undone, and run %s, which has the rest, was pruned", named,
                        past->id);
        r = past_run_read(past, request->setup, request->adopt, error);
        if (r < 0)
            return r;
        stands = !stands;
    }
    if (stands)
        return 0;
    return fail(error, STEP_REFUSED, "run %s was undone already; to have it back: stile undo %s", named, past->id);
}

static int find_named(const struct step_request *request, struct past_run *past, struct error *error)
{
    char id[RUN_ID_SIZE];
    auto_close int folder = store_find_run(request->setup, request->name, id, error);
    int r;
    const char *why;

    if (folder == -ESTALE && request->kind != STEP_SHOW)
        r = STEP_REFUSED;
    else
        r = folder;
    if (r < 0)
        return r;
    r = past_run_open(past, &request->setup->world, id);
    if (r < 0)
        return fail_with_cause(error, r, "cannot open run %s", id);
    r = past_run_read(past, request->setup, request->adopt, error);
    if (r < 0)
        return r;
    if (request->kind != STEP_SHOW)
        r = follow_undos(request, past, error);
    if (r < 0 || past_run_has_changes(past))
        return r;
    why = past_run_why_unrecorded(past);
    if (!why && past->journal >= 0 && request->kind == STEP_SHOW)
        return 0;
    return fail(error, failure_for_no_step(request), "run %s %s", past->id,
                text_or(why, "changed nothing that undo covers"));
}

int step_find(const struct step_request *request, struct past_run *past, struct error *error)
{
    if (request->name)
        return find_named(request, past, error);
    return find_latest(request, past, error);
}

static int add_paths_of(const struct node *node, struct strv *paths)
{
    auto_buf before = { 0 }, now = { 0 };
    bool was_there = node_path_before(node, &before), is_there = node_path_now(node, &now);

    if (before.failed || now.failed)
        return -ENOMEM;
    if (was_there && strv_add(paths, before.data) < 0)
        return -ENOMEM;
    if (is_there && !text_equal(buf_text(&before), now.data))
        return strv_add(paths, now.data);
    return 0;
}

int find_changed_paths(const struct step_request *request, struct changed_paths *changed, struct error *error)
{
    auto_past_run(past);
    int r = step_find(request, &past, error);

    if (r < 0)
        return r;
    copy_text(changed->id, sizeof(changed->id), past.id);
    r = strv_add_all(&changed->projects, past.projects.items);
    for (size_t i = 0; r == 0 && i < past.tree.count; i++)
        if (node_is_changed(past.tree.nodes[i]))
            r = add_paths_of(past.tree.nodes[i], &changed->paths);
    if (r < 0)
        return fail_with_cause(error, r, "cannot list the run's changes");
    return 0;
}
