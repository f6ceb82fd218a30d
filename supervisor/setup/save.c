#include "supervisor/setup/save.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/expand.h"
#include "policy/settings/file.h"
#include "policy/settings/sections.h"

#define LOCK_SECONDS 10

struct edit {
    int (*apply)(json_t *object, const char *member, const struct edit *edit);
    const char *key;
    const char *text;    /* of a list's entry */
    json_t *value;       /* of any other key */
    const char *project; /* whose section is changed, or NULL */
};

static bool is_text(const json_t *item, const char *text)
{
    auto_free char *bytes = json_to_bytes(item);

    return bytes && text_equal(bytes, text);
}

static int append(json_t *object, const char *member, const struct edit *edit)
{
    json_t *list, *item;
    size_t i;

    if (!json_object_get(object, member))
        json_object_set_new(object, member, json_array());
    list = json_object_get(object, member);
    json_array_foreach(list, i, item)
        if (is_text(item, edit->text))
            return 0;
    return json_array_append_new(list, json_bytes(edit->text));
}

static int take_out(json_t *object, const char *member, const struct edit *edit)
{
    json_t *list = json_object_get(object, member);

    for (size_t i = json_array_size(list); i-- > 0;)
        if (is_text(json_array_get(list, i), edit->text))
            json_array_remove(list, i);
    return 0;
}

static int replace(json_t *object, const char *member, const struct edit *edit)
{
    return json_object_set(object, member, edit->value);
}

/* The member `name`, which is made if it is absent. */
static json_t *inner_object(json_t *object, const char *name)
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, json_object());
    return json_object_get(object, name);
}

static bool is_section_for(const struct world *world, const char *key, const char *project)
{
    auto_free char *name = section_name(key), *folder = NULL;
    bool is_firm;

    if (!name || !section_name_is_valid(name) || section_folder(world, name, &folder, &is_firm) < 0)
        return false;
    return is_firm && text_equal(folder, project);
}

/* The user may have spelt the project otherwise, or twice. Then the last section counts. */
static json_t *section_for(const struct world *world, json_t *root, const char *project)
{
    json_t *sections = inner_object(root, PROJECTS_KEY), *found = NULL;
    auto_json *name = json_bytes(project);

    for (void *member = json_object_iter(sections); member; member = json_object_iter_next(sections, member))
        if (is_section_for(world, json_object_iter_key(member), project))
            found = json_object_iter_value(member);
    if (found)
        return found;
    return inner_object(sections, json_string_value(name));
}

static int edit_text(const struct world *world, const struct settings_file *file, const struct edit *edit,
                     struct buf *out, struct error *error)
{
    const char *dot = strchr(edit->key, '.');
    auto_free char *group = strndup(edit->key, strcspn(edit->key, ".")), *dumped = NULL;
    const char *member = edit->key;
    auto_json *root = NULL;
    json_t *object;
    int r = settings_parse(file, &root, error);

    if (r < 0)
        return r;
    object = root;
    if (edit->project)
        object = section_for(world, root, edit->project);
    /* The reader also takes a dotted name as it stands. */
    if (dot && !json_object_get(object, edit->key)) {
        object = inner_object(object, group);
        member = dot + 1;
    }
    if (edit->apply(object, member, edit) < 0)
        return fail(error, -EINVAL, "%s: cannot change \"%s\", which has the wrong type", file->name, edit->key);
    dumped = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    buf_printf(out, "%s\n", text_or(dumped, ""));
    if (!dumped || out->failed)
        return fail_with_cause(error, -ENOMEM, "cannot save %s", file->name);
    return 0;
}

/* The folder is locked, since the file is replaced. Anybody who can read it can hold that lock, so the wait is bounded.
 */
static int lock_folder_of(const char *path)
{
    int64_t deadline = deadline_in(LOCK_SECONDS);
    auto_free char *parent = path_parent(path);
    auto_close int folder = -1;
    int r;

    if (!parent)
        return -ENOMEM;
    r = make_folders(parent, 0700);
    if (r < 0)
        return r;
    folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return last_error();
    while (flock(folder, LOCK_EX | LOCK_NB) < 0) {
        if (errno != EWOULDBLOCK || ms_until(deadline) == 0)
            return last_error();
        poll(NULL, 0, 2);
    }
    return take_fd(&folder);
}

/* A file that stile could not read again must never be written. */
static int check_text(const struct world *world, const char *path, const struct buf *text, struct error *error)
{
    auto_settings scratch;

    settings_init(&scratch);
    if (text->length > MAX_SETTINGS_SIZE)
        return fail(error, -EFBIG, "cannot save %s: a settings file may hold at most 1 MiB", path);
    return settings_apply(&scratch, world, &(struct settings_file){ path, buf_text(text), text->length }, error);
}

static int save(const struct world *world, const struct edit *edit, struct error *error)
{
    auto_free char *named = settings_path(world), *path = NULL;
    auto_buf before = { 0 }, after = { 0 };
    struct stat st = { .st_mode = 0600 };
    auto_close int folder = -1;
    int r;

    if (!named)
        return fail_with_cause(error, -ENOMEM, "cannot save the settings");
    /* Through links, as settings often live in a repository of dotfiles. */
    r = resolve_links(world, "/", named, NULL, &path);
    if (r < 0)
        return fail_with_cause(error, r, "cannot save the settings in %s", named);
    folder = lock_folder_of(path);
    if (folder < 0)
        return fail_with_cause(error, folder, "cannot save the settings in %s", named);
    r = read_file_at(folder, path_name(path), MAX_SETTINGS_SIZE, &before);
    if (r < 0 && r != -ENOENT)
        return fail_with_cause(error, r, "cannot save the settings in %s", named);
    r = edit_text(world, &(struct settings_file){ path, buf_text(&before), before.length }, edit, &after, error);
    if (r < 0)
        return r;
    r = check_text(world, path, &after, error);
    if (r < 0)
        return r;
    fstatat(folder, path_name(path), &st, 0);
    r = replace_file_at(folder, path_name(path), after.data, after.length, st.st_mode & 0777);
    if (r < 0)
        return fail_with_cause(error, r, "cannot save the settings in %s", path);
    return 0;
}

int save_entry(const struct world *world, const char *key, const char *text, struct error *error)
{
    return save(world, &(struct edit){ .apply = append, .key = key, .text = text }, error);
}

int save_removal(const struct world *world, const char *key, const char *text, struct error *error)
{
    return save(world, &(struct edit){ .apply = take_out, .key = key, .text = text }, error);
}

int save_value(const struct world *world, const char *project, const char *key, json_t *value, struct error *error)
{
    return save(world, &(struct edit){ .apply = replace, .key = key, .value = value, .project = project }, error);
}

int save_switch(const struct world *world, const char *key, struct error *error)
{
    return save_value(world, NULL, key, json_true(), error);
}

int save_grant(const struct world *world, const struct grant *grant, struct error *error)
{
    const struct grant_spelling *spelling = grant_spelling(grant->kind);
    auto_buf described = { 0 };

    invariant(spelling->key && grant->path);
    if (grant->kind == GRANT_GIT)
        return save_value(world, grant->path, spelling->key, json_true(), error);
    if (!strpbrk(grant->path, "*$"))
        return save_entry(world, spelling->key, grant->path, error);
    grant_describe(&described, grant);
    return fail(error, -EINVAL, "%s is granted for this run only: in the settings, * and $ would be expanded",
                buf_text(&described));
}
