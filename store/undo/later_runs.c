#include "store/undo/later_runs.h"

#include "base/text.h"

/* A file that is not found in so many is shown as it is now. */
#define MAX_RUNS_READ 2000

void later_runs_free(struct later_runs *later)
{
    number_map_free(&later->places);
    strv_free(&later->kept);
}

static uint64_t key_of(const char *path, uint32_t fingerprint)
{
    return hash_bytes(fingerprint, path, strlen(path));
}

static void read_run(struct later_runs *later, const char *id)
{
    const struct setup *setup = later->index->setup;
    auto_buf path = { 0 };
    auto_past_run(past);
    struct error error;

    if (past_run_open(&past, &setup->world, id) < 0 || past_run_read(&past, setup, false, &error) < 0)
        return;
    for (size_t i = 0; i < past.tree.count; i++) {
        const struct node *node = past.tree.nodes[i];
        uint64_t *place;

        buf_cut(&path, 0);
        if (!node_needs_contents(node) || node->appended || !has_kept_contents(&past, node) ||
            kept_contents_were_written(&past, node) || !node_path_before(node, &path))
            continue;
        place = number_map_add(&later->places, key_of(path.data, contents_fingerprint(&node->original->state)));
        if (place && !*place && strv_add(&later->kept, kept_name_in(id, node_kept_name(node)).text) == 0)
            *place = later->kept.count;
    }
}

static void read_runs(struct later_runs *later, const char *first)
{
    struct run_index *index = later->index;
    size_t count = 0;
    struct error error;

    later->is_read = true;
    for (size_t i = 0; i < index->count && count < MAX_RUNS_READ; i++) {
        struct index_entry *entry = &index->entries[i];

        if (strcmp(entry->id, first) <= 0 || index_load(index, entry, &error) <= 0)
            continue;
        if (!(entry->facts->flags & RUN_HAS_CHANGES) || index_kinship(index, entry->facts) == KIN_NONE)
            continue;
        read_run(later, entry->id);
        count++;
    }
}

const char *later_runs_find(struct later_runs *later, const struct past_run *past, const struct node *node,
                            const char *path)
{
    const uint64_t *place;

    if (!later->is_read)
        read_runs(later, past->set ? past->set->members[0].id : past->id);
    place = number_map_find(&later->places, key_of(path, node->after_fingerprint));
    if (!place || !*place)
        return NULL;
    return later->kept.items[*place - 1];
}
