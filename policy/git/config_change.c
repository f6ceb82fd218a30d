#include "policy/git/config_change.h"

#include <strings.h>

#include "base/text.h"
#include "policy/git/config_keys.h"
#include "policy/git/config_text.h"
#include "policy/git/config_url.h"

/* Each key repeats the name of its section, so a small file can stand for a great deal. */
#define MAX_KEY_BYTES (16 << 20)
#define MAX_SETTINGS (1 << 19)
#define MAX_SHOWN_KEY 120

struct entry {
    const char *key, *name, *value, *spelling; /* as in struct git_config_reader */
    enum git_value_kind kind;
    bool is_last;          /* of those with its key, and so the one that counts for most keys */
    struct entry *partner; /* the same setting in the other version */
};

/* One version of the file. */
struct version {
    struct entry *entries;
    size_t count;
    struct entry **sorted;
    struct strv texts;        /* what the entries point to */
    struct strv remotes;      /* sorted; those with a URL */
    struct strv repositories; /* sorted; the local ones */
};

static void version_free(struct version *version)
{
    free(version->entries);
    free(version->sorted);
    strv_free(&version->texts);
    strv_free(&version->remotes);
    strv_free(&version->repositories);
}

/* Replaces `*text` by a copy that lasts. */
static bool keep(struct version *version, const char **text)
{
    if (!*text)
        return true;
    if (strv_add(&version->texts, *text) < 0)
        return false;
    *text = version->texts.items[version->texts.count - 1];
    return true;
}

/* -EINVAL for odd syntax. */
static int read_entries(const struct buf *text, struct version *version)
{
    auto_git_config_reader reader = git_config_reader(text);
    size_t key_bytes = 0;
    int r;

    while ((r = git_config_next(&reader)) > 0) {
        struct entry entry = { .key = reader.key, .value = reader.value, .spelling = reader.spelling };

        key_bytes += strlen(reader.key);
        if (key_bytes > MAX_KEY_BYTES || version->count == MAX_SETTINGS)
            return -E2BIG;
        if (reader.is_odd)
            return -EINVAL;
        if (!keep(version, &entry.key) || !keep(version, &entry.value) || !keep(version, &entry.spelling) ||
            array_grow(&version->entries, version->count, sizeof(entry)) < 0)
            return -ENOMEM;
        entry.name = entry.key + (reader.name - reader.key);
        entry.kind = git_key_kind(entry.key);
        version->entries[version->count++] = entry;
    }
    if (r == 0 && reader.is_odd)
        return -EINVAL;
    return r;
}

static int compare_optional(const char *a, const char *b)
{
    if (!a || !b)
        return (a != NULL) - (b != NULL);
    return strcmp(a, b);
}

static int compare_values(const struct entry *a, const struct entry *b)
{
    int order = compare_optional(a->value, b->value);

    if (order)
        return order;
    return compare_optional(a->spelling, b->spelling);
}

static int compare_settings(const struct entry *a, const struct entry *b)
{
    int order = strcmp(a->key, b->key);

    if (order)
        return order;
    return compare_values(a, b);
}

/* Of equal settings the last comes first, so that the two which count become partners. */
static int by_setting(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;
    int order = compare_settings(a, b);

    if (order)
        return order;
    return (a < b) - (a > b);
}

