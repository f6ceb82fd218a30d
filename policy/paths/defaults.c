#include "policy/paths/defaults.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/pattern.h"
#include "policy/secrets/env_files.h"

#define BROWSER "a headless browser's throw-away profiles"
#define GO "Go's tools and modules"
#define JAVA "Java's tools and dependencies"
#define PYTHON "Python's tools and environments"
#define NODE "Node.js's tools and packages"
#define RUST "Rust's tools and crates"
#define CXX "C++ tools and packages"

/* In ~/.local. An agent runs outside the sandbox, and calls its hooks. */
#define AGENT_PROGRAMS                                                                                     \
    "bin/claude bin/codex bin/copilot bin/cursor-agent bin/gemini bin/opencode "                           \
    "lib/node_modules/@anthropic-ai/claude-code "                                                          \
    "lib/node_modules/@github/copilot lib/node_modules/@google/gemini-cli lib/node_modules/@openai/codex " \
    "lib/node_modules/opencode-ai"

static const struct system_defaults *const systems[] = {
    [SYSTEM_LINUX] = &linux_defaults, [SYSTEM_MACOS] = &macos_defaults
};

static const struct default_place places[] = {
    { "temporary files", NULL, "TMPDIR", .subject = SUBJECT_TEMPORARY },
    { "caches", ".cache", "XDG_CACHE_HOME", STORE },
    { "installed tools", ".local", .writable = "lib bin include",
      .protected_parts = "bin/env bin/env.fish " AGENT_PROGRAMS },
    { "installed tools", NULL, "XDG_BIN_HOME" },
    { "installed tools", ".local/share", "XDG_DATA_HOME",
      .protected_parts =
          "keyrings kwalletd python_keyring applications systemd dbus-1 bash-completion fish/vendor_conf.d "
          "fish/vendor_functions.d direnv uv/credentials claude cursor-agent opencode/bin",
      .exceptions = "pnpm uv pipx virtualenv virtualenvs pypoetry pdm hatch mise fnm gem NuGet" },
    { BROWSER, ".config/chromium-headless", STORE },
    { BROWSER, ".config/google-chrome-headless", STORE },

    { GO, "go", "GOPATH", .writable = "pkg", STORE, .separators = ":" },
    { GO, "go", "GOPATH", .writable = "bin", .separators = ":" },
    { GO, "sdk", STORE },
    { GO, NULL, "GOMODCACHE", STORE },
    { GO, NULL, "GOCACHE", STORE },
    { GO, NULL, "GOBIN" },

    { JAVA, ".m2", "MAVEN_USER_HOME", STORE,
      .protected_parts = "settings.xml settings-security.xml settings-security4.xml extensions.xml toolchains.xml" },
    { JAVA, ".gradle", "GRADLE_USER_HOME", STORE,
      .protected_parts = "init.gradle init.gradle.kts init.d gradle.properties" },
    { JAVA, ".ivy2", STORE, .protected_parts = ".credentials" },
    { JAVA, ".java", .exceptions = "fonts" },
    { JAVA, ".sdkman", "SDKMAN_DIR", STORE, .protected_parts = "bin/sdkman-init.sh src ext etc/config" },

    { PYTHON, ".pyenv", "PYENV_ROOT", STORE, .exceptions = "version" },
    { PYTHON, ".virtualenvs", "WORKON_HOME", STORE },
    { PYTHON, ".conda", STORE, .protected_parts = ".condarc condarc condarc.d" },
    { PYTHON, NULL, "CONDA_PKGS_DIRS", STORE, .separators = "," },
    { PYTHON, NULL, "CONDA_ENVS_PATH", STORE, .separators = ":" },
    { PYTHON, NULL, "CONDA_ENVS_DIRS", STORE, .separators = ":" },
    { PYTHON, NULL, "UV_TOOL_DIR", STORE },
    { PYTHON, NULL, "UV_TOOL_BIN_DIR" },
    { PYTHON, NULL, "UV_PYTHON_INSTALL_DIR", STORE },
    { PYTHON, NULL, "UV_PYTHON_BIN_DIR" },
    { PYTHON, NULL, "POETRY_CACHE_DIR", STORE },
    { PYTHON, NULL, "POETRY_DATA_DIR", STORE },
    { PYTHON, NULL, "PYTHONUSERBASE", .writable = "lib bin include" },
    { PYTHON, NULL, "PIP_CACHE_DIR", STORE },
    { PYTHON, NULL, "UV_CACHE_DIR", STORE },

    { NODE, ".npm", "npm_config_cache", STORE },
    { NODE, NULL, "NPM_CONFIG_CACHE", STORE },
    { NODE, ".nvm", "NVM_DIR", STORE, .protected_parts = "nvm.sh nvm-exec bash_completion default-packages",
      .exceptions = "alias" },
    { NODE, ".yarn", "YARN_GLOBAL_FOLDER", STORE, .exceptions = "bin" },
    { NODE, NULL, "YARN_CACHE_FOLDER", STORE },
    { NODE, ".bun", "BUN_INSTALL", STORE, .protected_parts = "_bun", .exceptions = "bin" },
    { NODE, NULL, "BUN_INSTALL_CACHE_DIR", STORE },
    { NODE, ".volta", "VOLTA_HOME", STORE, .protected_parts = "hooks.json", .exceptions = "bin" },
    { NODE, ".pnpm-store", "PNPM_HOME", STORE },
    { NODE, ".local/state/pnpm", STORE },
    { NODE, NULL, "XDG_STATE_HOME", .writable = "pnpm", STORE },
    { NODE, NULL, "COREPACK_HOME", STORE },

    { RUST, ".cargo", "CARGO_HOME", STORE,
      .protected_parts = "config config.toml credentials credentials.toml env env.fish env.nu",
      .exceptions = "bin .crates.toml .crates2.json" },
    { RUST, ".rustup", "RUSTUP_HOME", STORE, .exceptions = "settings.toml" },

    { CXX, ".cmake", STORE },
    { CXX, ".ccache", "CCACHE_DIR", STORE, .protected_parts = "ccache.conf" },
    { CXX, ".conan2", "CONAN_HOME", STORE,
      .protected_parts = "credentials.json source_credentials.json extensions/hooks",
      .exceptions = "profiles global.conf remotes.json settings_user.yml" },
    { CXX, ".vcpkg", "VCPKG_DEFAULT_BINARY_CACHE", STORE },
    { CXX, NULL, "VCPKG_DOWNLOADS", STORE },
    { 0 },
};

