#include "app/hook/edit_places.h"

#include <ctype.h>
#include <limits.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/pattern.h"

#define MAX_SETTINGS_FILE (2 << 20)

/* Wherever they lie, as the user may start an agent there. */
#define SETTINGS_NAMES                                                                                              \
    ".agents .claude .claude.json .codex .copilot .cursor .factory .gemini .git .github .kiro .mcp.json .opencode " \
    ".qwen .stile.json .trae .trae-cn claude-code gemini-cli opencode.json opencode.jsonc"
#define SETTINGS_FOLDERS "/etc/codex /etc/cursor /etc/opencode /etc/github-copilot /Library .config/opencode .env"

/* What Claude Code loads from a .claude folder. */
#define CLAUDE_LOADED "agents commands hooks output-styles plugins rules skills workflows worktrees"

static const struct notes_place {
    const char *agent;
    const char *in_project; /* the folder of settings in a project; NULL for the user's own */
    const char *open;       /* space-separated patterns in that folder */
    const char *closed;     /* the exceptions to those, or NULL */
    const char *guide;      /* the patterns of OWNER_AGENT_GUIDE, or NULL */
} notes_places[] = {
    { "claude", NULL, "plans projects/*/memory agent-memory todos jobs/*/tmp", .guide = "CLAUDE.md" },
    { "claude", ".claude", "plans agent-memory agent-memory-local", .guide = "CLAUDE.md" },
    { "codex", NULL, "memories", "memories/skills" },
    { "gemini", NULL, "GEMINI.md tmp/*/*",
      "tmp/bin tmp/*/memory/skills tmp/*/chats tmp/*/checkpoints tmp/*/.project_root" },
    { "opencode", ".opencode", "plans" },
    { "cursor", NULL, "plans" },
    { "cursor", ".cursor", "plans" },
    { "trae", NULL, "memory" },
    { "trae", ".trae", "documents specs" },
    { "copilot", NULL, "session-state/*/*.md session-state/*/files session-state/*/research" },
};

/* Whether the path is what one of the space-separated patterns matches from `folder`, or lies in that. */
static bool matches_one(const char *path, const char *folder, const char *patterns)
{
    for (const char *at = text_or(patterns, ""); *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        auto_buf pattern = { 0 };

        if (*at != '/') {
            pattern_quote(&pattern, folder);
            buf_add_char(&pattern, '/');
        }
        buf_add(&pattern, at, length);
        if (!pattern.failed && pattern_relate(buf_text(&pattern), path, false) >= SAME)
            return true;
        at += length;
    }
    return false;
}

/* The user may have linked an entry of their folder to somewhere else. Appends the path that it has without that. */
static bool find_name_in(const struct world *world, const char *folder, const char *path, struct buf *out)
{
    auto_strv names = { 0 };

    if (path_within(path, folder)) {
        buf_add_text(out, path);
        return true;
    }
    world->list(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *real = NULL;

        if (resolve_links(world, folder, names.items[i], NULL, &real) < 0 || !path_within(path, real))
            continue;
        buf_printf(out, "%s/%s%s", folder, names.items[i], path + strlen(real));
        return true;
    }
    return false;
}

static enum place_owner owner_in_settings(const struct edit_call *call, const char *in_project, const char *folder,
                                          const char *path)
{
    for (const struct notes_place *place = notes_places; place < notes_places + COUNT(notes_places); place++) {
        if (!text_equal(place->agent, call->task.agent) ||
            !text_equal(text_or(place->in_project, ""), text_or(in_project, "")))
            continue;
        if (matches_one(path, folder, place->guide))
            return OWNER_AGENT_GUIDE;
        if (matches_one(path, folder, place->open) && !matches_one(path, folder, place->closed))
            return OWNER_AGENT_NOTES;
    }
    return OWNER_AGENT_SETTINGS;
}

/* The text at `key` in one of Claude Code's settings files, newly allocated; or NULL. */
static char *claude_setting(const struct world *world, const char *folder, const char *name, const char *key)
{
    auto_free char *file = path_join(folder, name);
    auto_json *settings = NULL;
    auto_buf text = { 0 };

    if (!file || world->read_file(file, MAX_SETTINGS_FILE, &text) < 0)
        return NULL;
    settings = json_loadb(buf_text(&text), text.length, 0, NULL);
    return json_to_bytes(json_object_get(settings, key));
}

static bool lies_in_named_folder(const struct world *world, const char *base, const char *named, const char *path)
{
    auto_free char *folder = NULL;

    if (!named || !*named || !ends_with(path, ".md"))
        return false;
    if (after_prefix(named, "~/")) {
        base = world->home;
        named += strlen("~/");
    }
    return resolve_links(world, base, named, NULL, &folder) == 0 && !path_within(world->home, folder) &&
           path_within(path, folder);
}

