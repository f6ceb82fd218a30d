/* stile session list, diff, apply and remove. */
#include "app/actions/linux/session_work.h"
#include "app/cli/linux/commands.h"
#include "app/cli/linux/session_diff.h"
#include "base/output.h"
#include "base/text.h"
#include "supervisor/platform.h"
#include "supervisor/setup/load.h"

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

static int diff_session(const struct invocation *invocation, struct error *error)
{
    return session_diff_print(invocation->setup, invocation->session, invocation->arguments, error);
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
    { "diff", diff_session, .takes_name = true, .takes_paths = true },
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
        return fail(error, -EINVAL,
                    "stile session takes list, diff NAME [PATH...], apply NAME [PATH...] or remove NAME");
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