static const struct {
    const char *why, *names;
} protected_names[] = {
    { "an editor's settings, which can run commands", ".idea .trae .vscode" },
    { "an agent's settings, which can switch the sandbox off",
      ".claude .codex .cursor .factory .gemini .github/copilot .github/hooks .kiro .mcp.json .opencode .qwen "
      "opencode.json opencode.jsonc" },
    { "the project's settings for stile", ".stile.json" },
};

/* Files in the protected folders that people link to somewhere else in the project. */
static const char linked_settings[] = ".vscode/settings.json .vscode/tasks.json .claude/settings.json "
                                      ".claude/settings.local.json .claude/hooks .codex/config.toml "
                                      ".cursor/hooks.json .gemini/settings.json";

/* Folders in the home folder that hold the user's own files or keys, and are never a tool's as a whole. */
static const char personal_folders[] = ".config .local .ssh .gnupg Desktop Documents Downloads Music Pictures Videos";

static bool is_personal(const struct world *world, const char *folder)
{
    const char *name = path_below(folder, world->home);

    return name && word_in_list(name, personal_folders);
}

/* Links at the usual places are protected in every run, but a run without this variable did not know of its path. */
static bool was_planted(const struct policy *policy, const struct strv *links, const char *target)
{
    for (size_t i = 0; i < links->count; i++)
        if (policy_allows(policy, links->items[i], NEED_MAKE_TREE))
            return !policy_allows(policy, target, NEED_CONTENT);
    return false;
}

