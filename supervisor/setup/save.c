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

#define LOCK_SECONDS 10

static bool is_as_it_was(const struct world *world, json_t *root, const struct settings_edit *edit)
{
    auto_json *stored = settings_stored_value(world, root, edit->project, edit->key);

    if (json_is_number(stored) && json_is_number(edit->was))
        return json_number_value(stored) == json_number_value(edit->was);
    if (!stored)
        return json_is_null(edit->was);
    return json_equal(stored, edit->was);
}

/* Returns 1 with the new text in `out`, or 0 if there is nothing to change. */
static int edit_text(const struct world *world, const struct settings_file *file, const struct settings_edit *edit,
                     struct buf *out, struct error *error)
{
    auto_free char *dumped = NULL;
    auto_json *root = NULL;
    int r = settings_parse(file, &root, error);

    if (r < 0)
        return r;
    if (edit->was && !is_as_it_was(world, root, edit))
        return fail(error, -ESTALE, "\"%s\" was changed in %s meanwhile, so nothing was saved", edit->key, file->name);
    r = settings_edit_apply(world, root, edit);
    if (r < 0)
        return fail(error, r, "%s: cannot change \"%s\", which has the wrong type", file->name, edit->key);
    if (r == 0)
        return 0;
    dumped = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    buf_printf(out, "%s\n", text_or(dumped, ""));
    if (!dumped || out->failed)
        return fail_with_cause(error, -ENOMEM, "cannot save %s", file->name);
    return 1;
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
    struct world quiet = *world;
    auto_settings scratch;

    settings_init(&scratch);
    quiet.warn = warn_nobody;
    if (text->length > MAX_SETTINGS_SIZE)
        return fail(error, -EFBIG, "cannot save %s: a settings file may hold at most 1 MiB", path);
    return settings_apply(&scratch, &quiet, &(struct settings_file){ path, buf_text(text), text->length }, error);
}

/* Of two wrong values, each has to be mended while the other is still there. */
static int check_edited(const struct world *world, const char *path, const struct settings_edit *edit,
                        const struct buf *before, const struct buf *after, struct error *error)
{
    struct error unused;
    int r = check_text(world, path, after, error);

    if (r == -EINVAL && edit->may_mend && check_text(world, path, before, &unused) < 0)
        return 0;
    return r;
}

int save_edit(const struct world *world, const struct settings_edit *edit, struct error *error)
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
    if (r == 0)
        return check_text(world, path, &before, error);
    r = check_edited(world, path, edit, &before, &after, error);
    if (r < 0)
        return r;
    fstatat(folder, path_name(path), &st, 0);
    r = replace_file_at(folder, path_name(path), after.data, after.length, st.st_mode & 0777);
    if (r < 0)
        return fail_with_cause(error, r, "cannot save the settings in %s", path);
    return 1;
}

static int save(const struct world *world, struct settings_edit edit, struct error *error)
{
    int r;

    if (!edit.value)
        return fail_with_cause(error, -ENOMEM, "cannot save the settings");
    r = save_edit(world, &edit, error);
    if (r < 0)
        return r;
    return 0;
}

int save_project_entry(const struct world *world, const char *project, const char *key, const char *text,
                       struct error *error)
{
    auto_json *value = json_bytes(text);

    return save(world, (struct settings_edit){ .action = EDIT_ADD, .key = key, .value = value, .project = project },
                error);
}

int save_entry(const struct world *world, const char *key, const char *text, struct error *error)
{
    return save_project_entry(world, NULL, key, text, error);
}

int save_value(const struct world *world, const char *project, const char *key, json_t *value, struct error *error)
{
    return save(world, (struct settings_edit){ .action = EDIT_SET, .key = key, .value = value, .project = project },
                error);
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

int saved_settings_read(const struct world *world, json_t **ret_root, struct error *error)
{
    auto_free char *path = settings_path(world);
    auto_buf text = { 0 };
    int r = -ENOMEM;

    if (path)
        r = read_file_at(AT_FDCWD, path, MAX_SETTINGS_SIZE, &text);
    if (r < 0 && r != -ENOENT && r != -ENOTDIR)
        return fail_with_cause(error, r, "cannot read the settings in %s", text_or(path, "your file"));
    return settings_parse(&(struct settings_file){ path, buf_text(&text), text.length }, ret_root, error);
}
