#include "app/hook/edit_tools.h"

#include "app/hook/edit_patch.h"
#include "base/text.h"

#define REPLACES(old_member, new_member) .old_text = (old_member), .new_text = (new_member)

/* A formatter runs as a part of the tools of opencode, and may in an editor, so there the arguments do not tell all. */
static const struct edit_tool tools[] = {
    { "claude", "Write", EDIT_WRITES, "file_path", .contents = "content" },
    { "claude", "Edit", EDIT_WRITES, "file_path", REPLACES("old_string", "new_string") },
    { "claude", "MultiEdit", EDIT_WRITES, "file_path" },
    { "claude", "NotebookEdit", EDIT_WRITES, "notebook_path" },
    { "codex", "apply_patch", EDIT_PATCHES, "command input patch" },
    { "gemini", "write_file", EDIT_WRITES, "file_path", .contents = "content" },
    { "gemini", "replace", EDIT_WRITES, "file_path", REPLACES("old_string", "new_string"), .searches = true },
    { "opencode", "write", EDIT_WRITES, "filePath path", .contents = "content" },
    { "opencode", "edit", EDIT_WRITES, "filePath path" },
    { "opencode", "multiedit", EDIT_WRITES, "filePath path" },
    { "opencode", "patch", EDIT_PATCHES, "patchText" },
    { "opencode", "apply_patch", EDIT_PATCHES, "patchText" },
    { "cursor", "Write", EDIT_WRITES, "file_path path", .contents = "content contents" },
    { "cursor", "Delete", EDIT_REMOVES, "file_path path" },
    { "trae", "Write", EDIT_WRITES, "file_path path", .contents = "content" },
    { "trae", "Edit", EDIT_WRITES, "file_path path" },
    { "trae", "DeleteFile", EDIT_REMOVES, "file_paths file_path" },
    { "trae", "ApplyPatch", EDIT_PATCHES, "patch" },
    { "copilot", "create", EDIT_WRITES, "path", .contents = "file_text" },
    { "copilot", "edit", EDIT_WRITES, "path", REPLACES("old_str", "new_str") },
    { "copilot", "str_replace", EDIT_WRITES, "path", REPLACES("old_str", "new_str") },
    { "copilot", "str_replace_editor", EDIT_WRITES, "path", .contents = "file_text", REPLACES("old_str", "new_str") },
    { "copilot", "apply_patch", EDIT_PATCHES, "input patch" },
    /* Its tools as a hook in Claude Code's layout is told of them. */
    { "copilot", "Write", EDIT_WRITES, "path", .contents = "file_text" },
    { "copilot", "Edit", EDIT_WRITES, "path", REPLACES("old_str", "new_str") },
};

void edit_names_free(struct edit_names *names)
{
    strv_free(&names->written);
    strv_free(&names->removed);
}

static const struct edit_tool *find_edit_tool(const char *agent, const char *name)
{
    for (size_t i = 0; i < COUNT(tools); i++)
        if (text_equal(tools[i].agent, agent) && text_equal(tools[i].name, name))
            return &tools[i];
    return NULL;
}

const struct edit_tool *edit_tool_of(const struct edit_call *call)
{
    const char *agent = call->task.agent;

    /* Copilot CLI calls a patch `Edit` too. */
    if (text_equal(agent, "copilot") && text_equal(call->tool, "Edit") && !json_object_get(call->input, "path"))
        return find_edit_tool(agent, "apply_patch");
    return find_edit_tool(agent, call->tool);
}

bool is_edit_tool(const char *agent, const char *tool)
{
    return find_edit_tool(agent, tool);
}

void edit_tools_list(const char *agent, struct buf *out)
{
    const char *separator = "";

    for (size_t i = 0; i < COUNT(tools); i++) {
        if (!text_equal(tools[i].agent, agent))
            continue;
        buf_printf(out, "%s%s", separator, tools[i].name);
        separator = "|";
    }
}

/* The text at the first of the `members` that the object has, or NULL. What holds a NUL is no text. */
static const char *member_text(const json_t *object, const char *members)
{
    for (const char *at = text_or(members, ""); *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        const json_t *value = json_object_getn(object, at, length);

        if (json_is_string(value) && !json_has_nul(value))
            return json_string_value(value);
        at += length;
    }
    return NULL;
}

static int read_subject(const struct edit_tool *tool, const json_t *value, struct edit_names *names,
                        struct error *error)
{
    const char *text = json_string_value(value);
    int r;

    if (!text || !*text || json_has_nul(value))
        return fail(error, -EINVAL, "cannot tell which file %s would change", tool->name);
    if (tool->form == EDIT_PATCHES)
        return patch_read_names(text, &names->written, &names->removed, error);
    r = strv_add(tool->form == EDIT_REMOVES ? &names->removed : &names->written, text);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the edit");
    return 0;
}

static int read_subjects(const struct edit_tool *tool, const json_t *value, struct edit_names *names,
                         struct error *error)
{
    int r = 0;

    if (!json_is_array(value))
        return read_subject(tool, value, names, error);
    if (json_array_size(value) > MAX_PATCH_FILES)
        return fail(error, -E2BIG, "%s may name at most %d files; send it in parts", tool->name, MAX_PATCH_FILES);
    for (size_t i = 0; r == 0 && i < json_array_size(value); i++)
        r = read_subject(tool, json_array_get(value, i), names, error);
    return r;
}

int edit_read_names(const struct edit_tool *tool, const struct edit_call *call, struct edit_names *names,
                    struct error *error)
{
    const char *member;
    json_t *value;

    if (tool->form == EDIT_PATCHES && json_is_string(call->input))
        return read_subject(tool, call->input, names, error);
    if (text_equal(tool->name, "str_replace_editor") && text_equal(json_text(call->input, "command"), "view"))
        return 0;
    /* Where a call has several of the members, the tool may take any. */
    json_object_foreach((json_t *)call->input, member, value) {
        int r = 0;

        if (word_in_list(member, tool->subject) && !json_is_null(value))
            r = read_subjects(tool, value, names, error);
        if (r < 0)
            return r;
    }
    if (!names->written.count && !names->removed.count)
        return fail(error, -EINVAL, "cannot tell which file %s would change: its arguments have nothing at %.*s",
                    tool->name, (int)strcspn(tool->subject, " "), tool->subject);
    return 0;
}

static bool has_failed(const json_t *event)
{
    const json_t *response = json_object_get(event, "tool_response"), *problem = json_object_get(response, "error");
    const char *result = json_text(json_object_get(event, "toolResult"), "resultType");

    if (!*result)
        result = json_text(json_object_get(event, "tool_result"), "result_type");
    if (ends_with(json_text(event, "hook_event_name"), "Failure") || *json_text(event, "error"))
        return true;
    if (json_is_false(json_object_get(response, "success")) || json_is_object(problem) || json_string_length(problem))
        return true;
    return *result && !text_equal(result, "success");
}

struct edit_account edit_read_account(const struct edit_tool *tool, const struct edit_call *call)
{
    const json_t *response = json_object_get(call->event, "tool_response");
    struct edit_account account = { .has_failed = has_failed(call->event),
                                    .contents = member_text(call->input, tool->contents),
                                    .old_text = member_text(call->input, tool->old_text),
                                    .new_text = member_text(call->input, tool->new_text),
                                    .original = member_text(response, "originalFile original_file") };

    if (!account.original)
        account.original = member_text(json_object_get(response, "returnDisplay"), "originalContent");
    return account;
}
