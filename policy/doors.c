#include "policy/doors.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/anchor.h"

#define LEADS_OUT ", which could run commands outside the sandbox"
#define ENGINE "it is the control socket of a container engine" LEADS_OUT
#define MANAGER "it is the control socket of a service manager" LEADS_OUT
#define WINDOWS "it is the socket by which WSL starts Windows programs" LEADS_OUT
#define BUS "it is the control socket of D-Bus" LEADS_OUT
#define TERMINALS "it is the control socket of a terminal multiplexer" LEADS_OUT

static const struct secret_place {
    const char *folder;   /* in the home folder */
    const char *variable; /* that names the same folder elsewhere */
    const char *names;    /* "." for all of it */
} secret_places[] = {
    { ".", NULL,
      ".ssh/* .netrc .pgpass .my.cnf .git-credentials .npmrc .pypirc .vault-token .password-store .boto .s3cfg "
      ".gem/credentials .terraform.d/credentials.tfrc.json .oci .aliyun .pki .mozilla .thunderbird "
      "snap/firefox snap/chromium .var/app/org.mozilla.firefox .yarnrc.yml .conan/.conan.db" },
    { ".claude", "CLAUDE_CONFIG_DIR", ".credentials.json" },
    { ".codex", "CODEX_HOME", "auth.json" },
    { ".", "GEMINI_CLI_HOME",
      ".gemini/oauth_creds.json .gemini/*-oauth-tokens*.json .gemini/gemini-credentials.json "
      ".gemini/.env" },
    { ".conan2", "CONAN_HOME", "credentials.json source_credentials.json .conan.db" },
    { ".cache", "XDG_CACHE_HOME", "huggingface/token huggingface/stored_tokens" },
    { ".huggingface", "HF_HOME", "token stored_tokens" },
    { NULL, "HF_TOKEN_PATH", "." },
    { NULL, "POETRY_CONFIG_DIR", "auth.toml" },
    { ".gnupg", "GNUPGHOME", "." },
    { ".aws", NULL, "." },
    { ".azure", "AZURE_CONFIG_DIR", "." },
    { ".config/gcloud", "CLOUDSDK_CONFIG", "." },
    { ".kube", "KUBECONFIG", "." },
    { ".docker", "DOCKER_CONFIG", "config.json" },
    { ".cargo", "CARGO_HOME", "credentials credentials.toml" },
    { ".m2", NULL, "settings.xml settings-security.xml" },
    { ".gradle", "GRADLE_USER_HOME", "gradle.properties" },
    { ".config", "XDG_CONFIG_HOME",
      "gh/hosts.yml glab-cli git/credentials containers/auth.json helm/registry doctl hcloud "
      "rclone op google-chrome chromium BraveSoftware microsoft-edge vivaldi opera mozilla github-copilot "
      "pypoetry/auth.toml" },
    { ".local/share", "XDG_DATA_HOME",
      "keyrings kwalletd python_keyring uv/credentials gem/credentials "
      "opencode/auth.json opencode/mcp-auth.json" },
    { NULL, "XDG_RUNTIME_DIR", "containers/auth.json" },
    { NULL, "AWS_SHARED_CREDENTIALS_FILE", "." },
    { NULL, "GOOGLE_APPLICATION_CREDENTIALS", "." },
    { NULL, "NETRC", "." },
};

/* With these and an agent, ssh still works. */
static const char public_names[] = ".ssh/*.pub .ssh/config .ssh/config.d .ssh/known_hosts* .ssh/authorized_keys*";

/* A pattern with no slash is for the last name. In the others, `*` matches slashes too. */
static const char *const control_sockets[][2] = {
    { "docker*.sock", ENGINE },         { "*/run/docker/*", ENGINE },        { "*/.docker/*.sock", ENGINE },
    { "podman*.sock", ENGINE },         { "*/podman/*.sock", ENGINE },       { "*/io.podman", ENGINE },
    { "*containerd*.sock*", ENGINE },   { "*/run/containerd/*", ENGINE },    { "@/containerd*", ENGINE },
    { "*/crio.sock", ENGINE },          { "*/buildkitd.sock", ENGINE },      { "*/lxd/unix.socket", ENGINE },
    { "*/incus/unix.socket*", ENGINE }, { "*/libvirt/*-sock", ENGINE },      { "*/snapd.socket", MANAGER },
    { "*/systemd/private", MANAGER },   { "*/io.systemd.Manager", MANAGER }, { "*/io.systemd.Machine", MANAGER },
    { "*/system_bus_socket", BUS },     { "/run/user/*/bus", BUS },          { "*/tmp/dbus-*", BUS },
    { "*/tmux-[0-9]*/*", TERMINALS },   { "*/screen/S-*/*", TERMINALS },     { "*screens/S-*/*", TERMINALS },
    { "*/.screen/*", TERMINALS },       { "*/zellij*/*", TERMINALS },        { "*/WSL/*_interop", WINDOWS },
};

