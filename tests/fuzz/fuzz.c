#include "tests/fuzz/fuzz.h"

#include "base/io.h"
#include "base/os/file_tree.h"

/* atexit() passes no context. */
static char *scratch;

void broken_promise(const char *file, int line, const char *condition)
{
    dprintf(STDOUT_FILENO, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

void empty_folder(const char *path)
{
    auto_close int folder = open_folder(AT_FDCWD, path);
    auto_strv names = { 0 };

    require(folder >= 0 && list_folder_at(folder, ".", &names) == 0);
    for (size_t i = 0; i < names.count; i++)
        require(remove_tree(folder, names.items[i]) == 0);
}

static void remove_scratch(void)
{
    require(remove_tree(AT_FDCWD, scratch) == 0);
}

const char *scratch_folder(void)
{
    char name[] = "/tmp/stile-fuzz-XXXXXX";

    if (!scratch)
        require(mkdtemp(name) && (scratch = realpath(name, NULL)) && atexit(remove_scratch) == 0);
    return scratch;
}

void enter_scratch_project(void)
{
    empty_folder(scratch_folder());
    require(chdir(scratch_folder()) == 0 && mkdir("project", 0700) == 0 && mkdir("project/.git", 0700) == 0);
    require(chdir("project") == 0 && clearenv() == 0 && setenv("HOME", scratch_folder(), 1) == 0);
}

bool is_fit_for_terminal(const char *bytes, size_t length)
{
    for (const unsigned char *at = (const unsigned char *)bytes; length--; at++)
        if ((*at < ' ' && *at != '\n') || *at == 0x7f || (*at == 0xc2 && length && at[1] < 0xa0))
            return false;
    return true;
}
