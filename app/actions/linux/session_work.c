#include "app/actions/linux/session_work.h"

#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/output.h"
#include "base/path.h"
#include "base/status.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "store/runs/run_record.h"
#include "store/sessions/live_locks.h"
#include "supervisor/setup/load.h"

static json_t *session_to_json(const struct session *session)
{
    json_t *object =
        json_pack("{so ss ss}", "name", json_bytes(session_name(session)), "mode", "unreadable", "created", "-");
    auto_strv projects = { 0 };
    char when[32];
    time_t created;
    struct tm utc;

    if (!session->record)
        return object;
    created = session_created(session);
    strftime(when, sizeof(when), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&created, &utc));
    session_projects(session, &projects);
    json_object_update_new(object, json_pack("{ss ss so}", "mode", session_mode(session), "created", when, "projects",
                                             json_strv(&projects)));
    if (session_shares_project(session))
        json_object_set_new(object, "sharesProject", json_true());
    return object;
}

int sessions_describe(const struct world *world, json_t **ret, struct error *error)
{
    auto_strv names = { 0 };
    int r = session_list_names(world, &names);

    if (r < 0)
        return fail_with_cause(error, r, "cannot list the sessions");
    *ret = json_array();
    for (size_t i = 0; i < names.count; i++) {
        auto_session session = { 0 };

        if (session_open(&session, world, names.items[i], false, error) < 0)
            continue;
        session_load(&session, error);
        json_array_append_new(*ret, session_to_json(&session));
    }
    return 0;
}

int session_take(const struct session *session, struct error *error)
{
    int r = session_lock(session, false);

    if (r < 0)
        return fail(error, -EBUSY,
                    "the session %s is in use; stile ps lists its runs and background jobs, and stile stop ends them",
                    session_name(session));
    r = live_locks_await_no_keeper(session);
    if (r < 0)
        return fail_with_cause(error, r, "cannot lock the session %s", session_name(session));
    return 0;
}

int session_load_changes(struct session *session, struct session_changes *changes, struct error *error)
{
    int r = session_load(session, error);

    if (r < 0)
        return r;
    return session_changes_find(changes, session, error);
}

const char *session_change_kind(const struct session_change *change)
{
    if (!change->after)
        return "deleted";
    if (!change->before)
        return "added";
    return "modified";
}

json_t *session_change_to_json(const struct session_change *change)
{
    return json_pack("{ss so sb}", "change", session_change_kind(change), "path", json_bytes(change->path), "conflict",
                     change->conflicts);
}

int session_compare(struct comparison *comparison, const struct session *session, const struct session_change *change,
                    const char *shown)
{
    auto_close int root = open_folder(AT_FDCWD, "/"), before = -1, after = -1;

    if (S_ISREG(change->before)) {
        before = open_file_below(root, change->path);
        if (before < 0)
            return before;
    }
    if (S_ISREG(change->after)) {
        after = open_file_below(session->folder, change->upper);
        if (after < 0)
            return after;
    }
    if (before < 0 && after < 0)
        return 0;
    shown += *shown == '/';
    return compare_files(comparison, before, shown, after, shown);
}

/* The last name is not followed, since a link may be what the session has changed. */
static int add_name(const struct world *world, const char *operand, struct strv *named)
{
    const char *name = path_name(operand);
    bool is_followed = !*name || word_in_list(name, ". ..");
    auto_free char *parent = path_parent(operand), *resolved = NULL;
    int r;

    if (!parent)
        return -ENOMEM;
    r = resolve_links(world, text_or(world->cwd, "/"), is_followed ? operand : parent, NULL, &resolved);
    if (r < 0)
        return r;
    if (is_followed)
        return strv_add(named, resolved);
    return strv_adopt(named, path_join(resolved, name));
}

int session_resolve_paths(const struct world *world, char *const *paths, struct strv *named, struct error *error)
{
    for (; *paths; paths++) {
        int r = add_name(world, *paths, named);

        if (r < 0)
            return fail_with_cause(error, r, "cannot resolve %s", *paths);
    }
    return 0;
}

/* A container's layer outside its projects is over a git directory, whether or not a project still points there. */
static int protect_git_layers(struct setup *setup, const struct session *session)
{
    static const struct rule protection = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_GIT, "the git directory" };
    auto_strv layers = { 0 };
    int r = session_layers(session, &layers);

    for (size_t i = 0; r == 0 && i < layers.count; i++)
        if (!policy_project_of(&setup->policy, layers.items[i]))
            r = anchor_literally(&setup->policy, &protection, layers.items[i]);
    return r;
}

int session_load_setup(struct setup *setup, const struct session *session, struct error *error)
{
    auto_strv projects = { 0 };
    int r = session_projects(session, &projects);

    if (r < 0)
        return fail_with_cause(error, r, "cannot read the session");
    r = setup_load(setup, &(struct setup_request){ .projects = projects.items }, error);
    if (r < 0 || !text_equal(session_mode(session), "container"))
        return r;
    r = protect_git_layers(setup, session);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the session");
    return 0;
}

static void print_note(const struct apply_note *note)
{
    if (note->kind == APPLY_LEFT_OUT && note->rule->origin == ORIGIN_ALWAYS)
        log_notice("left out %s (%s); it is never applied", note->path, note->rule->why);
    else if (note->kind == APPLY_LEFT_OUT)
        log_notice("left out %s (%s); name it to apply it", note->path, note->rule->why);
    else if (note->kind == APPLY_CONFLICT)
        log_notice("%s has changed on the host since the session began", note->path);
    else if (note->failure == -ELOOP)
        log_notice("cannot apply %s: a symbolic link lies on the way", note->path);
    else
        log_notice("cannot apply %s: %s", note->path, strerror(-note->failure));
}

void apply_order_free(struct apply_order *order)
{
    session_changes_free(&order->changes);
    setup_free(&order->setup);
    strv_free(&order->named);
}

int apply_order_prepare(struct apply_order *order, struct session *session, char *const *paths, struct error *error)
{
    int r = session_load_changes(session, &order->changes, error);

    if (r < 0)
        return r;
    r = session_load_setup(&order->setup, session, error);
    if (r < 0)
        return r;
    r = session_resolve_paths(&order->setup.world, paths, &order->named, error);
    if (r < 0)
        return r;
    order->request =
        (struct apply_request){ .session = session, .policy = &order->setup.policy, .named = &order->named };
    return 0;
}

int apply_order_serve(struct apply_order *order, bool force, struct error *error)
{
    char *argv[] = { "stile", "session", "apply", (char *)session_name(order->request.session), NULL };
    auto_apply_result result = { 0 };
    int status;

    order->request.force = force;
    status = session_apply(&order->request, &order->changes, &result, error);
    for (size_t i = 0; i < result.note_count; i++)
        print_note(&result.notes[i]);
    if (result.has_conflicts)
        log_notice("nothing was applied; name the other paths, or give --force to overwrite these");
    if (status == 0)
        status = result.has_conflicts || result.has_failures;
    /* An apply cannot be undone. */
    if (result.has_begun)
        store_unrecorded_run(&order->setup, argv, status < 0 ? STATUS_FAILURE : status);
    return status;
}
