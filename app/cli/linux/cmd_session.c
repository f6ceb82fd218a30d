/* stile session list, diff, apply and remove. */
#include <fcntl.h>
#include <time.h>

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "app/commands.h"
#include "store/sessions/apply.h"
#include "base/os/linux/pin.h"
#include "supervisor/run/run.h"
#include "supervisor/setup/describe.h"
#include "app/cli/linux/unified_diff.h"
#include "base/status.h"
#include "base/output.h"

static void print_session(const struct session *session, bool as_json)
{
    json_t *projects = json_object_get(session->record, "projects");
    time_t created = (time_t)(json_integer_value(json_object_get(session->record, "created")) / 1000000000);
    const char *mode = session->record ? json_text(session->record, "mode") : "unreadable";
    auto_free char *project = json_to_bytes(json_array_get(projects, 0));
    auto_json *object = NULL;
    struct tm utc;
    char when[32] = "-";

    if (session->record)
        strftime(when, sizeof(when), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&created, &utc));
    object = json_pack("{so ss ss sO*}", "name", json_bytes(session_name(session)), "mode", mode, "created", when,
                       "projects", projects);
    if (as_json)
        json_print(object);
    else
        print_line("%-24s %-10s %s %s", session_name(session), mode, when, project ? project : "");
}

static int list(const struct setup *setup, bool as_json, struct error *error)
{
    auto_free char *sessions = sessions_path(&setup->world);
    auto_strv names = { 0 };
    int r = sessions ? list_folder_at(AT_FDCWD, sessions, &names) : -ENOMEM;

    if (r < 0 && r != -ENOENT)
        return fail_with_cause(error, r, "cannot list the sessions");
    strv_sort(&names);
    for (size_t i = 0; i < names.count; i++) {
        auto_session session = { 0 };

        if (session_open(&session, &setup->world, names.items[i], false, error) < 0)
            continue;
        session_load(&session, error);
        print_session(&session, as_json);
    }
    return 0;
}

static void print_contents(const char *diff_program, const struct session *session, const struct change_of_path *change,
                           const char *shown)
{
    auto_free char *old_label = format_text("a/%s", shown + (*shown == '/'));
    auto_free char *new_label = format_text("b/%s", shown + (*shown == '/'));
    auto_close int root = open_folder(AT_FDCWD, "/");
    auto_close int before = S_ISREG(change->before) ? open_file_below(root, change->path) : -1;
    auto_close int after = S_ISREG(change->after) ? open_file_below(session->folder, change->upper) : -1;
    int r = S_ISREG(change->before) && before < 0 ? before : S_ISREG(change->after) && after < 0 ? after : 0;
    char target[4096];

    if (change->before && change->after && change->before != change->after)
        print_line("  mode %o -> %o", change->before & 07777, change->after & 07777);
    if (change->reowned)
        print_line("  owner -> %u:%u", change->owner, change->group);
    if (S_ISLNK(change->after) && read_link_at(session->folder, change->upper, target, sizeof(target)) == 0)
        print_line("  a link to %s", target);
    if (r == 0 && (before >= 0 || after >= 0) && old_label && new_label)
        r = print_difference(diff_program, before, old_label, after, new_label);
    if (r < 0)
        print_line("  its contents cannot be shown: %s", strerror(-r));
}

static int print_changes(const struct setup *setup, const struct session *session, const struct changes *changes,
                         const struct arguments *arguments, struct error *error)
{
    auto_free char *diff_program = NULL;
    int r = argument(arguments, "stat") || argument(arguments, "json") ? 0 : find_diff_program(&diff_program, error);

    for (size_t i = 0; r == 0 && i < changes->count; i++) {
        const struct change_of_path *change = &changes->items[i];
        const char *kind = !change->after ? "deleted" : change->before ? "modified" : "added";
        const char *shown = shown_path(setup, change->path);
        auto_json *object =
            json_pack("{ss so sb}", "change", kind, "path", json_bytes(change->path), "conflict", change->conflicts);

        if (argument(arguments, "json")) {
            json_print(object);
            continue;
        }
        print_line("%-8s %s%s%s", kind, shown, S_ISDIR(change->after ? change->after : change->before) ? "/" : "",
                   change->conflicts ? " (changed on the host too)" : "");
        if (diff_program)
            print_contents(diff_program, session, change, shown);
    }
    return r;
}

/* The last name is not followed, since a link may be what the session has changed. */
static int add_name(const struct world *world, const char *operand, struct strv *named)
{
    const char *name = path_name(operand);
    bool whole = !*name || among(name, ". ..");
    auto_free char *parent = path_parent(operand), *folder = NULL;
    int r =
        parent ? resolve_links(world, world->cwd ? world->cwd : "/", whole ? operand : parent, NULL, &folder) : -ENOMEM;

    return r < 0 ? r : strv_adopt(named, whole ? take_pointer(&folder) : path_join(folder, name));
}

