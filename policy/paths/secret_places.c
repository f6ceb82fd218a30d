#include "policy/paths/secret_places.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"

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

static int hide_in(struct policy *policy, const struct world *world, const char *path, const char *names)
{
    static const struct rule kind = { EFFECT_HIDDEN, ORIGIN_DEFAULT, SUBJECT_OTHER, "--hide-secrets" };
    auto_free char *folder = NULL;
    int r = resolve_links(world, world->home, path, NULL, &folder);

    if (r < 0)
        return r;
    if (!text_equal(names, "."))
        return anchor_each(policy, world, &kind, folder, names);
    r = anchor_path(policy, world, &kind, world->home, path);
    /* Managers of dotfiles leave only links in such a folder. */
    if (r < 0)
        return r;
    return anchor_link_targets(policy, world, &kind, folder, "*");
}

int add_secret_rules(struct policy *policy, const struct world *world)
{
    static const struct rule kind = { EFFECT_REVEALED, ORIGIN_DEFAULT, SUBJECT_OTHER, "no secret" };
    int r = anchor_each(policy, world, &kind, world->home, public_names);

    for (size_t i = 0; r == 0 && i < COUNT(secret_places); i++) {
        const struct secret_place *place = &secret_places[i];
        const char *value = NULL;
        auto_free char *list = NULL;

        if (place->variable)
            value = world->variable(place->variable);
        if (value)
            list = strdup(value);
        if (place->folder) {
            if (value && !list)
                return -ENOMEM;
            r = hide_in(policy, world, place->folder, place->names);
        }
        for (char *rest = list, *path; r == 0 && (path = strsep(&rest, ":"));)
            if (*path == '/' && !path_within(world->home, path))
                r = hide_in(policy, world, path, place->names);
    }
    return r;
}