static int add_place(struct policy *policy, const struct world *world, const struct default_place *place,
                     const char *path, const char *variable)
{
    struct rule grant = { EFFECT_READ_WRITE, ORIGIN_DEFAULT, place->subject, place->why,
                          .exceptions = place->exceptions };
    struct rule fixed = { EFFECT_FIXED, ORIGIN_DEFAULT, SUBJECT_OTHER, place->why };
    struct rule protection = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_OTHER, "credentials, or what runs later" };
    auto_free char *folder = NULL;
    auto_strv links = { 0 };
    int r = resolve_links(world, world->home, path, &links, &folder);

    if (r < 0)
        return r;
    if (path_within(world->home, folder) && place->subject != SUBJECT_SHARED_TEMPORARY) {
        if (!policy_allows(policy, folder, NEED_CONTENT))
            world->warn("ignoring %s%s: it names the home folder or one above it", variable ? "$" : "~/",
                        text_or(variable, path));
        return 0;
    }
    if (variable && !place->writable && is_personal(world, folder)) {
        world->warn("ignoring $%s: it names all of %s; give the tool a folder of its own", variable, folder);
        return 0;
    }
    if (variable && was_planted(policy, &links, folder)) {
        world->warn("ignoring $%s: it leads through a link that a sandboxed command could have made; set it to %s",
                    variable, folder);
        return 0;
    }
    if (place->writable)
        r = anchor_each(policy, world, &grant, folder, place->writable);
    else
        r = anchor_literally(policy, &grant, folder);
    for (size_t i = 0; r == 0 && i < links.count; i++)
        r = anchor_literally(policy, &fixed, links.items[i]);
    if (r < 0 || !place->protected_parts)
        return r;
    return anchor_each(policy, world, &protection, folder, place->protected_parts);
}

static int add_variable(struct policy *policy, const struct world *world, const struct default_place *place)
{
    const char *value = trusted_variable(world, place->variable);
    auto_free char *copy = NULL;
    int r = 0;

    if (value)
        copy = strdup(value);
    if (value && !copy)
        r = -ENOMEM;
    for (char *rest = copy, *path; r == 0 && (path = strsep(&rest, text_or(place->separators, "")));)
        if (*path == '/')
            r = add_place(policy, world, place, path, place->variable);
    return r;
}

static int add_places(struct policy *policy, const struct world *world, const struct default_place *place)
{
    int r = 0;

    for (; r == 0 && place->why; place++) {
        if (place->path)
            r = add_place(policy, world, place, place->path, NULL);
        if (r < 0)
            return r;
        if (place->variable)
            r = add_variable(policy, world, place);
    }
    return r;
}

int add_default_places(struct policy *policy, const struct world *world)
{
    int r = add_places(policy, world, systems[world->system]->places);

    if (r < 0)
        return r;
    return add_places(policy, world, places);
}

void warn_of_untrusted_places(const struct policy *policy, const struct world *world)
{
    const char *warned = "";

    for (const struct default_place *place = places; world->untrusted.count && place->why; place++) {
        const char *value = NULL;
        auto_free char *folder = NULL;

        if (place->variable)
            value = world->variable(place->variable);
        if (!value || *value != '/' || trusted_variable(world, place->variable) || text_equal(warned, place->variable))
            continue;
        if (resolve_links(world, "/", value, NULL, &folder) < 0 || policy_allows(policy, folder, NEED_CONTENT))
            continue;
        warned = place->variable;
        world->warn("ignoring $%s: a sandboxed command could have set it, through a .env file; if it is the user's, "
                    "they can put %s under filesystem.readWrite in their settings",
                    warned, folder);
    }
}

/* A virtual environment of that name stays writable. A protected name in it keeps it from being replaced by a file. */
const char *env_file_to_protect(const struct world *world, const char *folder)
{
    auto_free char *file = path_join(folder, ".env");

    if (file && world->kind(file) >= FILE_FOLDER)
        return ".env/.env";
    return ".env";
}

