#include "policy/settings/foreign/claude_permissions.h"

#include "base/text.h"
#include "policy/settings/foreign/commands.h"
#include "policy/settings/foreign/keys.h"
#include "policy/settings/foreign/network.h"
#include "policy/settings/foreign/paths.h"

/* Whether its pattern is one name, which gitignore matches at any depth. A deny rule for all in a folder counts too. */
static bool is_single_name(const char *path)
{
    const char *slash = strchr(path, '/');

    return !slash || word_in_list(slash, "/ /**");
}

/* Only the names that other rules for single names cover can be carved out. */
static int add_negation(struct translation *translation, const char *key, const char *name)
{
    auto_free char *anywhere = format_text("**/%s", name);
    int r;

    if (!anywhere || !*name || strpbrk(name, "/?[\\") || strstr(name, "**")) {
        warn_of_key(translation, "has a ! rule that is not enforced: stile takes those only for a single name");
        return 0;
    }
    r = add_exception(translation, key, translation->named_group, EXCEPTION_INNER, anywhere);
    if (r < 0)
        return r;
    return add_exception(translation, key, translation->named_group, EXCEPTION_INNER, name);
}

/* One that starts at the working directory. */
static int add_relative_rule(struct translation *translation, const char *key, const char *path)
{
    auto_free char *pattern = NULL;
    unsigned group = translation->denied_group;

    if (*path == '!')
        return add_negation(translation, key, path + 1);
    if (is_single_name(path) && !after_prefix(path, "./") && !word_in_list(path, ". .. ../ ../**"))
        pattern = format_text("**/%s", path);
    else
        pattern = strdup(path);
    if (!pattern)
        return fail_with_cause(translation->error, -ENOMEM, "%s", translation->file);
    if (!ends_with(path, "/") && !ends_with(path, "**"))
        group = translation->named_group;
    return add_restriction(translation, key, group, pattern);
}

/* These have other prefixes than the paths of the `sandbox` block: `//` is the root, and `/` the file's own start. */
static int add_path_rule(struct translation *translation, const char *key, const char *path)
{
    const char *start = translation->start;
    auto_free char *from_start = NULL;
    int r;

    if (after_prefix(path, "//"))
        return add_restriction(translation, key, translation->denied_group, path + 1);
    if (*path == '~')
        return add_restriction(translation, key, translation->denied_group, path);
    if (*path == '/') {
        from_start = format_text(".%s", path);
        if (!from_start)
            return fail_with_cause(translation->error, -ENOMEM, "%s", translation->file);
        return add_restriction(translation, key, translation->denied_group, from_start);
    }
    translation->start = translation->world->cwd;
    r = add_relative_rule(translation, key, path);
    translation->start = start;
    return r;
}

/* What stands between the brackets, if the rule is one for that tool. Newly allocated, or NULL. */
static char *argument_of(const char *rule, const char *tool)
{
    const char *rest = after_prefix(rule, tool);

    if (!rest || *rest != '(' || !ends_with(rest, ")") || !rest[2])
        return NULL;
    return strndup(rest + 1, strlen(rest) - 2);
}

static int add_hiding_rule(struct translation *translation, const char *path)
{
    return add_path_rule(translation, HIDE, path);
}

static int add_closing_rule(struct translation *translation, const char *path)
{
    return add_path_rule(translation, READ_ONLY, path);
}

static int add_host_rule(struct translation *translation, const char *argument)
{
    return add_denied_host(translation, text_or(after_prefix(argument, "domain:"), "*"));
}

/* The rules for other tools have no bearing on a command. */
static const struct claude_tool {
    const char *name;
    string_reader *deny;
} tools[] = {
    { "Read", add_hiding_rule },       { "Edit", add_closing_rule },         { "Write", add_closing_rule },
    { "MultiEdit", add_closing_rule }, { "NotebookEdit", add_closing_rule }, { "Bash", add_denied_command },
    { "WebFetch", add_host_rule },
};

static const struct claude_tool *tool_of(const char *rule)
{
    for (size_t i = 0; i < COUNT(tools); i++) {
        const char *rest = after_prefix(rule, tools[i].name);

        if (rest && (!*rest || *rest == '('))
            return &tools[i];
    }
    return NULL;
}

static int leave_out(const struct translation *translation, const char *rule, const char *why)
{
    struct error words;

    error_set(&words, "is not enforced for \"%.200s\"%s", rule, why);
    warn_of_key(translation, words.text);
    return 0;
}

static int add_deny_rule(struct translation *translation, const char *rule)
{
    const struct claude_tool *tool = tool_of(rule);
    auto_free char *argument = NULL;

    if (!tool)
        return 0;
    argument = argument_of(rule, tool->name);
    if (!argument)
        return leave_out(translation, rule, ", which names no path, command or host");
    return tool->deny(translation, argument);
}

int read_deny_rules(struct translation *translation, json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (after_prefix(text_or(json_string_value(json_array_get(list, i)), ""), "Bash(")) {
            warn_of_skipping(translation);
            break;
        }
    }
    return read_strings(translation, list, add_deny_rule);
}

static int add_ask_rule(struct translation *translation, const char *rule)
{
    auto_free char *command = argument_of(rule, "Bash");

    if (command)
        return add_asked_command(translation, command);
    if (tool_of(rule))
        return leave_out(translation, rule, ": stile asks only about commands that a rule names");
    return 0;
}

int read_ask_rules(struct translation *translation, json_t *list)
{
    return read_strings(translation, list, add_ask_rule);
}

int read_allow_rules(struct translation *translation, json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *rule = text_or(json_string_value(json_array_get(list, i)), "");

        if (after_prefix(rule, "Edit(") || after_prefix(rule, "WebFetch(")) {
            warn_of_key(translation, "is not enforced: its rules for Edit and WebFetch open nothing in stile");
            break;
        }
    }
    return 0;
}
