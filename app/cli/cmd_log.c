/* stile log: shows, lists, verifies and prunes the logs of past runs. */
#include "app/cli/commands.h"
#include "app/cli/log_list.h"
#include "app/cli/log_verify.h"
#include "app/cli/log_view.h"
#include "app/cli/log_wording.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "store/runs/prune.h"
#include "store/runs/runs.h"
#include "supervisor/platform.h"
#include "supervisor/run/runner.h"

struct log_request {
    const struct arguments *arguments;
    const struct setup *setup;
    int folder; /* the run's, for the actions that take one */
    char id[RUN_ID_SIZE];
};

/* As the log would spell an absolute path: with the links resolved in as much of it as still exists. */
static char *resolve(const char *path)
{
    char *real = realpath(path, NULL);
    auto_free char *parent = NULL;
    auto_free char *above = NULL;
    const char *name = path_name(path);

    if (!real && !text_equal(path, "/"))
        parent = path_parent(path);
    if (parent)
        above = resolve(parent);
    if (!above)
        return real;
    if (text_equal(name, ".."))
        path_cut_name(above);
    if (!*name || word_in_list(name, ". .."))
        return take_pointer(&above);
    return path_join(above, name);
}

/* A link stands for itself, and for what it leads to. */
static int add_path(struct strv *paths, const char *cwd, const char *text)
{
    auto_free char *path = path_join(text_or(cwd, "/"), text);
    auto_free char *parent = NULL;
    auto_free char *above = NULL;
    int r;

    if (path)
        parent = path_parent(path);
    if (parent)
        above = resolve(parent);
    if (!above)
        return -ENOMEM;
    r = strv_adopt(paths, resolve(path));
    if (r < 0 || !*path_name(path))
        return r;
    return strv_adopt(paths, path_join(above, path_name(path)));
}

static int add_filter(const struct log_request *request, const struct given_option *option, struct log_view *view,
                      struct error *error)
{
    int r = 0;

    if (text_equal(option->row->name, "event")) {
        int event = choice_index(EVENT_NAMES, option->value);

        if (event < 0)
            return fail(error, -EINVAL, "--event takes %s, not \"%.80s\"", EVENT_NAMES, option->value);
        view->events |= 1U << event;
    } else if (text_equal(option->row->name, "path")) {
        r = *option->value ? add_path(&view->paths, request->setup->world.cwd, option->value) : -EINVAL;
    }
    if (r < 0)
        return fail_with_cause(error, r, "cannot use --path \"%.200s\"", option->value);
    return 0;
}

static int show(const struct log_request *request, struct error *error)
{
    const struct arguments *arguments = request->arguments;
    struct log_view view = { .json = option_value(arguments, "json"), .follow = option_value(arguments, "follow") };
    int r = 0;

    for (size_t i = 0; r == 0 && i < arguments->count; i++)
        r = add_filter(request, &arguments->options[i], &view, error);
    if (r == 0)
        r = print_log_view(request->folder, request->id, &view, error);
    strv_free(&view.paths);
    return r;
}

static int list(const struct log_request *request, struct error *error)
{
    return list_stored_runs(request->setup, option_value(request->arguments, "all"),
                            option_value(request->arguments, "json"), error);
}

static int verify(const struct log_request *request, struct error *error)
{
    return print_log_check(request->folder, request->id, option_value(request->arguments, "hash"), error);
}

static int prune(const struct log_request *request, struct error *error)
{
    struct pruned pruned = { 0 };
    int r = require_outside("prune the stored runs", error);

    if (r < 0)
        return r;
    r = prune_runs(request->setup, runner.undo.shed_kept_files, &pruned);
    if (r < 0)
        return fail_with_cause(error, r, "cannot remove all old runs from stile's state folder");
    print_line("runs removed: %zu (%.1f MiB); left: %zu", pruned.removed, (double)pruned.removed_bytes / (1 << 20),
               pruned.left);
    if (pruned.shed_bytes)
        print_line("kept files removed from those: %.1f MiB", (double)pruned.shed_bytes / (1 << 20));
    return 0;
}

/* The last row is for a call that names no action. */
static const struct action {
    const char *name, *options;
    bool takes_run;
    int (*load)(struct setup *setup, const struct setup_request *request, struct error *error);
    int (*main)(const struct log_request *request, struct error *error);
} actions[] = {
    { "list", "all json", false, setup_load_projects, list },
    { "verify", "hash", true, setup_load_projects, verify },
    { "prune", "", false, setup_load, prune },
    { NULL, "json follow event path", true, setup_load_projects, show },
};

static int check_call(const struct action *action, const struct arguments *arguments, char *const *rest,
                      struct error *error)
{
    const char *extra = rest[rest[0] && action->takes_run];

    for (size_t i = 0; i < arguments->count; i++)
        if (!word_in_list(arguments->options[i].row->name, action->options))
            return fail(error, -EINVAL, "--%s does not go with stile log %s; see stile log --help",
                        arguments->options[i].row->name, text_or(action->name, "RUN"));
    if (extra)
        return fail(error, -EINVAL, "unexpected \"%.80s\"; see stile log --help", extra);
    return 0;
}

int cmd_log(const struct arguments *arguments, struct error *error)
{
    const struct action *action = actions;
    char *const *rest = arguments->operands;
    auto_setup setup = { 0 };
    auto_close int folder = -1;
    struct log_request request = { arguments, &setup };
    int r;

    while (action->name && !(*rest && text_equal(*rest, action->name)))
        action++;
    rest += action->name != NULL;
    r = check_call(action, arguments, rest, error);
    if (r < 0)
        return r;
    r = load_from_options(action->load, &setup, arguments, error);
    if (r < 0)
        return r;
    if (action->takes_run)
        r = request.folder = folder = store_find_run(&setup, *rest, request.id, error);
    if (r < 0)
        return r;
    return action->main(&request, error);
}