int protect_env_files(struct policy *policy, const struct world *world, const char *folder)
{
    static const struct rule protection = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_OTHER,
                                            "the agent loads it into programs that run outside the sandbox" };
    auto_free char *above = strdup(folder);
    int r = 0;

    if (!above)
        r = -ENOMEM;
    for (; r == 0 && above[1]; path_cut_name(above))
        if (policy_allows(policy, above, NEED_CONTENT))
            r = anchor_path(policy, world, &protection, above, env_file_to_protect(world, above));
    return r;
}

int add_system_secrets(struct policy *policy, const struct world *world)
{
    static const struct rule kind = { EFFECT_HIDDEN, ORIGIN_DEFAULT, SUBJECT_OTHER, "--hide-secrets" };
    int r = 0;

    for (const char *const *path = systems[world->system]->secrets; r == 0 && *path; path++)
        r = anchor_path(policy, world, &kind, world->home, *path);
    return r;
}

/* Each of them is a project's top to the agent that enters it. */
static int protect_work_trees(struct policy *policy, const char *work_trees)
{
    struct rule protection = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_TOOL_SETTINGS, .is_removable = true };
    int r = 0;

    for (size_t i = 0; i < COUNT(protected_names); i++) {
        protection.why = protected_names[i].why;
        for (const char *name = protected_names[i].names; r == 0 && *name; name += strspn(name, " ")) {
            int length = (int)strcspn(name, " ");
            auto_buf pattern = { 0 };

            pattern_quote(&pattern, work_trees);
            buf_printf(&pattern, "/*/%.*s", length, name);
            if (pattern.failed)
                return -ENOMEM;
            r = policy_add(policy, &protection, buf_text(&pattern));
            name += length;
        }
    }
    return r;
}

/* A link among the project's settings is in each work tree too, and leads to that one's own file. */
static int protect_link_targets_in_work_trees(struct policy *policy, size_t first, const char *project,
                                              const char *work_trees)
{
    for (size_t i = first, count = policy->count; i < count; i++) {
        struct rule rule = policy->rules[i];
        const char *name = path_below(rule.path, project);
        auto_buf pattern = { 0 };
        int r;

        if (rule.effect != EFFECT_READ_ONLY || !name || !*name)
            continue;
        pattern_quote(&pattern, work_trees);
        buf_add_text(&pattern, "/*/");
        pattern_quote(&pattern, name);
        if (pattern.failed)
            return -ENOMEM;
        rule.is_removable = true;
        r = policy_add(policy, &rule, buf_text(&pattern));
        if (r < 0)
            return r;
    }
    return 0;
}

int add_project_rules(struct policy *policy, const struct world *world, const char *project)
{
    struct rule grant = { EFFECT_READ_WRITE, ORIGIN_DEFAULT, SUBJECT_PROJECT, "the project" };
    struct rule opening = { EFFECT_OPENING, ORIGIN_DEFAULT, SUBJECT_OTHER, "an agent's work trees" };
    struct rule protection = { EFFECT_READ_ONLY, ORIGIN_DEFAULT, SUBJECT_TOOL_SETTINGS };
    auto_free char *claude = NULL, *worktrees = NULL;
    size_t first = policy->count;
    int r = anchor_literally(policy, &grant, project);

    for (size_t i = 0; r == 0 && i < COUNT(protected_names); i++) {
        protection.why = protected_names[i].why;
        r = anchor_each(policy, world, &protection, project, protected_names[i].names);
    }
    protection.why = "settings that can run commands";
    if (r < 0)
        return r;
    r = anchor_link_targets(policy, world, &protection, project, linked_settings);
    if (r < 0)
        return r;
    r = resolve_links(world, project, ".claude", NULL, &claude);
    if (r < 0)
        return r;
    worktrees = path_join(claude, "worktrees");
    if (!worktrees)
        return -ENOMEM;
    r = anchor_literally(policy, &opening, worktrees);
    if (r < 0)
        return r;
    r = protect_link_targets_in_work_trees(policy, first, project, worktrees);
    if (r < 0)
        return r;
    return protect_work_trees(policy, worktrees);
}
