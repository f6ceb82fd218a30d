/* The settings of fence. They are srt's, with commands, SSH, devices, and files that build on others. */
#include "base/path.h"
#include "base/text.h"
#include "policy/secrets/env_files.h"
#include "policy/settings/foreign/commands.h"
#include "policy/settings/foreign/keys.h"
#include "policy/settings/foreign/network.h"
#include "policy/settings/foreign/paths.h"

#define MAX_EXTENDS 10

/* What fence refuses unless `command.useDefaults` is false. */
static const char *const default_commands[] = {
    "chroot",
    "dd",
    "docker run --privileged",
    "docker run -v /:/",
    "fdisk",
    "halt",
    "init 0",
    "init 6",
    "insmod",
    "kexec",
    "mkfs",
    "mkfs.btrfs",
    "mkfs.ext2",
    "mkfs.ext3",
    "mkfs.ext4",
    "mkfs.ntfs",
    "mkfs.vfat",
    "mkfs.xfs",
    "modprobe",
    "nsenter",
    "parted",
    "poweroff",
    "reboot",
    "rmmod",
    "shutdown",
    "systemctl halt",
    "systemctl poweroff",
    "systemctl reboot",
    "unshare",
};

/* With stile's secrets hidden, these stand in for the template `code`, which lies in fence's own program. */
static const char *const code_grants[] = {
    ".", "/tmp", "~/.cache", "~/.npm/_cacache", "~/.cargo/registry", "~/.cargo/git", "~/.cargo/.package-cache"
};
static const char code_read_only[] = "**/.env **/.env.* **/*.key **/*.p12 **/*.pem **/*.pfx";
static const char code_hidden[] = "~/.docker ~/.kube ~/.ssh/config";
static const char *const code_commands[] = {
    "cargo publish", "gem push",  "gh",          "git checkout --", "git clean", "git merge",    "git push",
    "git rebase",    "git reset", "npm publish", "pnpm publish",    "sudo",      "twine upload", "yarn publish",
};

/* Where fence looks for the user's file, in order, after $XDG_CONFIG_HOME. Each may also end in "c". */
static const char *const base_files[] = { ".config/fence/fence.json", "Library/Application Support/fence/fence.json",
                                          ".fence.json" };

static int stand_in_for_code(struct translation *translation)
{
    int r = set_own_key(translation, "hideSecrets", (struct value){ .number = true });

    warn_of_key(translation, "names a template that only fence has, so a stricter likeness stands in for it; for the "
                             "template itself, use --policy <(fence config show)");
    translation->network.allows_loopback = true;
    for (size_t i = 0; r == 0 && i < COUNT(code_grants); i++)
        r = add_writable(translation, code_grants[i]);
    for (size_t i = 0; r == 0 && i < COUNT(code_commands); i++)
        r = add_denied_command(translation, code_commands[i]);
    if (r < 0)
        return r;
    r = add_restrictions(translation, READ_ONLY, translation->firm_group, code_read_only);
    if (r < 0)
        return r;
    return add_restrictions(translation, HIDE, translation->firm_group, code_hidden);
}

/* Returns 1 if the file is there. Even an absent one is protected, as the next run would read it. */
static int extend_file(struct translation *translation, const char *path, bool may_be_absent)
{
    auto_buf text = { 0 };
    int r;

    if (!path || strv_add(&translation->settings->included_files, path) < 0)
        return fail_with_cause(translation->error, -ENOMEM, "%s", translation->file);
    if (translation->depth == MAX_EXTENDS)
        return refuse_value(translation, "a chain of at most 10 files, with no circle in it");
    r = translation->world->read_file(path, MAX_SETTINGS_SIZE, &text);
    if (may_be_absent && (r == -ENOENT || r == -ENOTDIR))
        return 0;
    if (r < 0)
        return fail_with_cause(translation->error, r, "%s:%d: \"extends\": cannot read %.500s", translation->file,
                               translation->cursor.line, path);
    translation->depth++;
    r = read_foreign_file(translation, &(struct settings_file){ path, buf_text(&text), text.length });
    translation->depth--;
    if (r < 0)
        return r;
    return 1;
}

static int extend_if_present(struct translation *translation, const char *folder, const char *name)
{
    auto_free char *with_comments = format_text("%s/%sc", folder, name), *plain = path_join(folder, name);
    int r = extend_file(translation, with_comments, true);

    if (r != 0)
        return r;
    return extend_file(translation, plain, true);
}

static int extend_base(struct translation *translation)
{
    const char *moved = trusted_variable(translation->world, "XDG_CONFIG_HOME");
    int r = 0;

    if (moved && *moved == '/')
        r = extend_if_present(translation, moved, "fence/fence.json");
    for (size_t i = 0; r == 0 && i < COUNT(base_files); i++)
        r = extend_if_present(translation, translation->world->home, base_files[i]);
    return r;
}

