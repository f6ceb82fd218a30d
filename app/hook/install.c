#include "app/hook/install.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/escape.h"
#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/settings/file.h"

#define PLUGIN_MARK "// Written by `stile hook install opencode`"

/* Follows the line that sets `program`. To throw is to block the command. */
static const char plugin[] =
    "\n"
    "export const Stile = async ({ directory }) => ({\n"
    "  'tool.execute.before': async ({ tool, sessionID }, { args }) => {\n"
    "    if (tool !== 'bash') return;\n"
    "    const { spawnSync } = await import('node:child_process');\n"
    "    const input = JSON.stringify({\n"
    "      tool_name: tool, tool_input: args, session_id: sessionID, cwd: directory, workspace_roots: [directory],\n"
    "    });\n"
    "    const hook = spawnSync(program, ['hook', 'opencode'], { input, encoding: 'utf8' });\n"
    "    if (hook.status !== 0) throw new Error(hook.stderr || `stile: the hook failed: ${hook.error ?? "
    "hook.signal}`);\n"
    "    args.command = JSON.parse(hook.stdout).updated_input.command;\n"
    "  },\n"
    "});\n";

/* An agent runs the command after any status but 2, which the shell gives even if stile is gone or has crashed. */
static char *command_ending(const struct agent *agent)
{
    return format_text(" hook %s || exit 2%s", agent->name, agent->read_by_cursor ? "; }" : "");
}

static json_t *make_entry(const struct agent *agent, const char *program, const char *ending)
{
    auto_buf command = { 0 };

    /* Ungrouped, an appended here-document would go to `exit`. The others may be run by fish, which has no groups. */
    if (agent->read_by_cursor)
        buf_add_text(&command, "{ ");
    quote_for_shell(&command, program);
    buf_add_text(&command, ending);
    if (command.failed)
        return NULL;
    if (agent->layout == LAYOUT_FLAT)
        return json_pack("{ss ss sb}", "command", buf_text(&command), "matcher", agent->matcher, "failClosed", true);
    return json_pack("{ss s[{ss ss}]}", "matcher", agent->matcher, "hooks", "type", "command", "command",
                     buf_text(&command));
}

/* Returns where the first was, or SIZE_MAX. */
static size_t remove_handlers(json_t *list, const char *ending)
{
    size_t first = SIZE_MAX;

    for (size_t i = json_array_size(list); i-- > 0;)
        if (ends_with(json_text(json_array_get(list, i), "command"), ending))
            json_array_remove(list, first = i);
    return first;
}

/* The same for a list that may hold groups, of which those go that held nothing else. */
static size_t remove_entries(json_t *list, const char *ending)
{
    size_t first = remove_handlers(list, ending);

    for (size_t i = json_array_size(list); i-- > 0;) {
        json_t *handlers = json_object_get(json_array_get(list, i), "hooks");

        if (remove_handlers(handlers, ending) != SIZE_MAX && !json_array_size(handlers))
            json_array_remove(list, first = i);
    }
    return first;
}

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

static int edit(const struct agent *agent, json_t *root, const char *program)
{
    auto_free char *ending = command_ending(agent);
    json_t *hooks = json_object_get(root, "hooks"), *list = json_object_get(hooks, agent->event);
    size_t place;

    if (!ending)
        return -ENOMEM;
    place = remove_entries(list, ending);
    if (!program) {
        if (place != SIZE_MAX && !json_array_size(list) && json_object_del(hooks, agent->event) == 0 &&
            !json_object_size(hooks) && agent->layout != LAYOUT_FLAT)
            json_object_del(root, "hooks");
        return 0;
    }
    if (agent->layout == LAYOUT_FLAT && !json_object_get(root, "version"))
        json_object_set_new(root, "version", json_integer(1));
    list = member(member(root, "hooks", json_object), agent->event, json_array);
    if (!json_is_array(list))
        return -EINVAL;
    /* Codex trusts a hook by its place in the list, so none may move. */
    if (place == SIZE_MAX)
        place = json_array_size(list);
    if (json_array_insert_new(list, place, make_entry(agent, program, ending)) < 0)
        return -EILSEQ;
    return 0;
}

