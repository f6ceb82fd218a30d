#include "store/runs/runs.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/host.h"
#include "base/text.h"
#include "store/log/reader.h"
#include "store/runs/pruned_runs.h"

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define SHORT_ID_LENGTH 6
#define RUN_NAME "[0-9]*-[0-9]*-[0-9a-f]*"

/* No string can hold this, since its quotes would be escaped. */
#define OUTSIDE_MEMBER "\"where\":\"outside\""

char *store_run_path(const struct world *world, const char *id)
{
    auto_free char *runs = state_file_path(world, RUNS_FOLDER);

    if (!runs)
        return NULL;
    return format_text("%s/%s", runs, id);
}

int store_create_run(const struct world *world, const char *id, bool *ret_first)
{
    auto_free char *path = store_run_path(world, id);
    int r;

    if (!path)
        return -ENOMEM;
    r = or_errno(mkdir(path, 0700));
    *ret_first = r == -ENOENT;
    if (*ret_first)
        r = make_folders(path, 0700);
    if (r < 0)
        return r;
    return or_errno(open(path, FOLDER_FLAGS));
}

int store_open_run(const struct world *world, const char *id)
{
    auto_free char *path = store_run_path(world, id);

    if (strchr(id, '/'))
        return -ENOENT;
    if (!path)
        return -ENOMEM;
    return or_errno(open(path, FOLDER_FLAGS));
}

int store_open(const struct world *world)
{
    return store_open_run(world, "");
}

int store_list_runs(int runs, struct strv *names)
{
    auto_closedir DIR *folder = open_folder_at(runs, ".");

    if (!folder)
        return last_error();
    for (const char *name; (name = next_name(folder));)
        if (strlen(name) == RUN_ID_SIZE - 1 && fnmatch(RUN_NAME, name, 0) == 0 && strv_add(names, name) < 0)
            return -ENOMEM;
    strv_sort(names);
    return 0;
}

int store_mark(int folder, const char *mark)
{
    auto_close int fd = openat(folder, mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    if (fd < 0)
        return last_error();
    return or_errno(futimens(fd, NULL));
}

bool store_run_has(int folder, const char *name)
{
    struct stat st;

    return fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW) == 0;
}

json_t *store_read_start(int folder)
{
    auto_close int fd = openat(folder, LOG_FILE, O_RDONLY | O_CLOEXEC);
    auto_fclose FILE *log = NULL;
    auto_json *start = NULL;

    if (fd >= 0)
        log = fdopen(fd, "r");
    if (!log)
        return NULL;
    take_fd(&fd);
    start = json_loadf(log, JSON_DISABLE_EOF_CHECK, NULL);
    if (!text_equal(json_text(start, "event"), "start"))
        return NULL;
    return json_incref(start);
}

bool store_run_went_outside(int folder)
{
    auto_log_reader reader = { .fd = openat(folder, LOG_FILE, O_RDONLY | O_CLOEXEC) };

    while (log_reader_next(&reader) > 0)
        if (memmem(reader.line, reader.length, OUTSIDE_MEMBER, strlen(OUTSIDE_MEMBER)))
            return true;
    return false;
}

void store_identify_projects(json_t *start, const struct strv *projects)
{
    json_t *identities = json_array();

    for (size_t i = 0; i < projects->count; i++)
        json_array_append_new(identities, json_string(folder_identity(projects->items[i]).text));
    json_object_set_new(start, "projectIds", identities);
}

enum belonging folder_belonging(const char *path, const char *identity, const char *project)
{
    struct folder_identity present;

    if (*identity)
        present = folder_identity(project);
    else
        present = (struct folder_identity){ "" };
    if (text_equal(path, project)) {
        if (!*present.text || text_equal(identity, present.text))
            return BELONGS_HERE;
        return BELONGS_TO_PREDECESSOR;
    }
    /* A snapshot of a file system has its folders' identities too. */
    if (*identity && text_equal(identity, present.text) && !text_equal(identity, folder_identity(path).text))
        return BELONGS_HERE;
    return BELONGS_ELSEWHERE;
}

enum belonging start_belonging(const json_t *start, const struct setup *setup)
{
    const json_t *identities = json_object_get(start, "projectIds");
    const struct strv *ours = &setup->policy.projects;
    enum belonging best = BELONGS_ELSEWHERE;
    auto_strv projects = { 0 };
    auto_free char *cwd = NULL;

    if (!ours->count) {
        cwd = json_to_bytes(json_object_get(start, "cwd"));
        if (cwd && setup->world.cwd && text_equal(cwd, setup->world.cwd))
            return BELONGS_HERE;
        return BELONGS_ELSEWHERE;
    }
    json_to_words(json_object_get(start, "projects"), &projects);
    for (size_t i = 0; i < projects.count; i++) {
        const char *identity = json_string_value(json_array_get(identities, i));

        for (size_t j = 0; j < ours->count && best != BELONGS_HERE; j++) {
            enum belonging found = folder_belonging(projects.items[i], text_or(identity, ""), ours->items[j]);

            if (found != BELONGS_ELSEWHERE)
                best = found;
        }
    }
    return best;
}

bool store_run_is_ours(int folder, const struct setup *setup)
{
    auto_json *start = store_read_start(folder);
    struct stat log;

    /* Passing over a log whose start is damaged would have `log verify` vouch for an older one. */
    if (!start)
        return fstatat(folder, LOG_FILE, &log, 0) == 0 && log.st_size > 0;
    return start_belonging(start, setup) != BELONGS_ELSEWHERE;
}

bool run_is_named(const char *id, const char *name)
{
    return text_equal(id, name) || (strlen(name) == SHORT_ID_LENGTH && ends_with(id, name));
}

int store_find_run(const struct setup *setup, const char *name, char id[RUN_ID_SIZE], struct error *error)
{
    auto_close int runs = store_open(&setup->world);
    auto_strv names = { 0 };
    int r = runs;

    if (runs >= 0)
        r = store_list_runs(runs, &names);
    if (r < 0 && r != -ENOENT)
        return fail_with_cause(error, r, "cannot read the runs in stile's state folder");
    for (size_t i = names.count; i-- > 0;) {
        auto_close int folder = -1;

        if (name && !run_is_named(names.items[i], name))
            continue;
        folder = openat(runs, names.items[i], FOLDER_FLAGS);
        if (folder >= 0 && (name || store_run_is_ours(folder, setup))) {
            copy_text(id, RUN_ID_SIZE, names.items[i]);
            return take_fd(&folder);
        }
    }
    if (!name)
        return fail(error, -ENOENT, "no run of this project is stored");
    if (pruned_runs_find(setup, name, id))
        return fail(error, -ESTALE, "run %s was pruned, by history.maxDays or history.maxMiB", id);
    return fail(error, -ENOENT, "there is no run %.80s, or it was pruned; see stile log list", name);
}
