#include "app/hook/own_files.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/defaults.h"

static int add_if_exposed(const struct setup *setup, const char *folder, const char *path, struct strv *paths)
{
    auto_free char *real = NULL;
    auto_strv links = { 0 };
    auto_buf value = { 0 };
    int r = resolve_links(&setup->world, folder, path, &links, &real);
    bool exposed;

    if (r < 0 || path_holds_any(real, &setup->policy.projects))
        return r;
    exposed = policy_allows(&setup->policy, real, NEED_CONTENT);
    for (size_t i = 0; i < links.count; i++)
        exposed |= policy_allows(&setup->policy, links.items[i], NEED_REMOVE);
    if (!exposed)
        return 0;
    if (*path != '/')
        buf_printf(&value, "%s/", folder);
    buf_add_text(&value, path);
    /* The option would take a $ for a variable. A wildcard matches it as well. */
    for (char *at = value.data; at && (at = strchr(at, '$'));)
        *at = '*';
    return strv_adopt(paths, buf_take(&value));
}

/* They may be kept in ~/.local/share, or be linked into the project from a repository of dotfiles. */
static int add_user_files(const struct agent *agent, const struct setup *setup, struct strv *paths)
{
    auto_free char *folder = agent_folder(agent, setup->world.home);
    auto_free char *file = folder ? path_join(folder, agent->file) : NULL;
    const char *base = text_or(setup->world.cwd, "/");
    int r;

    if (!file)
        return -ENOMEM;
    r = add_if_exposed(setup, base, folder, paths);
    if (r < 0)
        return r;
    return add_if_exposed(setup, base, file, paths);
}

/* The default policy protects only a project's top, and the agent also reads the folder that it was started in. */
static int add_local_files(const struct agent *agent, const struct setup *setup, const char *start, struct strv *paths)
{
    auto_free char *folder = NULL;
    int r = resolve_links(&setup->world, "/", start, NULL, &folder);

    for (; r == 0 && folder[1] && policy_project_of(&setup->policy, folder); path_cut_name(folder)) {
        for (const char *const *name = agent->local_files; r == 0 && *name; name++)
            r = add_if_exposed(setup, folder, *name, paths);
        if (!agent->reads_parents)
            break;
    }
    return r;
}

/* Those from the project's top upwards are protected already. */
static int add_env_files(const struct setup *setup, const char *start, struct strv *paths)
{
    auto_free char *folder = NULL;
    int r = resolve_links(&setup->world, "/", start, NULL, &folder);

    for (; r == 0 && folder[1] && policy_project_of(&setup->policy, folder); path_cut_name(folder)) {
        if (strv_contains(&setup->policy.projects, folder))
            break;
        r = add_if_exposed(setup, folder, env_file_to_protect(&setup->world, folder), paths);
    }
    return r;
}

int list_exposed_files(const struct conversation *conversation, const struct setup *setup, struct strv *paths)
{
    const struct agent *agent = conversation->agent;
    const struct strv *starts = &conversation->starts;
    int r = add_user_files(agent, setup, paths);

    for (size_t i = 0; r == 0 && i < starts->count; i++)
        r = add_local_files(agent, setup, starts->items[i], paths);
    for (size_t i = 0; r == 0 && agent->loads_env_file && i < starts->count; i++)
        r = add_env_files(setup, starts->items[i], paths);
    return r;
}
