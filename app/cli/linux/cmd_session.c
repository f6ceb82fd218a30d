/* stile session list, diff, apply and remove. */
#include <fcntl.h>
#include <limits.h>

#include "app/cli/linux/commands.h"
#include "app/cli/linux/print_diff.h"
#include "base/io.h"
#include "base/os/linux/pin.h"
#include "base/output.h"
#include "base/path.h"
#include "base/status.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "store/runs/run_record.h"
#include "store/sessions/apply.h"
#include "supervisor/platform.h"
#include "supervisor/setup/diff_program.h"
#include "supervisor/setup/load.h"
#include "supervisor/wording/refusals.h"

struct invocation {
    const struct setup *setup;
    const struct arguments *arguments;
    struct session *session; /* open, for an action that names one */
};

static void print_session(const struct session *session, bool as_json)
{
    const char *mode = "unreadable";
    auto_json *object = NULL;
    auto_strv projects = { 0 };
    char when[32] = "-";

    if (session->record) {
        time_t created = session_created(session);
        struct tm utc;

        mode = session_mode(session);
        strftime(when, sizeof(when), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&created, &utc));
        session_projects(session, &projects);
    }
    if (!as_json) {
        print_line("%-24s %-10s %s %s", session_name(session), mode, when, projects.count ? projects.items[0] : "");
        return;
    }
    object = json_pack("{so ss ss}", "name", json_bytes(session_name(session)), "mode", mode, "created", when);
    if (session->record)
        json_object_set_new(object, "projects", json_strv(&projects));
    json_print(object);
}

static int list_sessions(const struct invocation *invocation, struct error *error)
{
    const struct world *world = &invocation->setup->world;
    auto_strv names = { 0 };
    int r = session_list_names(world, &names);

    if (r < 0)
        return fail_with_cause(error, r, "cannot list the sessions");
    for (size_t i = 0; i < names.count; i++) {
        auto_session session = { 0 };

        if (session_open(&session, world, names.items[i], false, error) < 0)
            continue;
        session_load(&session, error);
        print_session(&session, option_value(invocation->arguments, "json"));
    }
    return 0;
}

static int compare_contents(const char *diff_program, const struct session *session,
                            const struct session_change *change, const char *shown)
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
    return print_diff(diff_program, before, shown, after, shown);
}

static void print_details(const char *diff_program, const struct session *session, const struct session_change *change,
                          const char *shown)
{
    char target[PATH_MAX];
    int r;

    if (change->before && change->after && change->before != change->after)
        print_line("  mode %o -> %o", change->before & 07777, change->after & 07777);
    if (change->reowned)
        print_line("  owner -> %u:%u", change->owner, change->group);
    if (S_ISLNK(change->after) && read_link_at(session->folder, change->upper, target, sizeof(target)) == 0)
        print_line("  a link to %s", target);
    r = compare_contents(diff_program, session, change, shown);
    if (r < 0)
        print_line("  its contents cannot be shown: %s", strerror(-r));
}

static const char *kind_of(const struct session_change *change)
{
    if (!change->after)
        return "deleted";
    if (!change->before)
        return "added";
    return "modified";
}

static void print_change(const struct invocation *invocation, const struct session_change *change,
                         const char *diff_program)
{
    const char *shown = shown_path(invocation->setup, change->path);
    auto_json *object = NULL;
    auto_buf line = { 0 };

    if (option_value(invocation->arguments, "json")) {
        object = json_pack("{ss so sb}", "change", kind_of(change), "path", json_bytes(change->path), "conflict",
                           change->conflicts);
        json_print(object);
        return;
    }
    buf_printf(&line, "%-8s %s", kind_of(change), shown);
    if (S_ISDIR(change->after) || (!change->after && S_ISDIR(change->before)))
        buf_add_char(&line, '/');
    if (change->conflicts)
        buf_add_text(&line, " (changed on the host too)");
    print_line("%s", buf_text(&line));
    if (diff_program)
        print_details(diff_program, invocation->session, change, shown);
}

static int load_changes(struct session *session, struct session_changes *changes, struct error *error)
{
    int r = session_load(session, error);

    if (r < 0)
        return r;
    return session_changes_find(changes, session, error);
}

