#include "app/hook/agent_settings.h"

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"
#include "policy/settings/file.h"

#define MAX_GIT_INDEX (256 << 20)

/* The end of the name of a project's file that is meant to stay out of git. */
#define LOCAL_SUFFIX "local.json"

const struct agent_file *agent_settings_find(const struct agent_settings *settings, const char *path)
{
    for (size_t i = 0; i < settings->count; i++)
        if (text_equal(settings->files[i].path, path))
            return &settings->files[i];
    return NULL;
}

/* TOML without comments, blanks and quotes, and with each key at the start of a line. */
static char *toml_outline(const char *text)
{
    auto_buf outline = { 0 };
    char quote = '\0';

    buf_add_char(&outline, '\n');
    for (const char *at = text; *at; at++) {
        if (*at == quote || *at == '\n')
            quote = '\0';
        else if (!quote && strchr("\"'", *at))
            quote = *at;
        if (*at == '#' && !quote)
            at += strcspn(at, "\n") - 1;
        else if (!quote && strchr(".,{", *at))
            buf_add_char(&outline, '\n');
        else if (!strchr(" \t\r\"'", *at))
            buf_add_char(&outline, *at);
    }
    return buf_take(&outline);
}

static int add_file(struct agent_settings *settings, const char *path, enum settings_owner owner)
{
    struct agent_file file = { .owner = owner };
    auto_buf text = { 0 };
    struct error error;
    int r;

    if (agent_settings_find(settings, path))
        return 0;
    r = read_file_at(AT_FDCWD, path, MAX_SETTINGS_SIZE, &text);
    if (r == -ENOENT || r == -ENOTDIR)
        return 0;
    if (array_grow(&settings->files, settings->count, sizeof(file)) < 0 || !(file.path = strdup(path)))
        return -ENOMEM;
    if (r < 0)
        error_set_cause(&error, r, "cannot read %s", path);
    else
        r = settings_parse(&(struct settings_file){ path, buf_text(&text), text.length, .may_repeat_keys = true },
                           &file.root, &error);
    if (r < 0)
        file.failure = strdup(error.text);
    file.text = ends_with(path, ".toml") ? toml_outline(buf_text(&text)) : strdup(buf_text(&text));
    settings->files[settings->count++] = file;
    return file.text && (file.root || file.failure) ? 0 : -ENOMEM;
}

static int add_folder(struct agent_settings *settings, const char *folder, enum settings_owner owner)
{
    auto_strv names = { 0 };
    int r = list_folder_at(AT_FDCWD, folder, &names);

    if (r == -ENOENT || r == -ENOTDIR)
        return 0;
    strv_sort(&names);
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *path = format_text("%s%s", folder, names.items[i]);

        if (!path)
            return -ENOMEM;
        if (*names.items[i] != '.' && ends_with(path, ".json"))
            r = add_file(settings, path, owner);
    }
    return r;
}

static int add_named(struct agent_settings *settings, const char *folder, const char *name, enum settings_owner owner)
{
    auto_free char *path = path_join(folder, name);

    if (!path)
        return -ENOMEM;
    if (ends_with(name, "/"))
        return add_folder(settings, path, owner);
    return add_file(settings, path, owner);
}

/* It errs towards yes. The end of a name stands in the index even where that leaves out the start. */
static bool may_track_local_file(const struct world *world, const char *git_folder)
{
    auto_free char *index = path_join(git_folder, "index");
    auto_buf bytes = { 0 };
    int r = index ? world->read_file(index, MAX_GIT_INDEX, &bytes) : -ENOMEM;

    if (r < 0)
        return r != -ENOENT && r != -ENOTDIR;
    return memmem(buf_text(&bytes), bytes.length, LOCAL_SUFFIX, sizeof(LOCAL_SUFFIX));
}

/* `git_folder` is NULL below a project's top, where other runs can write. */
static int add_project_files(struct agent_settings *settings, const struct agent *agent, const struct world *world,
                             const char *folder, const char *git_folder)
{
    for (const char *const *name = agent->project_settings; *name; name++) {
        size_t before = settings->count;
        int r = add_named(settings, folder, *name, OWNER_PROJECT);

        if (r < 0)
            return r;
        if (settings->count > before && git_folder && ends_with(*name, LOCAL_SUFFIX) &&
            !may_track_local_file(world, git_folder))
            settings->files[before].owner = OWNER_USER;
    }
    return 0;
}

/* In a linked work tree, an agent may read the main checkout's files too. */
static int add_project(struct agent_settings *settings, const struct agent *agent, const struct world *world,
                       const char *project)
{
    auto_free char *own = NULL, *common = NULL, *checkout = NULL;
    int r;

    locate_git_directories(world, project, &own, &common);
    r = add_project_files(settings, agent, world, project, own);
    if (r < 0 || !common || !text_equal(path_name(common), ".git"))
        return r;
    checkout = path_parent(common);
    if (!checkout)
        return -ENOMEM;
    return add_project_files(settings, agent, world, checkout, common);
}

static int add_all(struct agent_settings *settings, const struct agent *agent, const struct world *world,
                   const struct strv *starts, const struct strv *projects)
{
    auto_strv folders = { 0 };
    int r = agent_list_folders(agent, world, &folders);

    for (const char *const *path = agent->system_settings; r == 0 && *path; path++)
        r = add_named(settings, "/", *path, OWNER_ADMINISTRATOR);
    for (size_t i = 0; r == 0 && i < folders.count; i++) {
        r = add_named(settings, folders.items[i], agent->file, OWNER_USER);
        for (const char *const *name = agent->user_settings; r == 0 && *name; name++)
            r = add_named(settings, folders.items[i], *name, OWNER_USER);
    }
    for (size_t i = 0; r == 0 && i < projects->count; i++)
        r = add_project(settings, agent, world, projects->items[i]);
    for (size_t i = 0; r == 0 && i < starts->count; i++)
        r = add_project_files(settings, agent, world, starts->items[i], NULL);
    return r;
}

int agent_settings_read(struct agent_settings *settings, const struct agent *agent, const struct world *world,
                        const struct strv *starts, const struct strv *projects, struct error *error)
{
    int r = add_all(settings, agent, world, starts, projects);

    if (r < 0)
        return fail_with_cause(error, r, "cannot read the settings of %s", agent->title);
    return 0;
}

void agent_settings_free(struct agent_settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        free(settings->files[i].path);
        json_decref(settings->files[i].root);
        free(settings->files[i].failure);
        free(settings->files[i].text);
    }
    free(settings->files);
}

json_t *json_at(const json_t *root, const char *key)
{
    const char *dot = strchr(key, '.');

    if (!dot)
        return json_object_get(root, key);
    return json_at(json_object_getn(root, key, (size_t)(dot - key)), dot + 1);
}
