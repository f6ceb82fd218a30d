#include "policy/git/config_version.h"

#include "base/text.h"
#include "policy/git/config_text.h"
#include "policy/git/config_url.h"

/* Each key repeats the name of its section, so a small file can stand for a great deal. */
#define MAX_KEY_BYTES (16 << 20)
#define MAX_SETTINGS (1 << 19)

void git_version_free(struct git_version *version)
{
    free(version->entries);
    free(version->sorted);
    strv_free(&version->texts);
    strv_free(&version->remotes);
    strv_free(&version->repositories);
}

/* Replaces `*text` by a copy that lasts. */
static bool keep(struct git_version *version, const char **text)
{
    if (!*text)
        return true;
    if (strv_add(&version->texts, *text) < 0)
        return false;
    *text = version->texts.items[version->texts.count - 1];
    return true;
}

/* -EINVAL for odd syntax. */
static int read_entries(const struct buf *text, struct git_version *version)
{
    auto_git_config_reader reader = git_config_reader(text);
    size_t key_bytes = 0;
    int r;

    while ((r = git_config_next(&reader)) > 0) {
        struct git_entry entry = { .key = reader.key, .value = reader.value, .spelling = reader.spelling };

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

int git_entry_compare_values(const struct git_entry *a, const struct git_entry *b)
{
    int order = compare_optional(a->value, b->value);

    if (order)
        return order;
    return compare_optional(a->spelling, b->spelling);
}

int git_entry_compare(const struct git_entry *a, const struct git_entry *b)
{
    int order = strcmp(a->key, b->key);

    if (order)
        return order;
    return git_entry_compare_values(a, b);
}

/* Of equal settings the last comes first, so that the two which count become partners. */
static int by_setting(const void *first, const void *second)
{
    const struct git_entry *a = *(struct git_entry *const *)first, *b = *(struct git_entry *const *)second;
    int order = git_entry_compare(a, b);

    if (order)
        return order;
    return (a < b) - (a > b);
}

static int sort_entries(struct git_version *version)
{
    struct git_entry **sorted = calloc(version->count + 1, sizeof(struct git_entry *));

    if (!sorted)
        return -ENOMEM;
    version->sorted = sorted;
    for (size_t i = 0; i < version->count; i++)
        sorted[i] = &version->entries[i];
    qsort(sorted, version->count, sizeof(struct git_entry *), by_setting);
    for (size_t i = 0; i < version->count;) {
        struct git_entry *last = sorted[i];

        for (; i < version->count && text_equal(sorted[i]->key, last->key); i++)
            if (sorted[i] > last)
                last = sorted[i];
        last->is_last = true;
    }
    return 0;
}

int git_entry_repositories(const struct git_version *version, const struct git_entry *entry, struct strv *paths)
{
    const char *path = git_value_local_path(entry->kind, entry->value);
    auto_free char *remote = NULL;

    if (path && (entry->kind != GIT_VALUE_REMOTE || !strv_sorted_contains(&version->remotes, entry->value)) &&
        strv_add(paths, path) < 0)
        return -ENOMEM;
    if (!git_key_is_below(entry->key, "remote"))
        return 0;
    remote = git_key_subsection(entry->key);
    if (!remote)
        return -ENOMEM;
    path = git_url_local_path(remote);
    if (!path || strv_sorted_contains(&version->remotes, remote))
        return 0;
    return strv_add(paths, path);
}

int git_version_read(const struct buf *text, struct git_version *version)
{
    int r;

    if (text->failed)
        return -ENOMEM;
    if (text->length > GIT_CONFIG_MAX_SIZE)
        return -E2BIG;
    r = read_entries(text, version);
    if (r < 0)
        return r;
    for (size_t i = 0; i < version->count; i++)
        if (git_setting_defines_remote(version->entries[i].key, version->entries[i].value) &&
            strv_adopt(&version->remotes, git_key_subsection(version->entries[i].key)) < 0)
            return -ENOMEM;
    strv_sort(&version->remotes);
    for (size_t i = 0; i < version->count; i++)
        if (git_entry_repositories(version, &version->entries[i], &version->repositories) < 0)
            return -ENOMEM;
    strv_sort(&version->repositories);
    return sort_entries(version);
}

bool git_version_has_repository(const struct git_version *version, const char *path)
{
    return strv_sorted_contains(&version->repositories, path);
}
