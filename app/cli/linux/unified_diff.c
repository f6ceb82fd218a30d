#include "app/cli/linux/unified_diff.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/escape.h"
#include "base/path.h"
#include "supervisor/setup/setup.h"

#define SYSTEM_FOLDERS "/usr/bin:/bin"

/* With a NULL `setup`, all of the folders are trusted. */
static char *search(const char *folders, const struct setup *setup)
{
    auto_free char *listed = strdup(folders ? folders : "");

    for (char *rest = listed, *folder; (folder = strsep(&rest, ":"));) {
        auto_free char *path = path_join(folder, "diff");

        if (path && access(path, X_OK) == 0 &&
            (!setup || (!sandbox_can_write(setup, folder) && !sandbox_can_write(setup, path))))
            return take_pointer(&path);
    }
    return NULL;
}

int find_diff_program(char **ret, struct error *error)
{
    auto_setup setup = { 0 };
    char *found = search(SYSTEM_FOLDERS, NULL);

    if (!found && setup_load(&setup, &(struct arguments){ 0 }, error) == 0)
        found = search(getenv("PATH"), &setup);
    if (!found)
        return fail(
            error, -ENOENT,
            "found no diff program in a folder that is read-only in the sandbox; install diffutils, or use --stat");
    *ret = found;
    return 0;
}

static void print_escaped(FILE *stream)
{
    auto_free char *line = NULL;
    size_t capacity = 0;

    for (ssize_t length; (length = getline(&line, &capacity, stream)) > 0;) {
        auto_buf text = { 0 };

        length -= line[length - 1] == '\n';
        for (const char *at = line, *end = line + length, *tab; at <= end; at = tab + 1) {
            tab = memchr(at, '\t', (size_t)(end - at));
            tab = tab ? tab : end;
            escape_for_terminal(&text, at, (size_t)(tab - at));
            buf_add_char(&text, tab < end ? '\t' : '\n');
        }
        fputs(buf_text(&text), stdout);
    }
}

static char *label(int fd, const char *name, struct buf *out)
{
    escape_for_terminal(out, fd < 0 ? "/dev/null" : name, strlen(fd < 0 ? "/dev/null" : name));
    return (char *)buf_text(out);
}

int print_difference(const char *program, int old, const char *old_label, int new, const char *new_label)
{
    auto_buf first = { 0 }, second = { 0 };
    char paths[2][32] = { "/dev/null", "/dev/null" };
    char *argv[] = { "diff",   "-u",     "-L", label(old, old_label, &first), "-L", label(new, new_label, &second),
                     paths[0], paths[1], NULL };
    posix_spawn_file_actions_t files;
    auto_fclose FILE *output = NULL;
    int channel[2], r;
    pid_t child;

    if (pipe(channel) < 0)
        return last_error();
    posix_spawn_file_actions_init(&files);
    for (int i = 0, fd = old; i < 2; i++, fd = new)
        if (fd >= 0 && fcntl(fd, F_SETFD, 0) == 0)
            snprintf(paths[i], sizeof(paths[i]), "/dev/fd/%d", fd);
    posix_spawn_file_actions_adddup2(&files, channel[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&files, channel[0]);
    r = -posix_spawn(&child, program, &files, NULL, argv, (char *[]){ "LC_ALL=C", NULL });
    posix_spawn_file_actions_destroy(&files);
    close(channel[1]);
    output = fdopen(channel[0], "r");
    if (!output)
        close(channel[0]);
    else if (r == 0)
        print_escaped(output);
    if (r == 0)
        waitpid(child, NULL, 0);
    return r;
}
