#include "store/undo/known_files.h"

#define LAST_ROUND ((1 << 20) - 1)

union packed_file {
    struct known_file file;
    uint64_t value;
};

_Static_assert(sizeof(union packed_file) == sizeof(uint64_t), "a known file must fit a value of the map");

/* Rounds count from one, so that a zeroed file is in none. */
static uint32_t round_number(const struct known_files *known, uint32_t ahead)
{
    return (known->round + ahead) % LAST_ROUND + 1;
}

void known_free(struct known_files *known)
{
    number_map_free(&known->files);
    number_map_free(&known->old_sizes);
}

bool known_has(const struct known_files *known, uint64_t key)
{
    return number_map_find(&known->files, key);
}

struct known_file known_get(const struct known_files *known, uint64_t key)
{
    const uint64_t *value = number_map_find(&known->files, key);

    return (union packed_file){ .value = value ? *value : 0 }.file;
}

/* Without memory the file stays unknown. It is then kept once more, and an undo takes it for somebody else's. */
void known_set(struct known_files *known, uint64_t key, struct known_file file)
{
    uint64_t *value = number_map_add(&known->files, key);

    if (value)
        *value = (union packed_file){ .file = file }.value;
}

void known_forget(struct known_files *known, uint64_t key)
{
    number_map_remove(&known->files, key);
    number_map_remove(&known->old_sizes, key);
}

bool known_is_unnoted(const struct known_files *known, struct known_file file)
{
    return (file.deferred && !file.fingerprint) || file.round == round_number(known, 0) ||
           file.round == round_number(known, 1);
}

struct known_file known_recall(const struct known_files *known, const struct stat *st)
{
    struct known_file file = known_get(known, inode_key(st));

    if (known_is_unnoted(known, file) || file.fingerprint == stat_fingerprint(st))
        return file;
    return (struct known_file){ 0 };
}

void known_touch(struct known_files *known, uint64_t key, struct known_file file)
{
    file.round = round_number(known, 0);
    known_set(known, key, file);
}

void known_carry_over(struct known_files *known, uint64_t key, struct known_file file)
{
    file.round = round_number(known, 1);
    known_set(known, key, file);
}

void known_next_round(struct known_files *known)
{
    known->round++;
}
