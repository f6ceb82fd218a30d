#include "tests/unit/scratch.h"

#include <limits.h>

#include "base/io.h"
#include "base/os/file_tree.h"
#include "base/path.h"
#include "base/text.h"

int scratch_enter(void **state)
{
    auto_free char *template = format_text("%s/stile-unit-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    struct scratch *scratch = calloc(1, sizeof(*scratch));
    auto_free char *home = NULL;
    struct error error;

    assert_non_null(mkdtemp(template));
    scratch->top = realpath(template, NULL);
    home = path_join(scratch->top, "home");
    assert_int_equal(chdir(scratch->top), 0);
    assert_int_equal(make_folders("home/project/.git", 0700), 0);
    assert_int_equal(chdir("home/project"), 0);
    setenv("HOME", home, 1);
    unsetenv("XDG_STATE_HOME");
    unsetenv("XDG_CONFIG_HOME");
    assert_int_equal(setup_load(&scratch->setup, &(struct setup_request){ 0 }, &error), 0);
    *state = scratch;
    return 0;
}

int scratch_leave(void **state)
{
    struct scratch *scratch = *state;

    assert_int_equal(chdir("/"), 0);
    assert_int_equal(remove_tree(AT_FDCWD, scratch->top), 0);
    setup_free(&scratch->setup);
    free(scratch->top);
    free(scratch);
    return 0;
}

void write_text(const char *path, const char *text)
{
    auto_free char *parent = path_parent(path);
    auto_close int fd = -1;

    assert_int_equal(make_folders(parent, 0700), 0);
    fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_int_equal(write_all(fd, text, strlen(text)), 0);
}

bool has_text(const char *path, const char *text)
{
    auto_buf found = { 0 };

    return read_file_at(AT_FDCWD, path, SIZE_MAX, &found) == 0 && text_equal(buf_text(&found), text);
}

const char *in_project(const char *path)
{
    static char whole[PATH_MAX];

    snprintf(whole, sizeof(whole), "%s/project/%s", getenv("HOME"), path);
    return whole;
}