/* Claude Code takes only a `plansDirectory` in the project. Elsewhere than in .claude, that is writable anyway. */
static bool is_in_plans_directory(const struct edit_call *call, const char *top, const char *folder, const char *path)
{
    const struct world *world = &call->setup->world;
    auto_free char *named = claude_setting(world, folder, "settings.local.json", "plansDirectory");

    if (!named)
        named = claude_setting(world, folder, "settings.json", "plansDirectory");
    if (!named)
        named = claude_setting(world, call->agent_folders.items[0], "settings.json", "plansDirectory");
    return lies_in_named_folder(world, top, named, path) && strchr(path_below(path, folder), '/') &&
           !matches_one(path, folder, CLAUDE_LOADED);
}

/* A project could name any folder, so only the user's own settings count. */
static bool is_in_memory_directory(const struct edit_call *call, const char *folder, const char *path)
{
    const struct world *world = &call->setup->world;
    auto_free char *named = claude_setting(world, folder, "settings.json", "autoMemoryDirectory");

    return lies_in_named_folder(world, "/", named, path) && !matches_one(path, folder, CLAUDE_LOADED);
}

/*
 * The agent may have been started in any folder of a project, or have entered a work tree. No link is followed here, as
 * a repository could bring one that leads anywhere.
 */
static enum place_owner find_owner_in_project(const struct edit_call *call, struct edit_target *target)
{
    const struct policy *policy = &call->setup->policy;
    auto_free char *folder = strdup(target->path), *top = strdup(target->path);

    if (!folder || !top || !policy_project_of(policy, target->path))
        return OWNER_AGENT_SETTINGS;
    for (path_cut_name(top); top[1] && !policy_allows(policy, top, NEED_CONTENT); path_cut_name(top))
        path_cut_name(folder);
    target->notes_folder_length = strlen(folder);
    if (text_equal(call->task.agent, "claude") && text_equal(path_name(folder), ".claude") &&
        is_in_plans_directory(call, top, folder, target->path))
        return OWNER_AGENT_NOTES;
    return owner_in_settings(call, path_name(folder), folder, target->path);
}

static bool has_settings_name(const char *path)
{
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        char name[NAME_MAX + 1] = "";

        /* The disk may take no notice of case. */
        for (size_t i = 0; i < length && i < NAME_MAX; i++)
            name[i] = (char)tolower((unsigned char)path[i]);
        if (word_in_list(name, SETTINGS_NAMES))
            return true;
        path += length;
    }
    return false;
}

/* A hook's own file may be a link, one level further down. */
static bool is_linked_hook(const struct world *world, const char *folder, const char *path)
{
    static const char *const names[] = { "hooks", "plugins" };

    for (size_t i = 0; i < COUNT(names); i++) {
        auto_free char *hooks = NULL;
        auto_buf unused = { 0 };

        if (resolve_links(world, folder, names[i], NULL, &hooks) < 0 || find_name_in(world, hooks, path, &unused))
            return true;
    }
    return false;
}

static enum place_owner find_owner_by_user_folder(const struct edit_call *call, const char *named,
                                                  struct edit_target *target)
{
    const struct world *world = &call->setup->world;
    auto_free char *folder = NULL;
    auto_buf name = { 0 };

    if (resolve_links(world, "/", named, NULL, &folder) < 0)
        return OWNER_AGENT_SETTINGS;
    target->notes_folder_length = strlen(folder);
    if (text_equal(call->task.agent, "claude") && is_in_memory_directory(call, folder, target->path))
        return OWNER_AGENT_NOTES;
    if (!find_name_in(world, folder, target->path, &name))
        return is_linked_hook(world, folder, target->path) ? OWNER_AGENT_SETTINGS : OWNER_POLICY;
    return owner_in_settings(call, NULL, folder, buf_text(&name));
}

void edit_find_owner(const struct edit_call *call, struct edit_target *target)
{
    const struct setup *setup = call->setup;

    /* What is writable anyway is kept for undo like any other file. */
    if (policy_allows(&setup->policy, target->path, NEED_MAKE_FILE) &&
        policy_allows(&setup->policy, target->path, NEED_REMOVE))
        return;
    target->owner = find_owner_in_project(call, target);
    if (target->owner != OWNER_AGENT_SETTINGS)
        return;
    target->owner = OWNER_POLICY;
    for (size_t i = 0; target->owner == OWNER_POLICY && i < call->agent_folders.count; i++)
        target->owner = find_owner_by_user_folder(call, call->agent_folders.items[i], target);
    if (target->owner == OWNER_POLICY &&
        (has_settings_name(target->path) || matches_one(target->path, setup->world.home, SETTINGS_FOLDERS)))
        target->owner = OWNER_AGENT_SETTINGS;
}
