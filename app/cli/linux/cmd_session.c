/* stile session list, diff, apply and remove. */
#include <limits.h>

#include "app/actions/linux/session_work.h"
#include "app/cli/linux/commands.h"
#include "base/io.h"
#include "base/output.h"
#include "base/text.h"
#include "supervisor/platform.h"
#include "supervisor/setup/diff_program.h"
#include "supervisor/setup/load.h"
#include "supervisor/wording/refusals.h"

struct invocation {
    const struct setup *setup;
    const struct arguments *arguments;
    struct session *session; /* open, for an action that names one */
};

static void print_session(const json_t *session)
{
    auto_free char *name = json_to_bytes(json_object_get(session, "name"));
    auto_free char *project = json_to_bytes(json_array_get(json_object_get(session, "projects"), 0));

    print_line("%-24s %-10s %s %s", text_or(name, ""), json_text(session, "mode"), json_text(session, "created"),
               text_or(project, ""));
}

static int list_sessions(const struct invocation *invocation, struct error *error)
{
    auto_json *sessions = NULL;
    int r = sessions_describe(&invocation->setup->world, &sessions, error);

    if (r < 0)
        return r;
    for (size_t i = 0; i < json_array_size(sessions); i++) {
        if (option_value(invocation->arguments, "json"))
            json_print(json_array_get(sessions, i));
        else
            print_session(json_array_get(sessions, i));
    }
    return 0;
}

static void print_details(const char *diff_program, const struct session *session, const struct session_change *change,
                          const char *shown)
{
    auto_comparison comparison = { .program = diff_program, .prints = true };
    char target[PATH_MAX];
    int r;

    if (change->before && change->after && change->before != change->after)
        print_line("  mode %o -> %o", change->before & 07777, change->after & 07777);
    if (change->reowned)
        print_line("  owner -> %u:%u", change->owner, change->group);
    if (S_ISLNK(change->after) && read_link_at(session->folder, change->upper, target, sizeof(target)) == 0)
        print_line("  a link to %s", target);
    r = session_compare(&comparison, session, change, shown);
    if (r < 0)
        print_line("  its contents cannot be shown: %s", strerror(-r));
}

static void print_change(const struct invocation *invocation, const struct session_change *change,
                         const char *diff_program)
{
    const char *shown = shown_path(invocation->setup, change->path);
    auto_json *object = NULL;
    auto_buf line = { 0 };

    if (option_value(invocation->arguments, "json")) {
        object = session_change_to_json(change);
        json_print(object);
        return;
    }
    buf_printf(&line, "%-8s %s", session_change_kind(change), shown);
    if (session_change_is_of_folder(change))
        buf_add_char(&line, '/');
    if (change->conflicts)
        buf_add_text(&line, " (changed on the host too)");
    print_line("%s", buf_text(&line));
    if (diff_program)
        print_details(diff_program, invocation->session, change, shown);
}

static int diff_session(const struct invocation *invocation, struct error *error)
{
    auto_free char *diff_program = NULL;
    auto_session_changes changes = { 0 };
    int r = session_load_changes(invocation->session, &changes, error);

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

static int apply_session(const struct invocation *invocation, struct error *error)
{
    auto_apply_order order = { 0 };
    int r = apply_order_prepare(&order, invocation->session, invocation->arguments->operands + 2, error);

    if (r < 0)
        return r;
    return apply_order_serve(&order, option_value(invocation->arguments, "force"), error);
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
    if (action->changes_session)
        r = session_take(&session, error);
    if (r < 0)
        return r;
    return action->main(&invocation, error);
}