/* Some agents allow comments, which saving the file again would drop. */
static int advise_by_hand(const struct agent *agent, const char *program, struct error *error)
{
    auto_free char *ending = command_ending(agent);
    auto_json *entry = program && ending ? make_entry(agent, program, ending) : NULL;
    auto_free char *text = json_dumps(entry, 0);
    struct error cause = *error;

    return fail(error, -EINVAL, "%.500s; change that, or edit the list \"hooks.%s\" yourself: %s %s", cause.text,
                agent->event, text ? "add" : "take out", text_or(text, "the entry that calls stile"));
}

static int edit_settings(const struct agent *agent, const struct settings_file *file, const char *program,
                         struct buf *out, struct error *error)
{
    auto_json *root = NULL, *before = NULL;
    auto_free char *text = NULL;
    int r = settings_parse(file, &root, error);

    if (r < 0)
        return advise_by_hand(agent, program, error);
    before = json_deep_copy(root);
    r = edit(agent, root, program);
    if (r == -EINVAL)
        return fail(error, r, "%s: \"hooks\" must be an object, and its \"%s\" a list", file->name, agent->event);
    if (r < 0)
        return fail_with_cause(error, r, "cannot add the hook to %s", file->name);
    if (program && (json_is_true(json_object_get(root, "disableAllHooks")) ||
                    json_is_false(json_object_get(json_object_get(root, "hooksConfig"), "enabled"))))
        return fail(error, -EPERM, "%s switches all hooks off, so nothing would be sandboxed; switch them on first",
                    file->name);
    if (json_equal(root, before))
        return 0;
    text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    if (!text)
        return fail_with_cause(error, -ENOMEM, "cannot save %s", file->name);
    buf_printf(out, "%s\n", text);
    return 1;
}

/* Leaves `out` empty for a file that is to go. */
static int edit_plugin(const struct settings_file *file, const char *program, struct buf *out, struct error *error)
{
    auto_json *path = NULL;
    auto_free char *literal = NULL;

    if (program)
        path = json_string(program);
    if (path)
        literal = json_dumps(path, JSON_ENCODE_ANY);
    if (file->length && !strstr(file->text, PLUGIN_MARK))
        return fail(error, -EEXIST, "%s was not written by stile; move it away first", file->name);
    if (program && !literal)
        return fail_with_cause(error, -EILSEQ, "cannot write %s", file->name);
    if (program)
        buf_printf(out, PLUGIN_MARK ", which replaces any change.\nconst program = %s;\n%s", literal, plugin);
    return !text_equal(buf_text(out), file->text);
}

static int write_file(const char *path, const struct buf *text)
{
    auto_free char *parent = path_parent(path);
    struct stat st = { .st_mode = 0600 };
    auto_close int folder = -1;
    int r;

    if (!parent || text->failed)
        return -ENOMEM;
    r = make_folders(parent, 0700);
    if (r < 0)
        return r;
    if (!text->length)
        return or_errno(unlink(path));
    folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || (stat(path, &st) == 0 && access(path, W_OK) < 0))
        return last_error();
    return replace_file_at(folder, path_name(path), text->data, text->length, st.st_mode & 0777);
}

int install_hook(const struct agent *agent, const struct world *world, const char *path, const char *program,
                 struct error *error)
{
    auto_buf before = { 0 }, after = { 0 };
    auto_free char *real = NULL;
    struct settings_file file;
    /* Through links, as settings often live in a repository of dotfiles. */
    int r = resolve_links(world, text_or(world->cwd, "/"), path, NULL, &real);

    if (r < 0)
        return fail_with_cause(error, r, "cannot find %s", path);
    r = read_file_at(AT_FDCWD, real, MAX_SETTINGS_SIZE, &before);
    if (r == -EFBIG)
        return fail(error, r, "%s: a settings file may hold at most 1 MiB", path);
    if (r < 0 && r != -ENOENT)
        return fail_with_cause(error, r, "cannot read %s", path);
    file = (struct settings_file){ path, buf_text(&before), before.length };
    if (agent->layout == LAYOUT_PLUGIN)
        r = edit_plugin(&file, program, &after, error);
    else
        r = edit_settings(agent, &file, program, &after, error);
    if (r <= 0)
        return r;
    r = write_file(real, &after);
    if (r < 0)
        return fail_with_cause(error, r, "cannot save %s", path);
    return 1;
}
