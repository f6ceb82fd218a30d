/* Cursor's sandbox.json. */
#include "base/ip.h"
#include "base/text.h"
#include "policy/settings/foreign/keys.h"
#include "policy/settings/foreign/network.h"
#include "policy/settings/foreign/paths.h"

enum { TYPE_READ_WRITE, TYPE_READ_ONLY, TYPE_NONE };

static int read_type(struct translation *translation, json_t *value)
{
    int type = read_choice(translation, value, "workspace_readwrite|workspace_readonly|insecure_none");

    if (type < 0)
        return type;
    if (type == TYPE_NONE)
        warn_of_key(translation, "is not enforced: the sandbox stays on");
    translation->closes_project = type == TYPE_READ_ONLY;
    if (type == TYPE_READ_ONLY)
        return add_readable(translation, ".");
    return 0;
}

static int read_additional_writable(struct translation *translation, json_t *list)
{
    if (!text_equal(json_text(translation->root, "type"), "workspace_readonly"))
        return read_writable(translation, list);
    if (json_array_size(list))
        warn_of_key(translation, "has no effect, as \"type\" is workspace_readonly");
    return 0;
}

static int add_shown(struct translation *translation, const char *path)
{
    int r = add_readable(translation, path);

    if (r < 0)
        return r;
    return add_restriction(translation, READ_ONLY, translation->shown_group, path);
}

static int read_additional_read_only(struct translation *translation, json_t *list)
{
    return read_strings(translation, list, add_shown);
}

static int read_boundary(struct translation *translation, json_t *value)
{
    int boundary = read_choice(translation, value, "system|workspace");

    if (boundary < 0)
        return boundary;
    translation->hides_the_rest = boundary > 0;
    return 0;
}

static int read_no_temporary(struct translation *translation, json_t *value)
{
    int is_on = read_switch(translation, value);

    if (is_on < 0)
        return is_on;
    translation->settings->closes_temporary |= is_on;
    return 0;
}

static int read_network_default(struct translation *translation, json_t *value)
{
    int allows = read_choice(translation, value, "deny|allow");

    if (allows <= 0)
        return allows;
    warn_of_key(translation, "is allow, and stile does not keep private addresses closed, as Cursor does");
    translation->network.allows_all = true;
    return 0;
}

/* Cursor passes over a URL's path, and its `*.name` covers the name itself too. */
static int add_host(struct translation *translation, const char *pattern, string_reader *add)
{
    auto_free char *host = strdup(pattern);
    struct ip_address unused;
    char *slash;
    int r;

    if (!host)
        return fail_with_cause(translation->error, -ENOMEM, "%s", translation->file);
    slash = strchr(host, '/');
    if (slash) {
        *slash = '\0';
        if (ip_parse(host, &unused) || *host == '[' || ends_with(host, ":"))
            *slash = '/';
    }
    r = add(translation, host);
    if (r < 0 || !after_prefix(host, "*."))
        return r;
    return add(translation, after_prefix(host, "*."));
}

static int allow_host(struct translation *translation, const char *pattern)
{
    return add_host(translation, pattern, add_allowed_host);
}

static int deny_host(struct translation *translation, const char *pattern)
{
    return add_host(translation, pattern, add_denied_host);
}

static int read_network_allow(struct translation *translation, json_t *list)
{
    return read_strings(translation, list, allow_host);
}

static int read_network_deny(struct translation *translation, json_t *list)
{
    return read_strings(translation, list, deny_host);
}

static const struct foreign_key keys[] = {
    { "type", read_type },
    { "additionalReadwritePaths", read_additional_writable },
    { "additionalReadonlyPaths", read_additional_read_only },
    { "readBoundary", read_boundary },
    { "additionalReadPaths", read_readable },
    { "disableTmpWrite", read_no_temporary },
    { "privateTmp", .note = "/tmp is the system's; --mode container has one of its own" },
    { "enableSharedBuildCache", .note = "stile moves no cache; list each under \"additionalReadwritePaths\"" },
    { "networkPolicy.default", read_network_default },
    { "networkPolicy.allow", read_network_allow },
    { "networkPolicy.deny", read_network_deny },
    { "networkPolicyStrict", .note = "\"networkPolicy\" alone decides" },
    { 0 },
};

const struct format cursor_format = {
    .program = "Cursor",
    .file_hint = "sandbox.json",
    .tables = { { "", keys } },
    .protected_paths = ".cursorignore *.code-workspace",
};
