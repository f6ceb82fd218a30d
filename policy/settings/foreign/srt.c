/* The settings of srt, Anthropic's sandbox-runtime. */
#include "base/text.h"
#include "policy/settings/foreign/keys.h"
#include "policy/settings/foreign/network.h"
#include "policy/settings/foreign/paths.h"

const char srt_protected_paths[] = ".gitconfig .gitmodules .bashrc .bash_profile .zshrc .zprofile .profile .ripgreprc "
                                   "~/.gitconfig ~/.bashrc ~/.bash_profile ~/.zshrc ~/.zprofile ~/.profile";

static int read_unwritable(struct translation *translation, json_t *list)
{
    return read_strings(translation, list, add_unwritable);
}

static int read_unreadable(struct translation *translation, json_t *list)
{
    return read_strings(translation, list, add_unreadable);
}

static int read_local_binding(struct translation *translation, json_t *value)
{
    int is_on = read_switch(translation, value);

    if (is_on < 0)
        return is_on;
    translation->network.allows_loopback |= is_on;
    return 0;
}

static int add_socket(struct translation *translation, const char *path)
{
    return set_own_key(translation, "sockets", (struct value){ .text = path, .project = translation->start });
}

static int read_sockets(struct translation *translation, json_t *list)
{
    if (json_array_size(list))
        warn_of_key(translation, "opens those sockets, but of the others stile closes only control sockets");
    return read_strings(translation, list, add_socket);
}

static int read_all_sockets(struct translation *translation, json_t *value)
{
    int is_on = read_switch(translation, value);

    if (is_on < 0)
        return is_on;
    warn_of_key(translation, "is not enforced: stile closes control sockets, such as Docker's, and no others");
    return 0;
}

/* Each is an object, whose `member` names a file or a variable, and whose mode is "deny" or "mask". */
static int read_credentials(struct translation *translation, json_t *list, const char *member, string_reader *withhold)
{
    bool masks = false;

    if (!json_is_array(list) || json_array_size(list) > MAX_LIST_ENTRIES)
        return refuse_value(translation, "a list of at most 2000 objects");
    for (size_t i = 0; i < json_array_size(list); i++) {
        auto_free char *text = json_to_bytes(json_object_get(json_array_get(list, i), member));
        int r;

        if (!text)
            return refuse_value(translation, "a list of objects, each with its \"path\" or \"name\"");
        masks |= !text_equal(json_text(json_array_get(list, i), "mode"), "deny");
        r = withhold(translation, text);
        if (r < 0)
            return r;
    }
    if (masks)
        warn_of_key(translation, "asks for masks, which stile lacks; it withholds those credentials altogether");
    return 0;
}

static int hide_credential(struct translation *translation, const char *path)
{
    return add_restriction(translation, HIDE, translation->firm_group, path);
}

static int drop_variable(struct translation *translation, const char *name)
{
    if (strv_add(&translation->settings->dropped_variables, name) < 0)
        return fail_with_cause(translation->error, -ENOMEM, "%s", translation->file);
    return 0;
}

static int read_credential_files(struct translation *translation, json_t *list)
{
    return read_credentials(translation, list, "path", hide_credential);
}

static int read_credential_variables(struct translation *translation, json_t *list)
{
    return read_credentials(translation, list, "name", drop_variable);
}

const struct foreign_key srt_shared_keys[] = {
    { "filesystem.allowWrite", read_writable },
    { "filesystem.denyWrite", read_unwritable },
    { "filesystem.allowRead", read_readable },
    { "filesystem.denyRead", read_unreadable },
    { "filesystem.allowGitConfig", .note = "git's configuration follows stile's own rules; see --git" },
    { "filesystem.disabled", .note = "the rules for files stay on" },
    { "network.allowedDomains", read_allowed_hosts },
    { "network.deniedDomains", read_denied_hosts },
    { "network.deniedResolvedAddresses", read_denied_hosts },
    { "network.strictAllowlist", read_nothing },
    { "network.allowLocalBinding", read_local_binding },
    { "network.allowUnixSockets", read_sockets },
    { "network.allowAllUnixSockets", read_all_sockets },
    { "network.httpProxyPort network.socksProxyPort network.mitmProxy network.parentProxy network.tlsTerminate "
      "network.deniedDomainReasons credentials.allowPlaintextInject credentials.awsPairs credentials.sigv4",
      .note = "stile has no proxy" },
    { "credentials.files", read_credential_files },
    { "credentials.envVars", read_credential_variables },
    { "allowPty", .note = "a command may always open terminals", .restricts_if_false = true },
    { "network.allowMachLookup allowAppleEvents enableWeakerNestedSandbox enableWeakerNetworkIsolation",
      .note = "stile's sandbox has no such switch" },
    { "ignoreViolations", .note = "stile has its own list of harmless refusals" },
    { "ripgrep seccomp bwrapPath socatPath javaAgentJarPath mandatoryDenySearchDepth windows git.safeDirectories",
      .note = "it sets up a part of that program, which stile does not use" },
    { 0 },
};

int srt_begin(struct translation *translation)
{
    translation->start = translation->world->cwd;
    translation->closes_project = true;
    return 0;
}

/* Those programs point $TMPDIR at a folder of their own. Without any, few commands would work. */
int srt_finish(struct translation *translation)
{
    const struct entries *grants = &translation->settings->read_write;

    for (size_t i = translation->first_grant; i < grants->count; i++)
        if (word_in_list(grants->items[i].text, "/ /tmp /tmp/ /tmp/** /private/tmp"))
            return 0;
    translation->world->warn("%s: the temporary folders stay writable, though \"filesystem.allowWrite\" lacks /tmp",
                             translation->file);
    return 0;
}

static int finish(struct translation *translation)
{
    int r = reopen_readable(translation, translation->denied_group);

    if (r < 0)
        return r;
    return srt_finish(translation);
}

const struct format srt_format = {
    .program = "srt",
    .file_hint = "srt",
    .tables = { { "", srt_shared_keys } },
    .protected_paths = srt_protected_paths,
    .begin = srt_begin,
    .finish = finish,
};