/* The socket, or with `below` its folder, is the first path in the variable's value. */
static const struct {
    const char *variable, *below, *what;
} named_sockets[] = {
    { "DOCKER_HOST", "", ENGINE },
    { "CONTAINER_HOST", "", ENGINE },
    { "CONTAINERD_ADDRESS", "", ENGINE },
    { "DBUS_SESSION_BUS_ADDRESS", "", BUS },
    { "DBUS_SYSTEM_BUS_ADDRESS", "", BUS },
    { "XDG_RUNTIME_DIR", "/bus", BUS },
    { "TMUX", "", TERMINALS },
    { "SCREENDIR", "", TERMINALS },
};

static int hide_in(struct policy *policy, const struct world *world, const char *path, const char *names)
{
    static const struct rule kind = { EFFECT_HIDDEN, ORIGIN_DEFAULT, SUBJECT_OTHER, "--hide-secrets" };
    auto_free char *folder = NULL;
    int r = resolve_links(world, world->home, path, NULL, &folder);

    if (r < 0 || !equal(names, "."))
        return r < 0 ? r : anchor_each(policy, world, &kind, folder, names);
    r = anchor_path(policy, world, &kind, world->home, path);
    /* Managers of dotfiles leave only links in such a folder. */
    return r < 0 ? r : anchor_link_targets(policy, world, &kind, folder, "*");
}

int add_secret_rules(struct policy *policy, const struct world *world)
{
    static const struct rule kind = { EFFECT_REVEALED, ORIGIN_DEFAULT, SUBJECT_OTHER, "no secret" };
    int r = anchor_each(policy, world, &kind, world->home, public_names);

    for (size_t i = 0; r == 0 && i < COUNT(secret_places); i++) {
        const struct secret_place *place = &secret_places[i];
        const char *value = place->variable ? world->variable(place->variable) : NULL;
        auto_free char *list = value ? strdup(value) : NULL;

        if (place->folder)
            r = value && !list ? -ENOMEM : hide_in(policy, world, place->folder, place->names);
        for (char *rest = list, *path; r == 0 && (path = strsep(&rest, ":"));)
            if (*path == '/' && !path_within(world->home, path))
                r = hide_in(policy, world, path, place->names);
    }
    return r;
}

static char *named_address(const struct world *world, size_t index)
{
    const char *value = world->variable(named_sockets[index].variable);
    const char *abstract = value ? strstr(value, "abstract=") : NULL, *path = value ? strchr(value, '/') : NULL;
    auto_free char *spelled = NULL;
    char *resolved = NULL;

    if (abstract)
        return format_text("@%.*s", (int)strcspn(strchr(abstract, '=') + 1, ",;"), strchr(abstract, '=') + 1);
    spelled = path ? format_text("%.*s%s", (int)strcspn(path, ",;"), path, named_sockets[index].below) : NULL;
    return spelled && resolve_links(world, "/", spelled, NULL, &resolved) == 0 ? resolved : NULL;
}

const char *control_socket_at(const struct world *world, const char *address)
{
    for (size_t i = 0; i < COUNT(control_sockets); i++)
        if (fnmatch(control_sockets[i][0], strchr(control_sockets[i][0], '/') ? address : path_name(address), 0) == 0)
            return control_sockets[i][1];
    for (size_t i = 0; i < COUNT(named_sockets); i++) {
        auto_free char *named = named_address(world, i);

        if (named && path_within(address, named))
            return named_sockets[i].what;
    }
    return NULL;
}

const char *control_socket_of(const char *process)
{
    if (among(process, "dockerd containerd podman crio buildkitd"))
        return ENGINE;
    if (among(process, "dbus-daemon dbus-broker"))
        return BUS;
    return after_prefix(process, "tmux") || among(process, "screen SCREEN zellij") ? TERMINALS : NULL;
}

bool names_control_sockets(const char *folder)
{
    static const char *const names[] = { "tmux-[0-9]*", "*screen", "*screens", "S-*",   "zellij*",
                                         "systemd",     "libvirt", "lxd",      "incus", "containerd",
                                         "docker",      ".docker", "podman",   "run",   "tmp" };

    for (size_t i = 0; i < COUNT(names); i++)
        if (fnmatch(names[i], path_name(folder), 0) == 0)
            return true;
    return false;
}

bool holds_named_socket(const struct world *world, const char *folder)
{
    for (size_t i = 0; i < COUNT(named_sockets); i++) {
        auto_free char *named = named_address(world, i);

        if (named && path_within(named, folder) && world->kind(named) != FILE_ABSENT)
            return true;
    }
    return false;
}
