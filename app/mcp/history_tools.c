#include "app/mcp/history_tools.h"

#include "app/mcp/selection.h"
#include "base/text.h"
#include "store/log/records.h"

/* Leaves `*ret` NULL for an argument that is absent or empty. */
static int read_text(const struct tool_request *request, const char *name, char **ret)
{
    const json_t *value = json_object_get(request->arguments, name);

    if (json_is_integer(value))
        *ret = format_text("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_string_length(value))
        *ret = json_to_bytes(value);
    else
        return 0;
    if (!*ret)
        return -ENOMEM;
    return 0;
}

static int read_selection(const struct tool_request *request, struct selection *selection, struct error *error)
{
    const json_t *paths = json_object_get(request->arguments, "paths");

    if (read_text(request, "run", &selection->run) < 0 || read_text(request, "task", &selection->task) < 0 ||
        read_text(request, "turn", &selection->turn) < 0 || read_text(request, "since", &selection->since) < 0)
        return describe_failure(-ENOMEM, error);
    if (json_array_size(paths) && json_to_words(paths, &selection->paths) < 0)
        return describe_failure(-ENOMEM, error);
    if (selection->run && selection_is_range(selection))
        return fail(error, -EINVAL, "give \"run\" or a range, not both");
    if (selection->task)
        selection->is_own_task = text_equal(selection->task, OWN_TASK);
    else
        selection->is_own_task = selection->turn != NULL;
    if (!selection->is_own_task)
        return 0;
    free(selection->task);
    selection->task = strdup(request->scope->task);
    if (!selection->task)
        return describe_failure(-ENOMEM, error);
    return 0;
}

static int add_option(struct strv *argv, const char *name, const char *value)
{
    if (!value)
        return 0;
    return strv_adopt(argv, format_text("--%s=%s", name, value));
}

/* The run is a stored one's whole name by now, so it cannot pass for an option. */
static int add_run_or_range(struct strv *argv, const struct selection *selection)
{
    if (selection->run)
        return strv_add(argv, selection->run);
    if (add_option(argv, "task", selection->task) < 0 || add_option(argv, "turn", selection->turn) < 0)
        return -ENOMEM;
    return add_option(argv, "since", selection->since);
}

static int add_log_words(const struct tool_request *request, const struct selection *selection, struct strv *argv)
{
    const char *event = json_text(request->arguments, "event");
    int r = scope_command(request->scope, "log", false, argv);

    if (r == 0 && argument_is_set(request, "list"))
        r = strv_add(argv, "list");
    if (r == 0 && !selection->run && !selection->task)
        r = strv_add(argv, "--here");
    if (r == 0 && argument_is_set(request, "hosts"))
        r = strv_add(argv, "--hosts");
    if (r == 0 && *event)
        r = add_option(argv, "event", event);
    for (size_t i = 0; r == 0 && i < selection->paths.count; i++)
        r = add_option(argv, "path", selection->paths.items[i]);
    if (r < 0)
        return r;
    return add_run_or_range(argv, selection);
}

int make_log_command(const struct tool_request *request, struct tool_command *command, struct error *error)
{
    const char *event = json_text(request->arguments, "event");
    bool lists = argument_is_set(request, "list");
    auto_selection selection = { 0 };
    int r = read_selection(request, &selection, error);

    if (r < 0)
        return r;
    if (lists && (selection.run || *event))
        return fail(error, -EINVAL, "\"list\" takes no \"run\" and no \"event\"");
    if (argument_is_set(request, "hosts") && (lists || *event || selection.paths.count))
        return fail(error, -EINVAL, "\"hosts\" takes no \"list\", \"event\" or \"paths\"");
    if (*event && choice_index(EVENT_NAMES, event) < 0)
        return fail(error, -EINVAL, "\"event\" takes %s, not \"%.80s\"", EVENT_NAMES, event);
    if (lists || selection_is_range(&selection))
        r = selection_admit_logs(&selection, request->setup, error);
    else
        r = selection_admit_log(&selection, request->setup, error);
    if (r < 0)
        return r;
    return describe_failure(add_log_words(request, &selection, &command->argv), error);
}

static int add_changes_words(const struct tool_request *request, const char *subcommand,
                             const struct selection *selection, struct strv *argv)
{
    int r = scope_command(request->scope, subcommand, false, argv);

    if (r == 0 && argument_is_set(request, "stat"))
        r = strv_add(argv, "--stat");
    if (r == 0 && argument_is_set(request, "dryRun"))
        r = strv_add(argv, "--dry-run");
    if (r == 0)
        r = add_run_or_range(argv, selection);
    if (r < 0 || !selection->paths.count)
        return r;
    r = strv_add(argv, "--");
    if (r < 0)
        return r;
    return strv_add_all(argv, selection->paths.items);
}

static int make_changes_command(const struct tool_request *request, const char *subcommand, enum step_kind kind,
                                struct tool_command *command, struct error *error)
{
    auto_selection selection = { 0 };
    int r = read_selection(request, &selection, error);

    if (r < 0)
        return r;
    r = selection_admit_changes(&selection, request->setup, kind, error);
    if (r < 0)
        return r;
    return describe_failure(add_changes_words(request, subcommand, &selection, &command->argv), error);
}

int make_diff_command(const struct tool_request *request, struct tool_command *command, struct error *error)
{
    return make_changes_command(request, "diff", STEP_SHOW, command, error);
}

int make_undo_command(const struct tool_request *request, struct tool_command *command, struct error *error)
{
    command->options.finishes = true;
    return make_changes_command(request, "undo", STEP_UNDO, command, error);
}
