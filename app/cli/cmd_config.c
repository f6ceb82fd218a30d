/* stile config path, show, get, set, add and remove. */
#include "app/actions/config_value.h"
#include "app/cli/commands.h"
#include "app/cli/config_change.h"
#include "app/cli/config_show.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "base/text.h"
#include "policy/paths/expand.h"
#include "supervisor/platform.h"
#include "supervisor/setup/user_settings.h"

/* The settings are not loaded, as a broken file is what one wants to find. */
static int print_path(const struct arguments *arguments, struct error *error)
{
    auto_free char *path = NULL;
    auto_setup setup = { 0 };
    int r = load_from_options(setup_load_projects, &setup, arguments, error);

    if (r < 0)
        return r;
    r = choose_user_settings(&setup, error);
    if (r < 0)
        return r;
    path = settings_path(&setup.world);
    if (!path)
        return fail_with_cause(error, -ENOMEM, "cannot find your settings");
    print_line("%s", path);
    return 0;
}

static int get(const struct arguments *arguments, struct error *error)
{
    const struct key *key;
    int r = config_find_key(arguments->operands[1], &key, error);

    if (r < 0)
        return r;
    return config_get(arguments, key, error);
}

static const struct action {
    const char *name, *operands;
    size_t least, most;
    bool prints_json;
    command_main *read;    /* or NULL for one that changes the file */
    enum edit_action edit; /* and how */
} actions[] = {
    { "path", "no operand", .read = print_path },
    { "show", "no operand", .prints_json = true, .read = config_show },
    { "get", "KEY", 1, 1, .prints_json = true, .read = get },
    { "set", "KEY VALUE", 2, 2, .edit = EDIT_SET },
    { "add", "KEY VALUE", 2, 2, .edit = EDIT_ADD },
    { "remove", "KEY [VALUE]", 1, 2, .edit = EDIT_REMOVE },
};

static int perform(const struct action *action, const struct arguments *arguments, struct error *error)
{
    char *const *words = arguments->operands + 1;
    size_t count = 0;
    int r;

    while (words[count])
        count++;
    if (count > action->most && !action->read)
        return fail(error, -EINVAL, "stile config %s takes %s; quote a value that has spaces or wildcards",
                    action->name, action->operands);
    if (count < action->least || count > action->most)
        return fail(error, -EINVAL, "stile config %s takes %s", action->name, action->operands);
    if (option_value(arguments, "json") && !action->prints_json)
        return fail(error, -EINVAL, "--json goes with stile config show and get");
    if (action->read)
        return action->read(arguments, error);
    r = require_outside("change stile's settings", error);
    if (r < 0)
        return r;
    return config_change(arguments, action->edit, words[0], words[1], error);
}

int cmd_config(const struct arguments *arguments, struct error *error)
{
    for (size_t i = 0; arguments->operands[0] && i < COUNT(actions); i++)
        if (text_equal(arguments->operands[0], actions[i].name))
            return perform(&actions[i], arguments, error);
    return fail(error, -EINVAL,
                "stile config takes path, show, get KEY, set KEY VALUE, add KEY VALUE or remove KEY [VALUE]");
}
