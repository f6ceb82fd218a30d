#include "store/undo/writers.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/os/linux/proc.h"
#include "base/os/tree.h"
#include "base/text.h"

#define MAX_LISTINGS 4

static uint64_t key_of(const struct file_state *state)
{
    return hash_bytes(state->birth, &state->inode, sizeof(state->inode));
}

static void add_writer(struct number_map *writers, pid_t pid, const struct file_state *state)
{
    uint64_t *value = NULL;

    if (S_ISREG(state->mode))
        value = number_map_add(writers, key_of(state));
    if (value && !*value)
        *value = (uint32_t)pid;
    if (value)
        *value += 1ULL << 32;
}

struct file_writer writer_of(const struct number_map *writers, const struct file_state *state)
{
    const uint64_t *value = number_map_find(writers, key_of(state));

    if (!value)
        return (struct file_writer){ 0 };
    return (struct file_writer){ .pid = (pid_t)(uint32_t)*value, .descriptors = (uint32_t)(*value >> 32) };
}

static void add_descriptors(struct number_map *writers, pid_t pid)
{
    auto_close int folder = process_open(pid, "fd", O_RDONLY | O_DIRECTORY);
    auto_strv names = { 0 };

    list_folder_at(folder, ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        auto_close int pinned = -1;
        struct file_state state;
        struct stat link;

        /* The link's mode tells how the file was opened. */
        if (fstatat(folder, names.items[i], &link, AT_SYMLINK_NOFOLLOW) < 0 || !(link.st_mode & S_IWUSR))
            continue;
        pinned = openat(folder, names.items[i], O_PATH | O_CLOEXEC);
        if (pinned >= 0 && file_state_at(pinned, "", &state, NULL) == 0)
            add_writer(writers, pid, &state);
    }
}

/* A line of `maps` is an address range, then "rw-s" for such a mapping, three numbers and the path. */
static void add_mappings(struct number_map *writers, pid_t pid)
{
    auto_buf maps = { 0 };

    process_read(pid, "maps", &maps);
    for (char *rest = maps.data, *line; (line = strsep(&rest, "\n"));) {
        const char *access = strchr(line, ' '), *path = strchr(line, '/');
        struct file_state state;

        if (access && path && after_prefix(access, " rw-s ") && file_state_at(AT_FDCWD, path, &state, NULL) == 0)
            add_writer(writers, pid, &state);
    }
}

static void add_process(struct number_map *writers, pid_t pid)
{
    add_descriptors(writers, pid);
    add_mappings(writers, pid);
}

/* A descriptor passes from the broker to a caller and from a parent to its child, so they are read in that order. */
void writers_find_own(struct number_map *writers)
{
    struct pids tree = { 0 };
    size_t seen = 0;

    add_descriptors(writers, getpid());
    for (int i = 0; i < MAX_LISTINGS; i++) {
        tree_list_descendants(getpid(), &tree);
        if (seen == tree.count)
            break;
        for (; seen < tree.count; seen++)
            add_process(writers, tree.items[seen]);
    }
    free(tree.items);
}

void writers_find_all(struct number_map *writers)
{
    auto_strv names = { 0 };

    list_folder_at(AT_FDCWD, "/proc", &names);
    for (size_t i = 0; i < names.count; i++) {
        pid_t pid = (pid_t)strtol(names.items[i], NULL, 10);

        if (pid > 0)
            add_process(writers, pid);
    }
}

/* The kernel gives no read lease on such a file. The caller has SIGIO blocked, as all of a run's processes do. */
bool has_writer(int folder, const char *name)
{
    auto_close int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    return fcntl(fd, F_SETLEASE, F_RDLCK) < 0 && errno == EAGAIN;
}

struct process_label process_label(pid_t pid)
{
    struct process_label label;
    auto_buf name = { 0 };

    process_read(pid, "comm", &name);
    snprintf(label.text, sizeof(label.text), "process %d (%.*s)", pid, (int)strcspn(buf_text(&name), "\n"),
             buf_text(&name));
    return label;
}
