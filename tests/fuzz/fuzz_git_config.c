/*
 * A configuration file of git's. Whatever git itself takes for core.hooksPath has to be among the values found, and a
 * text that is not odd has to be read exactly as git reads it. What precedes a form feed is also judged as the present
 * version of what follows it.
 */
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/io.h"
#include "policy/git/config_change.h"
#include "policy/git/config_keys.h"
#include "policy/git/config_text.h"
#include "tests/fuzz/fuzz.h"

#define KEY "core.hookspath"

/* The world's callbacks take no context. */
static struct {
    const char *bytes;
    size_t length;
} input;

/* Every file is the input, so that includes go round in circles. */
static int read_input(const char *path, size_t limit, struct buf *out)
{
    (void)path;
    buf_add(out, input.bytes, input.length);
    return input.length > limit ? -EFBIG : 0;
}

static int home_of(const char *user, char *home, size_t size)
{
    if (!text_equal(user, "v"))
        return -ENOENT;
    copy_text(home, size, "/home/v");
    return 0;
}

/* Appends "KEY\nVALUE" or "KEY" for each setting, each ended by a NUL. False if git rejects the text. */
static bool ask_git(const struct buf *text, struct buf *listing)
{
    char *argv[] = { "git", "config", "--file", "-", "--no-includes", "--null", "--list", NULL };
    char *environment[] = { "GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=/dev/null", NULL };
    auto_close int in = memfd_create("in", MFD_CLOEXEC), out = memfd_create("out", MFD_CLOEXEC);
    posix_spawn_file_actions_t streams;
    int status = -1;
    pid_t git;

    require(pwrite(in, buf_text(text), text->length, 0) == (ssize_t)text->length);
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, in, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, out, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    require(posix_spawnp(&git, "git", &streams, NULL, argv, environment) == 0);
    posix_spawn_file_actions_destroy(&streams);
    while (waitpid(git, &status, 0) < 0 && errno == EINTR)
        ;
    require(lseek(out, 0, SEEK_SET) == 0 && read_all(out, SIZE_MAX, listing) == 0);
    return status == 0;
}

#define for_listed(item, listing)                                                                \
    for (const char *(item) = buf_text(listing); (item) < buf_text(listing) + (listing)->length; \
         (item) += strlen(item) + 1)

static void check_values(const struct buf *listing)
{
    const struct world world = { "/home/u", "/home/u/p", .read_file = read_input, .home_of = home_of };
    auto_strv values = { 0 }, includes = { 0 };

    require(git_config_values(&world, "/home/u/p/.git/config", KEY, &values, &includes) == 0);
    for (size_t i = 0; i < includes.count; i++)
        require(*includes.items[i] == '/');
    for_listed(item, listing)
    {
        const char *value = after_prefix(item, KEY "\n");

        require(!value || !*value || strv_contains(&values, value));
    }
}

static bool is_listed_as(const struct git_config_reader *reader, const char *item)
{
    const char *rest = after_prefix(item, reader->key);

    if (!rest || !reader->value)
        return rest && !*rest;
    return *rest == '\n' &&
           (text_equal(rest + 1, reader->value) || text_equal(rest + 1, text_or(reader->older_value, reader->value)));
}

static void check_reading(const struct buf *text, bool git_accepts, const struct buf *listing)
{
    auto_git_config_reader reader = git_config_reader(text);
    const char *item = buf_text(listing), *end = item + listing->length;
    bool agrees = git_accepts;

    while (git_config_next(&reader) > 0) {
        agrees = agrees && item < end && is_listed_as(&reader, item);
        if (agrees)
            item += strlen(item) + 1;
    }
    require(reader.is_odd || (agrees && item == end));
}

/* Appends git's own reading of the unlisted settings, but for those of the sections that the `exempt` words name. */
static void add_unlisted(const struct buf *listing, const char *const *exempt, struct strv *items)
{
    for_listed(item, listing)
    {
        auto_free char *key = strndup(item, strcspn(item, "\n"));
        bool counts = git_key_kind(key) == GIT_VALUE_UNLISTED;

        for (const char *const *section = exempt; *section; section++)
            counts = counts && !git_key_is_below(key, *section);
        if (counts)
            require(strv_add(items, item) == 0);
    }
}

static bool say_yes(void *context, const char *path)
{
    (void)context;
    return path;
}

static void check_change(const struct buf *before, const struct buf *after)
{
    static const char *const may_come[] = { "branch", NULL };
    static const char *const may_go[] = { "branch", "remote", "submodule", NULL };
    struct git_config_change change = {
        .before = before, .after = after, .is_harmless_repository = say_yes, .is_harmless_work_tree = say_yes
    };
    auto_strv fixed_before = { 0 }, fixed_after = { 0 }, all_before = { 0 }, all_after = { 0 };
    auto_buf why = { 0 }, old = { 0 }, new = { 0 };
    enum git_config_verdict verdict = git_config_judge(&change, &why);

    require((verdict == GIT_CONFIG_NEEDS_ANSWER) == (why.length > 0));
    if (verdict == GIT_CONFIG_NEEDS_ANSWER)
        return;
    require(ask_git(before, &old) == ask_git(after, &new));
    if (verdict == GIT_CONFIG_SAME)
        require(old.length == new.length &&memcmp(buf_text(&old), buf_text(&new), old.length) == 0);
    add_unlisted(&old, may_go, &fixed_before);
    add_unlisted(&new, may_go, &fixed_after);
    require(fixed_before.count == fixed_after.count);
    for (size_t i = 0; i < fixed_after.count; i++)
        require(text_equal(fixed_before.items[i], fixed_after.items[i]));
    add_unlisted(&old, may_come, &all_before);
    add_unlisted(&new, may_come, &all_after);
    for (size_t i = 0; i < all_after.count; i++)
        require(strv_contains(&all_before, all_after.items[i]));
}

void fuzz_one(const char *bytes, size_t length)
{
    const char *form_feed = memchr(bytes, '\f', length), *start = bytes;
    auto_buf before = { 0 }, after = { 0 }, listing = { 0 };
    bool git_accepts;

    if (form_feed) {
        buf_add(&before, bytes, (size_t)(form_feed - bytes));
        start = form_feed + 1;
    }
    buf_add(&after, start, length - (size_t)(start - bytes));
    input.bytes = buf_text(&after);
    input.length = after.length;
    git_accepts = ask_git(&after, &listing);
    if (!git_accepts)
        buf_cut(&listing, 0);
    check_values(&listing);
    check_reading(&after, git_accepts, &listing);
    check_change(&before, &after);
}
