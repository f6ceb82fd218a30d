#include "policy/paths/secret_places.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/defaults_stock.h"
#include "policy/paths/pattern.h"

struct secret_place {
    const char *folder;   /* in the home folder */
    const char *variable; /* that names the same folder elsewhere */
    const char *names;    /* "." for all of it */
    const char *existing; /* a pattern for more names, which count only if they are there; or NULL */
    const char *but;      /* the name that this leaves out */
};

static const struct secret_place secret_places[] = {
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

/* A Seatbelt profile has no room for them all, so on macOS each counts only where its folder exists. */
static const struct secret_place further_secret_places[] = {
    { ".gem", "GEM_HOME", "credentials *private_key.pem" },
    { ".bundle", "BUNDLE_USER_HOME", "config" },
    { NULL, "BUNDLE_USER_CONFIG", "." },
    { ".sbt", NULL, "gpg *credentials* */*credentials* */plugins/*credentials* */sonatype.sbt" },
    { NULL, "SBT_CREDENTIALS", "." },
    { ".ivy2", NULL, ".credentials" },
    { ".config/coursier", "COURSIER_CONFIG_DIR", "credentials*" },
    { "Library/Application Support/Coursier", NULL, "credentials*" },
    { ".android", "ANDROID_USER_HOME", "adbkey *.jks", .existing = "*.keystore", .but = "debug.keystore" },
    { ".mamba/auth", NULL, "." },
    { ".rattler", NULL, "credentials.json" },
    { NULL, "RATTLER_AUTH_FILE", "." },
    { ".anaconda", NULL, "keyring" },
    { ".config/binstar", NULL, "." },
    { ".continuum/anaconda-client/tokens", NULL, "." },
    { NULL, "XDG_CONFIG_HOME", "coursier/credentials* binstar" },
    { ".nuget", NULL, "NuGet/config config" },
    { NULL, "DOTNET_CLI_HOME", ".nuget/NuGet/config .nuget/config" },
    { ".local/share/MicrosoftCredentialProvider", NULL, "." },
    { ".local/share/pki", NULL, "." },
    { NULL, "XDG_DATA_HOME", "MicrosoftCredentialProvider pki" },
    { ".microsoft/usersecrets", NULL, "." },
};

/* With these and an agent, ssh still works. */
static const char public_names[] = ".ssh/*.pub .ssh/config .ssh/config.d .ssh/known_hosts* .ssh/authorized_keys*";

static const struct rule hiding = { EFFECT_HIDDEN, ORIGIN_DEFAULT, SUBJECT_OTHER, "--hide-secrets" };

static int hide_existing(struct policy *policy, const struct world *world, const char *folder,
                         const struct secret_place *place)
{
    auto_strv names = { 0 };
    int r = 0;

    if (world_list(world, folder, &names) == -ENOMEM)
        return -ENOMEM;
    for (size_t i = 0; r == 0 && i < names.count; i++)
        if (pattern_matches_name(place->existing, names.items[i], false) && !text_equal(names.items[i], place->but))
            r = anchor_path(policy, world, &hiding, folder, names.items[i]);
    return r;
}

static int hide_in(struct policy *policy, const struct world *world, const char *path, const struct secret_place *place)
{
    auto_free char *folder = NULL;
    int r = resolve_links(world, world->home, path, NULL, &folder);

    if (r == 0 && place->existing)
        r = hide_existing(policy, world, folder, place);
    if (r < 0)
        return r;
    if (!text_equal(place->names, "."))
        return anchor_each(policy, world, &hiding, folder, place->names);
    r = anchor_path(policy, world, &hiding, world->home, path);
    /* Managers of dotfiles leave only links in such a folder. */
    if (r < 0)
        return r;
    return anchor_link_targets(policy, world, &hiding, folder, "*");
}

static int hide_place(struct policy *policy, const struct world *world, const struct secret_place *place)
{
    const char *value = NULL;
    auto_free char *list = NULL;
    int r = 0;

    if (place->variable)
        value = world->variable(place->variable);
    if (value)
        list = strdup(value);
    if (value && !list)
        return -ENOMEM;
    if (place->folder)
        r = hide_in(policy, world, place->folder, place);
    for (char *rest = list, *path; r == 0 && (path = strsep(&rest, ":"));)
        if (*path == '/' && !path_within(world->home, path))
            r = hide_in(policy, world, path, place);
    return r;
}

static int hide_further_place(struct policy *policy, const struct world *world, struct secret_place place)
{
    auto_free char *folder = path_join(world->home, text_or(place.folder, "."));

    if (!folder)
        return -ENOMEM;
    if (world->system == SYSTEM_MACOS && world_kind(world, folder) == FILE_ABSENT)
        place.folder = NULL;
    return hide_place(policy, world, &place);
}

/* .NET builds nothing unless it can read this file, which holds no password until the user has changed it. */
static int hide_nuget_settings(struct policy *policy, const struct world *world, const char *home)
{
    static const char *const names[] = { ".nuget/NuGet/NuGet.Config", ".nuget/NuGet/nuget.config",
                                         ".nuget/NuGet/NuGet.config", ".config/NuGet/NuGet.Config" };
    int r = 0;

    for (size_t i = 0; r == 0 && i < COUNT(names); i++) {
        auto_free char *path = path_join(home, names[i]);
        auto_buf text = { 0 };

        if (!path)
            return -ENOMEM;
        if (world_kind(world, path) == FILE_ABSENT)
            continue;
        if (world->read_file(path, MAX_STOCK_FILE, &text) < 0 || !is_stock_file(path, &text))
            r = anchor_path(policy, world, &hiding, "/", path);
    }
    return r;
}

int add_secret_rules(struct policy *policy, const struct world *world)
{
    static const struct rule kind = { EFFECT_REVEALED, ORIGIN_DEFAULT, SUBJECT_OTHER, "no secret" };
    int r = anchor_each(policy, world, &kind, world->home, public_names);
    const char *dotnet_home = world->variable("DOTNET_CLI_HOME");

    for (size_t i = 0; r == 0 && i < COUNT(secret_places); i++)
        r = hide_place(policy, world, &secret_places[i]);
    for (size_t i = 0; r == 0 && i < COUNT(further_secret_places); i++)
        r = hide_further_place(policy, world, further_secret_places[i]);
    if (r == 0 && dotnet_home && *dotnet_home == '/')
        r = hide_nuget_settings(policy, world, dotnet_home);
    if (r < 0)
        return r;
    return hide_nuget_settings(policy, world, world->home);
}
