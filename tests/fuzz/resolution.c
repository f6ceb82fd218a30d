/*
 * Compares the broker's path resolution with the kernel's, on random trees of folders, files and symbolic links.
 *
 *     resolution FIRST_SEED TREES
 *
 * Both have to give the same error or the same file, and the path that the policy would judge has to be the one that
 * the kernel gives for that file. Paths are only looked up.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/io.h"
#include "base/path.h"
#include "tests/fuzz/fuzz.h"
#include "tracer/linux/resolve.h"

#define ENTRIES 40
#define LOOKUPS 500
#define MAX_FOLDERS (ENTRIES + 1)
#define NOBODY 65534
#define SKIPPED 77

#define ONE_OF(dice, array) ((array)[draw(dice, COUNT(array))])

static const char *const names[] = { "a", "b", "c", "d (deleted)" };

struct maze {
    uint64_t seed, dice;
    const char *top;
    int folders[MAX_FOLDERS];
    size_t count;
};

struct query {
    struct operand operand;
    enum lookup lookup;
    uint64_t limits;
};

struct tally {
    unsigned long found, absent, failed;
};

static void add_random_path(struct maze *maze, struct buf *path)
{
    static const char *const others[] = { ".", "..", "..", "", "absent" };
    size_t start = draw(&maze->dice, 16);

    if (start == 0)
        buf_add_text(path, "/");
    else if (start <= 2)
        buf_printf(path, "%s/", maze->top);
    else if (start == 3)
        buf_add_text(path, draw(&maze->dice, 2) ? "/proc/self/cwd/" : "/proc/thread-self/cwd/");
    else if (start == 4)
        buf_printf(path, "/dev/fd/%d/", maze->folders[draw(&maze->dice, maze->count)]);
    for (size_t left = 1 + draw(&maze->dice, 1 + draw(&maze->dice, 5)); left > 0; left--) {
        buf_add_text(path, draw(&maze->dice, 4) ? ONE_OF(&maze->dice, names) : ONE_OF(&maze->dice, others));
        if (left > 1 || !path->length || draw(&maze->dice, 8) == 0)
            buf_add_char(path, '/');
    }
}

/* Each entry is made by one name in a folder of the maze's own, so no link can lead it elsewhere. */
static void build(struct maze *maze)
{
    static const mode_t closed[] = { 0, 0100, 0600, 01777 };

    maze->folders[maze->count++] = open(maze->top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; i < ENTRIES; i++) {
        int folder = maze->folders[draw(&maze->dice, maze->count)];
        const char *name = ONE_OF(&maze->dice, names);
        size_t kind = i ? draw(&maze->dice, 8) : 0;
        auto_buf target = { 0 };

        add_random_path(maze, &target);
        if (kind < 3 && mkdirat(folder, name, 0755) == 0)
            maze->folders[maze->count++] = openat(folder, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        else if (kind == 3)
            require(mknodat(folder, name, S_IFREG | 0644, 0) == 0 || errno == EEXIST);
        else
            require(symlinkat(buf_text(&target), folder, name) == 0 || errno == EEXIST);
    }
    require(fchdir(maze->folders[draw(&maze->dice, maze->count)]) == 0);
    if (draw(&maze->dice, 2))
        require(fchmod(maze->folders[draw(&maze->dice, maze->count)], ONE_OF(&maze->dice, closed)) == 0);
}

static void take_down(struct maze *maze)
{
    for (size_t i = 0; i < maze->count; i++) {
        require(fchmod(maze->folders[i], 0700) == 0);
        close(maze->folders[i]);
    }
    empty_folder(maze->top);
}

static int ask_kernel(const struct query *query, const char *path, uint64_t flags)
{
    struct open_how how = { O_PATH | O_CLOEXEC | flags, 0, query->limits };
    int fd;

    /* A scoped look-up gives up when anything on the machine is renamed meanwhile. */
    do
        fd = or_errno(syscall(SYS_openat2, query->operand.fd, path, &how, sizeof(how)));
    while (fd == -EAGAIN);
    return fd;
}

static const char *compare_file(int pinned, const char *name, const struct place *place)
{
    auto_free char *expected = NULL;
    char path[PATH_MAX];
    struct stat st;

    require(read_link_at(AT_FDCWD, PIN_PATH(pinned), path, sizeof(path)) == 0 && fstat(pinned, &st) == 0);
    expected = name ? path_join(path, name) : strdup(path);
    if (!name && (st.st_dev != place->st.st_dev || st.st_ino != place->st.st_ino))
        return "another file";
    return place->placement == PLACE_KNOWN && text_equal(place->path, expected) ? NULL : "another path";
}

/* For a call that makes or removes a name, the kernel resolves the folder alone. */
static const char *compare_name(const struct query *query, int result, const struct place *place, int *ret_kernel)
{
    auto_free char *path = strdup(query->operand.path), *folder = NULL;
    auto_close int pinned = -1;
    struct stat st;

    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';)
        path[--end] = '\0';
    /* The dot asks for the right to search the folder. */
    folder = format_text("%.*s.", (int)(path_name(path) - path), path);
    *ret_kernel = pinned = ask_kernel(query, folder, O_DIRECTORY);
    if (pinned < 0 || result < 0)
        return pinned == result ? NULL : "another result";
    if (!*path_name(path) || word_in_list(path_name(path), ". .."))
        return place->dots ? NULL : "dots were missed";
    if (place->exists != (fstatat(pinned, path_name(path), &st, AT_SYMLINK_NOFOLLOW) == 0))
        return "it is wrong on whether the name exists";
    return compare_file(pinned, path_name(path), place);
}

static const char *compare(const struct query *query, int result, const struct place *place, int *ret_kernel)
{
    auto_close int pinned = ask_kernel(query, query->operand.path, query->lookup == LOOKUP_FOLLOW ? 0 : O_NOFOLLOW);

    *ret_kernel = pinned;
    if (pinned < 0 || result < 0)
        return pinned == result ? NULL : "another result";
    return compare_file(pinned, NULL, place);
}

static void look_up(struct maze *maze, struct broker *broker, struct tally *tally)
{
    static const uint64_t limits[] = { RESOLVE_BENEATH, RESOLVE_IN_ROOT, RESOLVE_NO_SYMLINKS, RESOLVE_NO_MAGICLINKS,
                                       RESOLVE_NO_XDEV };
    const struct call call = { .tid = getpid() };
    struct trap trap = { broker, { &call, call.tid } };
    struct query query = { { AT_FDCWD }, (enum lookup)draw(&maze->dice, 3) };
    auto_buf path = { 0 };
    auto_place(place);
    const char *difference;
    int result, kernel;

    add_random_path(maze, &path);
    copy_text(query.operand.path, PATH_MAX, buf_text(&path));
    if (draw(&maze->dice, 2))
        query.operand.fd = maze->folders[draw(&maze->dice, maze->count)];
    if (query.lookup == LOOKUP_NAME) {
        result = path_resolve(&trap, &query.operand, LOOKUP_NAME, &place);
        difference = compare_name(&query, result, &place, &kernel);
    } else {
        trap.arguments.resolve = query.limits = draw(&maze->dice, 3) ? 0 : ONE_OF(&maze->dice, limits);
        if (draw(&maze->dice, 2))
            result = path_resolve_existing(&trap, &query.operand, query.lookup == LOOKUP_FOLLOW, &place);
        else
            result = path_resolve_file(&trap, &query.operand, query.lookup == LOOKUP_FOLLOW, &place);
        difference = compare(&query, result, &place, &kernel);
    }
    caller_free(&trap.caller);
    if (difference) {
        printf("seed %llu, in %s: %s: \"%s\" from descriptor %d, lookup %d, limits %#llx: kernel %d, stile %d %s\n",
               (unsigned long long)maze->seed, maze->top, difference, query.operand.path, query.operand.fd,
               query.lookup, (unsigned long long)query.limits, kernel, result, result < 0 ? "" : place.path);
        fflush(stdout);
        /* The tree is left to be looked at. */
        _exit(1);
    }
    ++*(result == 0 && place.exists        ? &tally->found
        : result == 0 || result == -ENOENT ? &tally->absent
                                           : &tally->failed);
}

int main(int argc, char **argv)
{
    static struct policy policy;
    static struct broker broker;
    struct tally tally = { 0 };
    struct error error;

    if (argc != 3)
        errx(2, "usage: FIRST_SEED TREES");
    /* Root would pass every closed folder. */
    if (getuid() == 0 && syscall(SYS_setgroups, 0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0)
        prctl(PR_SET_DUMPABLE, 1);
    if (syscall(SYS_openat2, -1, NULL, NULL, 0) < 0 && errno != EINVAL)
        errx(SKIPPED, "needs openat2()");
    require(policy_init(&policy) == 0);
    if (broker_init(&broker, &policy, &(struct event_handlers){ 0 }, &error) < 0)
        errx(1, "%s", error.text);
    for (uint64_t seed = strtoull(argv[1], NULL, 10), end = seed + strtoull(argv[2], NULL, 10); seed < end; seed++) {
        struct maze maze = { seed, seed, scratch_folder() };

        build(&maze);
        for (int i = 0; i < LOOKUPS; i++)
            look_up(&maze, &broker, &tally);
        take_down(&maze);
    }
    printf("the same as the kernel: %lu found, %lu absent, %lu other errors\n", tally.found, tally.absent,
           tally.failed);
    return tally.found && tally.absent && tally.failed ? 0 : 1;
}