/* A container's layer outside its projects is over a git directory, whether or not a project still points there. */
static int guard_git_layers(struct setup *setup, const struct session *session)
{
    static const struct rule guard = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_GIT, "the git directory" };
    auto_strv layers = { 0 };
    int r = session_layers(session, &layers);

    for (size_t i = 0; r == 0 && i < layers.count; i++)
        if (!policy_project_of(&setup->policy, layers.items[i]))
            r = anchor_literally(&setup->policy, &guard, layers.items[i]);
    return r;
}

/* What is protected is judged by the session's projects and their settings, wherever this command is given. */
static int load_for(struct setup *setup, const struct session *session, struct error *error)
{
    auto_strv projects = { 0 };
    int r = json_to_words(json_object_get(session->record, "projects"), &projects);
    auto_free struct given *options = calloc(projects.count + 1, sizeof(*options));

    if (r < 0 || !options)
        return fail_with_cause(error, -ENOMEM, "cannot read the session");
    for (size_t i = 0; i < projects.count; i++)
        options[i] = (struct given){ option_named("project"), projects.items[i] };
    r = setup_load(setup, &(struct arguments){ options, projects.count }, error);
    if (r == 0 && equal(json_text(session->record, "mode"), "container") && (r = guard_git_layers(setup, session)) < 0)
        return fail_with_cause(error, r, "cannot read the session");
    return r;
}

/* An apply cannot be undone, and a bare `stile undo` must not take an earlier run for the latest change. */
static void leave_record(struct setup *setup, char *name, int status)
{
    auto_run run = { 0 };
    struct error error;

    if (run_init(&run, setup, &error) < 0)
        return;
    run.argv = (char *[]){ "stile", "session", "apply", name, NULL };
    run.status = status < 0 ? STATUS_FAILURE : status;
    run.outcome = OUTCOME_EXITED;
    if (run_start_log(&run, &setup->policy.projects, NULL) == 0 && store_mark(run.folder, UNRECORDED_MARK) == 0)
        run_end_log(&run);
}

static int apply(struct session *session, const struct changes *changes, const struct arguments *arguments,
                 struct error *error)
{
    auto_setup setup = { 0 };
    auto_strv named = { 0 };
    bool has_begun = false;
    struct application application = { .session = session,
                                       .policy = &setup.policy,
                                       .named = &named,
                                       .has_begun = &has_begun,
                                       .force = argument(arguments, "force") };
    int r = load_for(&setup, session, error);

    for (char **operand = arguments->operands + 2; r == 0 && *operand; operand++)
        if ((r = add_name(&setup.world, *operand, &named)) < 0)
            return fail_with_cause(error, r, "cannot resolve %s", *operand);
    if (r < 0)
        return r;
    r = apply_changes(&application, changes, error);
    if (has_begun)
        leave_record(&setup, arguments->operands[1], r);
    return r;
}

static int act(const struct setup *setup, const char *action, const struct arguments *arguments, struct error *error)
{
    const char *name = arguments->operands[1];
    auto_session session = { 0 };
    auto_changes changes = { 0 };
    int r = session_open(&session, &setup->world, name, false, error);

    if (r == 0 && !equal(action, "diff") && session_lock(&session) < 0)
        return fail(error, -EBUSY, "the session %s is in use; try again once its run and background jobs have ended",
                    name);
    if (r == 0 && equal(action, "remove"))
        return (r = session_remove(&session)) < 0 ? fail_with_cause(error, r, "cannot remove the session %s", name) : 0;
    if (r == 0)
        r = session_load(&session, error);
    if (r == 0)
        r = changes_find(&changes, &session, error);
    if (r < 0 || equal(action, "apply"))
        return r < 0 ? r : apply(&session, &changes, arguments, error);
    return print_changes(setup, &session, &changes, arguments, error);
}

int cmd_session(const struct arguments *arguments, struct error *error)
{
    const char *action = arguments->operands[0] ? arguments->operands[0] : "";
    auto_setup setup = { 0 };
    size_t count = 0;
    int r = 0;

    while (arguments->operands[count])
        count++;
    if (equal(action, "list")    ? count != 1
        : equal(action, "apply") ? count < 2
                                 : !among(action, "diff remove") || count != 2)
        return fail(error, -EINVAL, "stile session takes list, diff NAME, apply NAME [PATH...] or remove NAME");
    if (among(action, "apply remove"))
        r = require_outside("change a session", error);
    if (r == 0)
        r = setup_closed(&setup, arguments, error);
    if (r < 0)
        return r;
    return equal(action, "list") ? list(&setup, argument(arguments, "json"), error)
                                 : act(&setup, action, arguments, error);
}