static int by_name_and_value(const void *first, const void *second)
{
    const struct entry *a = *(struct entry *const *)first, *b = *(struct entry *const *)second;
    int order = strcmp(a->name, b->name);

    if (order)
        return order;
    return compare_values(a, b);
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool is_in_sorted(const struct strv *list, const char *text)
{
    return list->count && bsearch(&text, list->items, list->count, sizeof(text), by_text);
}

static int sort_entries(struct version *version)
{
    struct entry **sorted = calloc(version->count + 1, sizeof(struct entry *));

    if (!sorted)
        return -ENOMEM;
    version->sorted = sorted;
    for (size_t i = 0; i < version->count; i++)
        sorted[i] = &version->entries[i];
    qsort(sorted, version->count, sizeof(struct entry *), by_setting);
    for (size_t i = 0; i < version->count;) {
        struct entry *last = sorted[i];

        for (; i < version->count && text_equal(sorted[i]->key, last->key); i++)
            if (sorted[i] > last)
                last = sorted[i];
        last->is_last = true;
    }
    return 0;
}

/* Whether it makes a remote of its subsection. git ignores a remote whose name starts with a slash. */
static bool defines_remote(const char *key, const char *value)
{
    return git_key_is_below(key, "remote") && ends_with(key, ".url") && !after_prefix(key, "remote./") && value &&
           *value;
}

/* For a value of the kind GIT_VALUE_REMOTE, this holds only if no remote has that name. */
static const char *local_path(enum git_value_kind kind, const char *value)
{
    if (!value || (kind != GIT_VALUE_REMOTE_URL && kind != GIT_VALUE_REMOTE))
        return NULL;
    if (kind == GIT_VALUE_REMOTE && text_equal(value, "."))
        return NULL;
    return git_url_local_path(value);
}

const char *git_setting_local_repository(const struct git_settings *all, const struct git_setting *setting)
{
    enum git_value_kind kind = git_key_kind(setting->key);
    const char *path = local_path(kind, setting->value);

    if (!path || kind != GIT_VALUE_REMOTE)
        return path;
    for (const struct git_setting *other = all->items; other < all->items + all->count; other++) {
        const char *rest;

        if (!defines_remote(other->key, other->value))
            continue;
        rest = after_prefix(other->key + strlen("remote."), setting->value);
        if (rest && text_equal(rest, ".url"))
            return NULL;
    }
    return path;
}

/* Appends the local repositories that `entry` names: by its value, and as part of a remote that has no URL. */
static int add_repositories(const struct version *version, const struct entry *entry, struct strv *paths)
{
    const char *path = local_path(entry->kind, entry->value);
    auto_free char *remote = NULL;

    if (path && (entry->kind != GIT_VALUE_REMOTE || !is_in_sorted(&version->remotes, entry->value)) &&
        strv_add(paths, path) < 0)
        return -ENOMEM;
    if (!git_key_is_below(entry->key, "remote"))
        return 0;
    remote = git_key_subsection(entry->key);
    if (!remote)
        return -ENOMEM;
    path = git_url_local_path(remote);
    if (!path || is_in_sorted(&version->remotes, remote))
        return 0;
    return strv_add(paths, path);
}

static int read_version(const struct buf *text, struct version *version)
{
    int r;

    if (text->failed)
        return -ENOMEM;
    if (text->length > GIT_CONFIG_MAX_SIZE)
        return -E2BIG;
    r = read_entries(text, version);
    if (r < 0)
        return r;
    for (const struct entry *entry = version->entries; entry < version->entries + version->count; entry++)
        if (defines_remote(entry->key, entry->value) &&
            strv_adopt(&version->remotes, git_key_subsection(entry->key)) < 0)
            return -ENOMEM;
    strv_sort(&version->remotes);
    for (size_t i = 0; i < version->count; i++)
        if (add_repositories(version, &version->entries[i], &version->repositories) < 0)
            return -ENOMEM;
    strv_sort(&version->repositories);
    return sort_entries(version);
}

static bool are_same(const struct version *before, const struct version *after)
{
    if (before->count != after->count)
        return false;
    for (size_t i = 0; i < before->count; i++)
        if (compare_settings(&before->entries[i], &after->entries[i]) != 0)
            return false;
    return true;
}

static void find_partners(struct version *before, struct version *after)
{
    for (size_t i = 0, j = 0; i < before->count && j < after->count;) {
        int order = compare_settings(before->sorted[i], after->sorted[j]);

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

static bool refuse(const struct entry *entry, const char *clause, struct buf *why)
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

static bool accepts_new(const struct git_config_change *change, const struct entry *entry, struct buf *why)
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
static bool is_new(const struct entry *entry)
{
    if (!entry->partner)
        return true;
    return entry->kind != GIT_VALUE_UNLISTED && entry->is_last && !entry->partner->is_last;
}

/* Leaves the settings of branches alone in `sorted`, for is_copied(). Returns their number. */
static size_t sort_branch_settings(struct version *version)
{
    size_t count = 0;

    for (size_t i = 0; i < version->count; i++)
        if (git_key_is_below(version->entries[i].key, "branch"))
            version->sorted[count++] = &version->entries[i];
    qsort(version->sorted, count, sizeof(struct entry *), by_name_and_value);
    return count;
}

/* `git branch -m` and `-c` take all of a branch's settings along. */
static bool is_copied(const struct entry *entry, struct entry *const *branch_settings, size_t count)
{
    return !entry->partner && git_key_is_below(entry->key, "branch") &&
           bsearch(&entry, branch_settings, count, sizeof(struct entry *), by_name_and_value);
}

static bool accepts_additions(const struct git_config_change *change, struct version *before,
                              const struct version *after, struct buf *why)
{
    size_t branch_settings = sort_branch_settings(before);

    for (size_t i = 0; i < after->count; i++) {
        const struct entry *entry = &after->entries[i];

        if (is_new(entry) && !is_copied(entry, before->sorted, branch_settings) && !accepts_new(change, entry, why))
            return false;
    }
    return true;
}

static bool accepts_removals(const struct version *before, struct buf *why)
{
    for (size_t i = 0; i < before->count; i++) {
        const struct entry *entry = &before->entries[i];

        if (entry->partner || entry->kind != GIT_VALUE_UNLISTED || git_key_is_below(entry->key, "branch") ||
            git_key_is_below(entry->key, "remote") || git_key_is_below(entry->key, "submodule"))
            continue;
        return refuse(entry, "would be removed, and is not among the settings that are known to be harmless", why);
    }
    return true;
}

/* The order decides which value counts, also between a setting and an included file. */
static bool accepts_order(const struct version *before, const struct version *after, struct buf *why)
{
    size_t next = 0;

    for (size_t i = 0; i < after->count; i++) {
        const struct entry *entry = &after->entries[i];

        if (entry->kind != GIT_VALUE_UNLISTED || !entry->partner)
            continue;
        while (next < before->count && compare_settings(&before->entries[next], entry) != 0)
            next++;
        if (next == before->count)
            return refuse(entry, "would change its place among the settings", why);
        next++;
    }
    return true;
}

/* A setting that stays can name a new repository too: once a remote is gone, its name is a path. */
static bool accepts_repositories(const struct git_config_change *change, const struct version *before,
                                 const struct version *after, struct buf *why)
{
    for (size_t i = 0; i < after->count; i++) {
        const struct entry *entry = &after->entries[i];
        auto_strv paths = { 0 };

        if (add_repositories(after, entry, &paths) < 0)
            return refuse(entry, "could not be judged for lack of memory", why);
        for (size_t j = 0; j < paths.count; j++) {
            if (is_in_sorted(&before->repositories, paths.items[j]))
                continue;
            if (!change->is_harmless_repository || !change->is_harmless_repository(change->context, paths.items[j]))
                return refuse(entry, "names a local repository that is not known to be harmless", why);
        }
    }
    return true;
}

static bool is_readable(const struct buf *text, const char *which, struct version *version, struct buf *why)
{
    int r = read_version(text, version);

    if (r == -EINVAL)
        buf_printf(why, "the %s file has syntax that git rejects, or does not always read in the same way", which);
    else if (r < 0)
        buf_printf(why, "the %s file is too large to be judged", which);
    return r == 0;
}

enum git_config_verdict git_config_judge(const struct git_config_change *change, struct buf *why)
{
    CLEANUP(version_free) struct version before = { 0 }, after = { 0 };

    if (!change->before->failed && !change->after->failed && change->before->length == change->after->length &&
        memcmp(buf_text(change->before), buf_text(change->after), change->after->length) == 0)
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
