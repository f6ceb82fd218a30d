#include "tests/fuzz/fuzz.h"

#include <ftw.h>

#define OPEN_FOLDERS 16

/* atexit() passes no context. */
static char *scratch;

void broken_promise(const char *file, int line, const char *condition)
{
    dprintf(STDOUT_FILENO, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

static int remove_below_top(const char *path, const struct stat *st, int kind, struct FTW *where)
{
    (void)st;
    (void)kind;
    return where->level ? remove(path) : 0;
}

void empty_folder(const char *path)
{
    require(nftw(path, remove_below_top, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0);
}

static void remove_scratch(void)
{
    empty_folder(scratch);
    rmdir(scratch);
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
