#include "policy/git/config_change.h"

#include <strings.h>

#include "base/text.h"
#include "policy/git/config_version.h"

#define MAX_SHOWN_KEY 120

static bool are_same(const struct git_version *before, const struct git_version *after)
{
    if (before->count != after->count)
        return false;
    for (size_t i = 0; i < before->count; i++)
        if (git_entry_compare(&before->entries[i], &after->entries[i]) != 0)
            return false;
    return true;
}

static void find_partners(struct git_version *before, struct git_version *after)
{
    for (size_t i = 0, j = 0; i < before->count && j < after->count;) {
        int order = git_entry_compare(before->sorted[i], after->sorted[j]);

        if (order == 0) {
            before->sorted[i]->partner = after->sorted[j];
            after->sorted[j]->partner = before->sorted[i];
        }
        if (order <= 0)
            i++;
        if (order >= 0)
            j++;
    }
}

static bool refuse(const struct git_entry *entry, const char *clause, struct buf *why)
{
    auto_buf key = { 0 };

    buf_add_text(&key, entry->key);
    buf_abbreviate(&key, MAX_SHOWN_KEY);
    buf_printf(why, "%s %s", buf_text(&key), clause);
    return false;
}

static bool is_false(const char *value)
{
    return value && (!*value || text_equal(value, "0") || strcasecmp(value, "false") == 0 ||
                     strcasecmp(value, "no") == 0 || strcasecmp(value, "off") == 0);
}

static bool accepts_new(const struct git_config_change *change, const struct git_entry *entry, struct buf *why)
{
    if (entry->kind == GIT_VALUE_UNLISTED)
        return refuse(entry, "is not among the settings that are known to be harmless", why);
    /* To rename or remove a section git goes by lines, and could turn the rest of such a value into settings. */
    if (entry->spelling)
        return refuse(entry, "has a value that git does not always read in the same way", why);
    if (!git_value_is_harmless(entry->key, entry->value))
        return refuse(entry, "has a value that is not known to be harmless", why);
    if (entry->kind == GIT_VALUE_BARE && !change->may_be_bare && !is_false(entry->value))
        return refuse(entry, "would make the repository bare", why);
    if (entry->kind == GIT_VALUE_MODULE_DIR && !git_module_dir_is_harmless(entry->value, change->git_dir))
        return refuse(entry, "names a folder that is not among the repository's modules", why);
    if (entry->kind == GIT_VALUE_WORK_TREE &&
        !(change->is_harmless_work_tree && change->is_harmless_work_tree(change->context, entry->value)))
        return refuse(entry, "names a folder that is not known to be harmless", why);
    return true;
}

/* A value that a later one used to override is as good as new. */
static bool is_new(const struct git_entry *entry)
{
    if (!entry->partner)
        return true;
    return entry->kind != GIT_VALUE_UNLISTED && entry->is_last && !entry->partner->is_last;
}

static int by_name_and_value(const void *first, const void *second)
{
    const struct git_entry *a = *(struct git_entry *const *)first, *b = *(struct git_entry *const *)second;
    int order = strcmp(a->name, b->name);

    if (order)
        return order;
    return git_entry_compare_values(a, b);
}

/* Leaves the settings of branches alone in `sorted`, for is_copied(). Returns their number. */
static size_t sort_branch_settings(struct git_version *version)
{
    size_t count = 0;

    for (size_t i = 0; i < version->count; i++)
        if (git_key_is_below(version->entries[i].key, "branch"))
            version->sorted[count++] = &version->entries[i];
    qsort(version->sorted, count, sizeof(struct git_entry *), by_name_and_value);
    return count;
}

/* `git branch -m` and `-c` take all of a branch's settings along. */
static bool is_copied(const struct git_entry *entry, struct git_entry *const *branch_settings, size_t count)
{
    return !entry->partner && git_key_is_below(entry->key, "branch") &&
           bsearch(&entry, branch_settings, count, sizeof(struct git_entry *), by_name_and_value);
}

