#include "app/hook/codex_trust.h"

#include "app/hook/entries.h"
#include "base/os/sha256.h"
#include "base/text.h"

#define DEFAULT_SECONDS 600

static const struct {
    const char *event, *key;
} events[] = { { "PreToolUse", "pre_tool_use" }, { "PostToolUse", "post_tool_use" } };

/* Codex hashes an entry as sorted, compact JSON, with its defaults filled in. */
static bool hash_entry(const char *key, const json_t *group, const json_t *handler, char hash[HASH_SIZE])
{
    auto_json *entry =
        json_pack("{ss ss s[{sb ss si ss}]}", "event_name", key, "matcher", json_text(group, "matcher"), "hooks",
                  "async", false, "command", handler_command(handler), "timeout", DEFAULT_SECONDS, "type", "command");
    auto_free char *text = json_dumps(entry, JSON_COMPACT | JSON_SORT_KEYS);

    if (text)
        sha256_hex("", text, strlen(text), hash);
    return text;
}

/* `heading` ends the name of the entry's table. */
static bool is_trusted(const struct agent_settings *settings, const char *heading, const char *hash)
{
    for (size_t i = 0; i < settings->count; i++) {
        const char *start = strstr(settings->files[i].text, heading);
        auto_free char *table = NULL;

        if (start && settings->files[i].owner == OWNER_USER)
            table = strndup(start, strcspn(start, "["));
        if (table && strstr(table, hash) && !strstr(table, "\nenabled=false"))
            return true;
    }
    return false;
}

bool codex_trusts_hook(const struct agent *agent, const struct agent_settings *settings, const struct agent_file *hooks)
{
    const json_t *group, *handler;
    char heading[96], hash[HASH_SIZE];
    size_t i, j;

    for (size_t e = 0; e < COUNT(events); e++) {
        json_array_foreach(json_object_get(json_object_get(hooks->root, "hooks"), events[e].event), i, group) {
            json_array_foreach(json_object_get(group, "hooks"), j, handler) {
                snprintf(heading, sizeof(heading), "/%s:%s:%zu:%zu]", agent->file, events[e].key, i, j);
                if (is_own_handler(agent, handler) &&
                    !(hash_entry(events[e].key, group, handler, hash) && is_trusted(settings, heading, hash)))
                    return false;
            }
        }
    }
    return true;
}
