#include "store/runs/runs.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/os/host.h"
#include "base/path.h"
#include "base/text.h"
#include "store/log/reader.h"

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define DIGITS "0123456789"
#define ID_TIME_FORMAT "%Y%m%d-%H%M%S-"
#define FRACTION_SHIFT 14
#define TAIL_SIZE 4096

void run_id_make(struct timespec moment, unsigned char salt, char id[RUN_ID_SIZE])
{
    struct tm utc;
    size_t length = strftime(id, RUN_ID_SIZE, ID_TIME_FORMAT, gmtime_r(&moment.tv_sec, &utc));

    /* The fraction of the second comes first, so that names sort as the runs began. */
    snprintf(id + length, RUN_ID_SIZE - length, "%04x%02x", (uint16_t)(moment.tv_nsec >> FRACTION_SHIFT), salt);
}

struct timespec run_id_time(const char *id)
{
    struct tm utc = { 0 };
    const char *rest = strptime(id, ID_TIME_FORMAT, &utc);

    if (!rest)
        return (struct timespec){ 0 };
    return (struct timespec){ timegm(&utc), (long)(strtoul(rest, NULL, 16) >> CHAR_BIT << FRACTION_SHIFT) };
}

uint64_t run_id_key(const char *id)
{
    uint64_t words[3] = { 0 };

    memcpy(words, id, RUN_ID_SIZE - 1);
    return hash_by_eights(words, COUNT(words));
}

bool is_run_name(const char *name)
{
    enum { DATE_END = 8, TIME_END = 15 };

    if (strlen(name) != RUN_ID_SIZE - 1 || name[DATE_END] != '-' || name[TIME_END] != '-')
        return false;
    return strspn(name, DIGITS "-") > TIME_END && strspn(name + TIME_END + 1, HEX_DIGITS) == SHORT_ID_LENGTH;
}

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
        if (is_run_name(name) && strv_add(names, name) < 0)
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
        if (log_reader_line_has(&reader, OUTSIDE_MEMBER))
            return true;
    return false;
}

static json_t *find_exit_from(struct log_reader *reader, off_t offset)
{
    log_reader_seek(reader, offset);
    while (log_reader_next(reader) > 0)
        if (log_reader_line_has(reader, EXIT_MEMBER))
            return log_reader_record(reader);
    return NULL;
}

/* It is the last record, unless background jobs went on. */
json_t *store_read_exit(int folder)
{
    auto_log_reader reader = { .fd = openat(folder, LOG_FILE, O_RDONLY | O_CLOEXEC) };
    off_t size = lseek(reader.fd, 0, SEEK_END);
    json_t *record = NULL;

    if (size > TAIL_SIZE)
        record = find_exit_from(&reader, size - TAIL_SIZE);
    if (record)
        return record;
    return find_exit_from(&reader, 0);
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

bool started_in_inner_project(const json_t *start, const char *cwd, const struct setup *setup)
{
    const struct strv *ours = &setup->policy.projects;
    auto_strv theirs = { 0 };

    json_to_words(json_object_get(start, "projects"), &theirs);
    for (size_t i = 0; i < theirs.count; i++)
        for (size_t j = 0; j < ours->count; j++)
            if (path_within(cwd, ours->items[j]) && path_within(ours->items[j], theirs.items[i]) &&
                !text_equal(ours->items[j], theirs.items[i]))
                return true;
    return false;
}

enum belonging start_belonging(const json_t *start, const struct setup *setup)
{
    const json_t *identities = json_object_get(start, "projectIds");
    const struct strv *ours = &setup->policy.projects;
    enum belonging best = BELONGS_ELSEWHERE;
    auto_strv projects = { 0 };
    auto_free char *cwd = json_to_bytes(json_object_get(start, "cwd"));

    if (!ours->count) {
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
    if (best == BELONGS_ELSEWHERE && cwd && started_in_inner_project(start, cwd, setup))
        return BELONGS_HERE;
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