static bool accepts_additions(const struct git_config_change *change, struct git_version *before,
                              const struct git_version *after, struct buf *why)
{
    size_t branch_settings = sort_branch_settings(before);

    for (size_t i = 0; i < after->count; i++) {
        const struct git_entry *entry = &after->entries[i];

        if (is_new(entry) && !is_copied(entry, before->sorted, branch_settings) && !accepts_new(change, entry, why))
            return false;
    }
    return true;
}

static bool accepts_removals(const struct git_version *before, struct buf *why)
{
    for (size_t i = 0; i < before->count; i++) {
        const struct git_entry *entry = &before->entries[i];

        if (entry->partner || entry->kind != GIT_VALUE_UNLISTED || git_key_is_below(entry->key, "branch") ||
            git_key_is_below(entry->key, "remote") || git_key_is_below(entry->key, "submodule"))
            continue;
        return refuse(entry, "would be removed, and is not among the settings that are known to be harmless", why);
    }
    return true;
}

/* The order decides which value counts, also between a setting and an included file. */
static bool accepts_order(const struct git_version *before, const struct git_version *after, struct buf *why)
{
    size_t next = 0;

    for (size_t i = 0; i < after->count; i++) {
        const struct git_entry *entry = &after->entries[i];

        if (entry->kind != GIT_VALUE_UNLISTED || !entry->partner)
            continue;
        while (next < before->count && git_entry_compare(&before->entries[next], entry) != 0)
            next++;
        if (next == before->count)
            return refuse(entry, "would change its place among the settings", why);
        next++;
    }
    return true;
}

/* A setting that stays can name a new repository too: once a remote is gone, its name is a path. */
static bool accepts_repositories(const struct git_config_change *change, const struct git_version *before,
                                 const struct git_version *after, struct buf *why)
{
    for (size_t i = 0; i < after->count; i++) {
        const struct git_entry *entry = &after->entries[i];
        auto_strv paths = { 0 };

        if (git_entry_repositories(after, entry, &paths) < 0)
            return refuse(entry, "could not be judged for lack of memory", why);
        for (size_t j = 0; j < paths.count; j++) {
            if (git_version_has_repository(before, paths.items[j]))
                continue;
            if (!change->is_harmless_repository || !change->is_harmless_repository(change->context, paths.items[j]))
                return refuse(entry, "names a local repository that is not known to be harmless", why);
        }
    }
    return true;
}

static bool is_readable(const struct buf *text, const char *which, struct git_version *version, struct buf *why)
{
    int r = git_version_read(text, version);

    if (r == -EINVAL)
        buf_printf(why, "the %s file has syntax that git rejects, or does not always read in the same way", which);
    else if (r < 0)
        buf_printf(why, "the %s file is too large to be judged", which);
    return r == 0;
}

enum git_config_verdict git_config_judge(const struct git_config_change *change, struct buf *why)
{
    auto_git_version before = { 0 }, after = { 0 };

    if (buf_equal(change->before, change->after))
        return GIT_CONFIG_SAME;
    if (!is_readable(change->after, "new", &after, why) || !is_readable(change->before, "present", &before, why))
        return GIT_CONFIG_NEEDS_ANSWER;
    if (are_same(&before, &after))
        return GIT_CONFIG_SAME;
    find_partners(&before, &after);
    if (accepts_additions(change, &before, &after, why) && accepts_removals(&before, why) &&
        accepts_order(&before, &after, why) && accepts_repositories(change, &before, &after, why))
        return GIT_CONFIG_HARMLESS;
    return GIT_CONFIG_NEEDS_ANSWER;
}

const char *git_setting_local_repository(const struct git_settings *all, const struct git_setting *setting)
{
    enum git_value_kind kind = git_key_kind(setting->key);
    const char *path = git_value_local_path(kind, setting->value);

    if (!path || kind != GIT_VALUE_REMOTE)
        return path;
    for (size_t i = 0; i < all->count; i++) {
        const struct git_setting *other = &all->items[i];
        const char *rest;

        if (!git_setting_defines_remote(other->key, other->value))
            continue;
        rest = after_prefix(other->key + strlen("remote."), setting->value);
        if (rest && text_equal(rest, ".url"))
            return NULL;
    }
    return path;
}
