#include "store/runs/path_keys.h"

#include "base/path.h"
#include "base/text.h"

/* Set in the key of a path that was moved. */
#define MOVED 1ULL
#define DEEPEST 32

/* The key of each folder above a path, and last its own. */
struct lineage {
    uint64_t *keys;
    size_t count;
};

struct spelling {
    struct strv paths;
    struct lineage *lineages;
};

/* Steps over the next name of a path, and continues the key over it. False at the end. */
static bool next_key(const char **rest, uint64_t *key)
{
    size_t length;

    if (!**rest || !(*rest)[1])
        return false;
    length = 1 + strcspn(*rest + 1, "/");
    *key = hash_bytes(*key, *rest, length) & ~MOVED;
    *rest += length;
    return true;
}

void path_keys_free(struct path_keys *keys)
{
    number_map_free(&keys->depths);
}

static bool takes_depth(const struct path_keys *keys, size_t depth)
{
    return !keys->is_given_up && (!keys->depth || depth <= keys->depth);
}

static void cut_one_name(struct path_keys *keys)
{
    uint16_t kept = 0;

    keys->is_given_up = keys->depth == 1;
    if (!keys->is_given_up)
        keys->depth = keys->depth ? keys->depth - 1 : DEEPEST;
    for (size_t i = 0; i < keys->count; i++)
        if (takes_depth(keys, *number_map_find(&keys->depths, keys->keys[i])))
            keys->keys[kept++] = keys->keys[i];
    keys->count = kept;
}

static int add_key(struct path_keys *keys, uint64_t key, size_t depth)
{
    uint64_t *known;

    if (number_map_find(&keys->depths, key))
        return 0;
    while (keys->count == MAX_PATH_KEYS && takes_depth(keys, depth))
        cut_one_name(keys);
    if (!takes_depth(keys, depth))
        return 0;
    known = number_map_add(&keys->depths, key);
    if (!known)
        return -ENOMEM;
    *known = depth;
    keys->keys[keys->count++] = key;
    return 0;
}

int path_keys_take(void *context, const char *path, bool is_moved)
{
    struct path_keys *keys = context;
    uint64_t key = 0;
    size_t depth = 0;

    while (takes_depth(keys, depth + 1) && next_key(&path, &key))
        if (add_key(keys, key, ++depth) < 0)
            return -ENOMEM;
    if (is_moved && !*path)
        return add_key(keys, key | MOVED, depth);
    return 0;
}

void path_search_free(struct path_search *search)
{
    for (size_t i = 0; i < search->count; i++) {
        struct spelling *spelling = &search->spellings[i];

        for (size_t j = 0; spelling->lineages && j < spelling->paths.count; j++)
            free(spelling->lineages[j].keys);
        free(spelling->lineages);
        strv_free(&spelling->paths);
    }
    free(search->spellings);
    number_map_free(&search->by_projects);
}

/* `projects` is as in RUN_PROJECTS. */
static char *path_at_the_time(const char *path, const json_t *projects, const struct strv *ours)
{
    const json_t *identities = json_object_get(projects, "projectIds");
    auto_strv theirs = { 0 };

    json_to_words(json_object_get(projects, "projects"), &theirs);
    for (size_t i = 0; i < theirs.count; i++) {
        const char *identity = text_or(json_string_value(json_array_get(identities, i)), "");

        for (size_t j = 0; j < ours->count; j++)
            if (path_within(path, ours->items[j]) &&
                folder_belonging(theirs.items[i], identity, ours->items[j]) == BELONGS_HERE)
                return format_text("%s%s", theirs.items[i], path + strlen(ours->items[j]));
    }
    return strdup(path);
}

static int spell(const struct path_search *search, const struct run_facts *facts, struct spelling *spelling)
{
    auto_json *projects = json_loads(run_text(facts, RUN_PROJECTS), 0, NULL);

    spelling->lineages = calloc(search->paths->count, sizeof(struct lineage));
    if (!spelling->lineages)
        return -ENOMEM;
    for (size_t i = 0; i < search->paths->count; i++) {
        struct lineage *lineage = &spelling->lineages[i];
        const struct strv *ours = &search->setup->policy.projects;
        uint64_t key = 0;

        if (strv_adopt(&spelling->paths, path_at_the_time(search->paths->items[i], projects, ours)) < 0)
            return -ENOMEM;
        for (const char *rest = spelling->paths.items[i]; next_key(&rest, &key);) {
            if (array_grow(&lineage->keys, lineage->count, sizeof(key)) < 0)
                return -ENOMEM;
            lineage->keys[lineage->count++] = key;
        }
    }
    return 0;
}

static const struct spelling *spelling_for(struct path_search *search, const struct run_facts *facts)
{
    uint64_t *place = number_map_add(&search->by_projects, facts->projects_key);

    if (!place)
        return NULL;
    if (*place)
        return &search->spellings[*place - 1];
    if (array_grow(&search->spellings, search->count, sizeof(struct spelling)) < 0)
        return NULL;
    search->spellings[search->count++] = (struct spelling){ 0 };
    if (spell(search, facts, &search->spellings[search->count - 1]) < 0)
        return NULL;
    *place = search->count;
    return &search->spellings[*place - 1];
}

static int concerns_wanted(void *wanted, const char *path, bool is_moved)
{
    return path_within(path, wanted) || (is_moved && path_within(wanted, path));
}

static int matches_path(const struct world *world, const struct run_facts *facts, char *path,
                        const struct lineage *lineage)
{
    const uint64_t *keys = (const uint64_t *)(facts + 1);
    bool is_cut = facts->path_depth && lineage->count > facts->path_depth;
    size_t depth = is_cut ? facts->path_depth : lineage->count;
    bool has_key = false;

    if (!depth)
        return 1;
    for (size_t i = 0; i < facts->path_count; i++) {
        has_key |= keys[i] == lineage->keys[depth - 1];
        for (size_t j = 0; (keys[i] & MOVED) && j < depth; j++)
            if (keys[i] == (lineage->keys[j] | MOVED))
                return 1;
    }
    if ((has_key && is_cut) || !facts->path_count)
        return run_changes_read(world, facts->id,
                                &(struct run_changes){ .take_path = concerns_wanted, .context = path });
    return has_key;
}

int path_search_matches(struct path_search *search, const struct run_facts *facts)
{
    const struct spelling *spelling;
    int r = 0;

    if (!(facts->flags & RUN_HAS_CHANGES))
        return 0;
    spelling = spelling_for(search, facts);
    if (!spelling)
        return -ENOMEM;
    for (size_t i = 0; r == 0 && i < spelling->paths.count; i++)
        r = matches_path(&search->setup->world, facts, spelling->paths.items[i], &spelling->lineages[i]);
    return r;
}