static int extend(struct translation *translation, const char *name)
{
    auto_free char *folder = path_parent(translation->file), *path = NULL;

    if (!*name)
        return 0;
    if (text_equal(name, "@base"))
        return extend_base(translation);
    if (text_equal(name, "code"))
        return stand_in_for_code(translation);
    if (*name != '.' && !strchr(name, '/'))
        return fail(translation->error, -EINVAL,
                    "%s:%d: \"extends\" names the template \"%.80s\", whose restrictions only fence knows; use "
                    "--policy <(fence config show)",
                    translation->file, translation->cursor.line, name);
    if (folder)
        path = path_join(folder, name);
    return extend_file(translation, path, false);
}

static int read_extends(struct translation *translation, json_t *value)
{
    auto_free char *name = json_to_bytes(value);
    const json_t *own_choice = json_object_get(json_object_get(translation->root, "command"), "useDefaults");
    int r;

    if (!name)
        return refuse_value(translation, "a string");
    r = extend(translation, name);
    if (r < 0)
        return r;
    /* It outranks the other file's, wherever it stands in this one. */
    if (json_is_boolean(own_choice))
        translation->keeps_default_commands = json_is_true(own_choice);
    return 0;
}

static int read_denied_commands(struct translation *translation, json_t *list)
{
    if (json_array_size(list))
        warn_of_skipping(translation);
    return read_strings(translation, list, add_denied_command);
}

static int read_use_defaults(struct translation *translation, json_t *value)
{
    int is_on = read_switch(translation, value);

    if (is_on < 0)
        return is_on;
    translation->keeps_default_commands = is_on;
    return 0;
}

static int read_deny_reading(struct translation *translation, json_t *value)
{
    int is_on = read_switch(translation, value);

    if (is_on <= 0)
        return is_on;
    translation->hides_the_rest = true;
    translation->hides_the_system |= text_equal(translation->key, "filesystem.strictDenyRead");
    return 0;
}

static int read_executable(struct translation *translation, json_t *list)
{
    if (json_array_size(list))
        warn_of_key(translation, "is taken for \"allowRead\", so a folder in it can be listed too");
    return read_readable(translation, list);
}

static int read_local_outbound(struct translation *translation, json_t *value)
{
    int is_on = read_switch(translation, value);

    if (is_on < 0)
        return is_on;
    translation->network.allows_loopback |= is_on;
    translation->network.denies_loopback |= !is_on;
    return 0;
}

/* The list takes the place of all of loopback. */
static int read_local_ports(struct translation *translation, json_t *list)
{
    int r = 0;

    if (!json_is_array(list))
        return refuse_value(translation, "a list");
    translation->network.denies_loopback |= json_array_size(list) > 0;
    if (json_is_false(json_object_get(json_object_get(translation->root, "network"), "allowLocalOutbound")))
        return 0;
    for (size_t i = 0; r == 0 && i < json_array_size(list); i++) {
        char rule[64];

        snprintf(rule, sizeof(rule), "localhost:%" JSON_INTEGER_FORMAT, json_integer_value(json_array_get(list, i)));
        r = add_allowed_host(translation, rule);
    }
    return r;
}

static int read_ssh(struct translation *translation, json_t *rules)
{
    bool restricts = false;

    if (!json_is_object(rules))
        return refuse_value(translation, "an object");
    for (void *member = json_object_iter(rules); member; member = json_object_iter_next(rules, member))
        restricts |= json_array_size(json_object_iter_value(member)) > 0;
    if (!restricts)
        return 0;
    warn_of_key(translation, "is not enforced rule by rule: stile skips ssh, and all other high-risk commands");
    return add_denied_command(translation, "ssh");
}

static const struct foreign_key keys[] = {
    { "extends", read_extends },
    { "filesystem.defaultDenyRead filesystem.strictDenyRead", read_deny_reading },
    { "filesystem.allowExecute", read_executable },
    { "filesystem.wslInterop", .note = "WSL's way to start Windows programs is a control socket, and stays closed" },
    { "network.allowLocalOutbound", read_local_outbound },
    { "network.allowLocalOutboundPorts", read_local_ports },
    { "network.upstreamProxy network.defaultAction", .note = "stile has no proxy" },
    { "command.deny", read_denied_commands },
    { "command.useDefaults", read_use_defaults },
    { "command.allow", .note = "stile makes no exception to \"command.deny\"" },
    { "command.runtimeExecPolicy command.acceptSharedBinaryCannotRuntimeDeny",
      .note = "stile has one way to judge commands" },
    { "ssh", read_ssh },
    { "devices.mode devices.allow", .note = "every device shows, and only the usual ones can be written to" },
    { "macos.mach forceNewSession", .note = "stile's sandbox has no such switch" },
    { 0 },
};

static int begin(struct translation *translation)
{
    translation->keeps_default_commands = true;
    return srt_begin(translation);
}

/* Unlike srt's, its `allowRead` opens nothing that `denyRead` names. */
static int finish(struct translation *translation)
{
    int r = 0;

    for (size_t i = 0; r == 0 && translation->keeps_default_commands && i < COUNT(default_commands); i++)
        r = add_denied_command(translation, default_commands[i]);
    if (r < 0)
        return r;
    return srt_finish(translation);
}

const struct format fence_format = {
    .program = "fence",
    .file_hint = "fence",
    .tables = { { "", keys }, { "", srt_shared_keys } },
    .protected_paths = srt_protected_paths,
    .begin = begin,
    .finish = finish,
};