static int diff_session(const struct invocation *invocation, struct error *error)
{
    auto_free char *diff_program = NULL;
    auto_session_changes changes = { 0 };
    int r = load_changes(invocation->session, &changes, error);

    if (r < 0)
        return r;
    if (!option_value(invocation->arguments, "stat") && !option_value(invocation->arguments, "json"))
        r = find_diff_program(&diff_program, error);
    if (r < 0)
        return r;
    for (size_t i = 0; i < changes.count; i++)
        print_change(invocation, &changes.items[i], diff_program);
    return 0;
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

/* What is protected is judged by the session's projects and their settings, wherever this command is given. */
static int load_for(struct setup *setup, const struct session *session, struct error *error)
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

static int apply_and_tell(const struct apply_request *request, const struct session_changes *changes,
                          const struct setup *setup, struct error *error)
{
    char *argv[] = { "stile", "session", "apply", (char *)session_name(request->session), NULL };
    auto_apply_result result = { 0 };
    int status = session_apply(request, changes, &result, error);

    for (size_t i = 0; i < result.note_count; i++)
        print_note(&result.notes[i]);
    if (result.has_conflicts)
        log_notice("nothing was applied; name the other paths, or give --force to overwrite these");
    if (status == 0)
        status = result.has_conflicts || result.has_failures;
    /* An apply cannot be undone. */
    if (result.has_begun)
        store_unrecorded_run(setup, argv, status < 0 ? STATUS_FAILURE : status);
    return status;
}

static int apply_session(const struct invocation *invocation, struct error *error)
{
    auto_session_changes changes = { 0 };
    auto_setup setup = { 0 };
    auto_strv named = { 0 };
    struct apply_request request = { .session = invocation->session,
                                     .policy = &setup.policy,
                                     .named = &named,
                                     .force = option_value(invocation->arguments, "force") };
    int r = load_changes(invocation->session, &changes, error);

    if (r < 0)
        return r;
    r = load_for(&setup, invocation->session, error);
    if (r < 0)
        return r;
    for (char **operand = invocation->arguments->operands + 2; *operand; operand++) {
        r = add_name(&setup.world, *operand, &named);
        if (r < 0)
            return fail_with_cause(error, r, "cannot resolve %s", *operand);
    }
    return apply_and_tell(&request, &changes, &setup, error);
}

static int remove_session(const struct invocation *invocation, struct error *error)
{
    int r = session_remove(invocation->session);

    if (r < 0)
        return fail_with_cause(error, r, "cannot remove the session %s", session_name(invocation->session));
    return 0;
}

static const struct action {
    const char *name;
    int (*main)(const struct invocation *invocation, struct error *error);
    bool takes_name, takes_paths, changes_session;
} actions[] = {
    { "list", list_sessions },
    { "diff", diff_session, .takes_name = true },
    { "apply", apply_session, .takes_name = true, .takes_paths = true, .changes_session = true },
    { "remove", remove_session, .takes_name = true, .changes_session = true },
};

/* NULL unless the operands are right for one. */
static const struct action *find_action(char *const *operands)
{
    for (size_t i = 0; operands[0] && i < COUNT(actions); i++) {
        const struct action *action = &actions[i];

        if (!text_equal(action->name, operands[0]) || (action->takes_name && !operands[1]))
            continue;
        if (action->takes_paths || !operands[1 + action->takes_name])
            return action;
    }
    return NULL;
}

int cmd_session(const struct arguments *arguments, struct error *error)
{
    const struct action *action = find_action(arguments->operands);
    auto_setup setup = { 0 };
    auto_session session = { 0 };
    struct invocation invocation = { .setup = &setup, .arguments = arguments, .session = &session };
    int r = 0;

    if (!action)
        return fail(error, -EINVAL, "stile session takes list, diff NAME, apply NAME [PATH...] or remove NAME");
    if (action->changes_session)
        r = require_outside("change a session", error);
    if (r < 0)
        return r;
    r = setup_load_closed(&setup, &(struct setup_request){ 0 }, error);
    if (r < 0)
        return r;
    if (action->takes_name)
        r = session_open(&session, &setup.world, arguments->operands[1], false, error);
    if (r < 0)
        return r;
    if (action->changes_session && session_lock(&session) < 0)
        return fail(error, -EBUSY, "the session %s is in use; try again once its run and background jobs have ended",
                    session_name(&session));
    return action->main(&invocation, error);
}
