#include "store/sessions/session.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "base/io.h"
#include "base/os/file_tree.h"
#include "base/os/linux/pin.h"
#include "base/os/sha256.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/expand.h"
#include "store/layout.h"

#define SESSION_VERSION 1
#define RECORD "session.json"
#define MAX_RECORD (256 << 20)
#define MAX_NAME 64
#define MAX_TICK_MS 50
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

char *sessions_path(const struct world *world)
{
    auto_free char *state = state_path(world), *real = NULL;

    if (!state || resolve_links(world, "/", state, NULL, &real) != 0)
        return NULL;
    return path_join(real, SESSIONS_FOLDER);
}

int session_list_names(const struct world *world, struct strv *names)
{
    auto_free char *sessions = sessions_path(world);
    int r;

    if (!sessions)
        return -ENOMEM;
    r = list_folder_at(AT_FDCWD, sessions, names);
    if (r < 0 && r != -ENOENT)
        return r;
    strv_sort(names);
    return 0;
}

int session_open(struct session *session, const struct world *world, const char *name, bool create, struct error *error)
{
    auto_free char *sessions = sessions_path(world), *path = NULL;
    int r = 0;

    if (sessions)
        path = path_join(sessions, name);
    if (!path)
        r = -ENOMEM;
    if (!*name || strchr(".-", *name) || name[strspn(name, NAME_LETTERS)] || strlen(name) > MAX_NAME)
        return fail(error, -EINVAL,
                    "\"%.80s\" cannot name a session: use up to %d letters, digits and ._-, with no . or - first", name,
                    MAX_NAME);
    if (r == 0 && create)
        r = make_folders(path, 0700);
    if (r == 0)
        r = open_folder(AT_FDCWD, path);
    if (r == -ENOENT && !create)
        return fail(error, r, "there is no session %s; see stile session list", name);
    if (r < 0)
        return fail_with_cause(error, r, "cannot open the session %s in stile's state folder", name);
    *session = (struct session){ take_pointer(&path), r };
    return 0;
}

void session_close(struct session *session)
{
    if (!session->path)
        return;
    close_fd(&session->folder);
    json_decref(take_pointer(&session->record));
    free(take_pointer(&session->path));
}

const char *session_name(const struct session *session)
{
    return path_name(session->path);
}

int session_lock(const struct session *session, bool is_shared)
{
    struct stat held, named;

    if (flock(session->folder, (is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) < 0 || fstat(session->folder, &held) < 0)
        return last_error();
    if (lstat(session->path, &named) != 0 || named.st_ino != held.st_ino)
        return -ESTALE;
    return 0;
}

int session_await_idle(struct session *session)
{
    session->folder = open_folder(AT_FDCWD, session->path);
    if (session->folder < 0)
        return session->folder;
    if (flock(session->folder, LOCK_EX) < 0)
        return last_error();
    return or_errno(flock(session->folder, LOCK_UN));
}

static bool is_sound(const json_t *record)
{
    return word_in_list(json_text(record, "mode"), "quarantine container") &&
           json_is_array(json_object_get(record, "projects")) && json_is_integer(json_object_get(record, "created")) &&
           json_is_object(json_object_get(record, "applied"));
}

int session_load(struct session *session, struct error *error)
{
    auto_buf text = { 0 };
    auto_json *record = NULL;
    json_int_t version;
    int r = read_file_at(session->folder, RECORD, MAX_RECORD, &text);

    if (r < 0)
        return fail_with_cause(error, r, "cannot read the session %s", session_name(session));
    record = json_loadb(buf_text(&text), text.length, 0, NULL);
    version = json_integer_value(json_object_get(record, "version"));
    if (version && version != SESSION_VERSION)
        return fail(error, -EPROTO,
                    "the session %s has format %lld, and this stile reads format %d; use the stile that made it",
                    session_name(session), (long long)version, SESSION_VERSION);
    if (!version || !is_sound(record))
        return fail(error, -EPROTO, "the record of the session %s is damaged; remove the session",
                    session_name(session));
    session->record = take_pointer(&record);
    return 0;
}

const char *session_mode(const struct session *session)
{
    return json_text(session->record, "mode");
}

bool session_shares_project(const struct session *session)
{
    return json_is_true(json_object_get(session->record, "sharesProject"));
}

time_t session_created(const struct session *session)
{
    return (time_t)(json_integer_value(json_object_get(session->record, "created")) / 1000000000);
}

int session_projects(const struct session *session, struct strv *projects)
{
    return json_to_words(json_object_get(session->record, "projects"), projects);
}

static json_int_t nanoseconds_now(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (json_int_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void session_outwait_baselines(const struct session *session)
{
    for (int i = 0; i < MAX_TICK_MS && nanoseconds_now(CLOCK_REALTIME_COARSE) <= session->newest_baseline; i++)
        poll(NULL, 0, 1);
}

static json_int_t new_baseline(struct session *session)
{
    return session->newest_baseline = nanoseconds_now(CLOCK_REALTIME);
}

int session_save(const struct session *session)
{
    auto_buf line = { 0 };
    int r = json_add_line(&line, session->record);

    if (r < 0)
        return r;
    return replace_file_at(session->folder, RECORD, line.data, line.length, 0600);
}

/* Nothing is replaced, so this spares a run's start the wait for the disk. */
static int save_first(const struct session *session)
{
    auto_close int fd = openat(session->folder, RECORD, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    auto_buf line = { 0 };
    int r;

    if (fd < 0)
        return last_error();
    r = json_add_line(&line, session->record);
    if (r < 0)
        return r;
    return write_all(fd, line.data, line.length);
}

int session_claim(struct session *session, struct session_terms terms, struct error *error)
{
    auto_json *listed = json_strv(terms.projects);
    const char *name = session_name(session), *first;
    int r = session_load(session, error);

    if (r == -ENOENT) {
        session->record = json_pack("{si ss sO sI s{}}", "version", SESSION_VERSION, "mode", terms.mode, "projects",
                                    listed, "created", new_baseline(session), "applied");
        if (terms.shares_project)
            json_object_set_new(session->record, "sharesProject", json_true());
        r = session->record ? save_first(session) : -ENOMEM;
        if (r < 0)
            return fail_with_cause(error, r, "cannot make the session %s", name);
        return 0;
    }
    if (r < 0)
        return r;
    if (!text_equal(json_text(session->record, "mode"), terms.mode))
        return fail(error, -EINVAL, "the session %s is for --mode %s; take another name, or remove it", name,
                    json_text(session->record, "mode"));
    if (session_shares_project(session) && !terms.shares_project)
        return fail(error, -EINVAL,
                    "the session %s works on the real project; give --share-project, or take another name", name);
    if (!session_shares_project(session) && terms.shares_project)
        return fail(error, -EINVAL,
                    "the session %s has its own copy of the project; for --share-project, take another name", name);
    if (json_equal(json_object_get(session->record, "projects"), listed))
        return 0;
    first = json_string_value(json_array_get(json_object_get(session->record, "projects"), 0));
    return fail(error, -EINVAL, "the session %s is for another project (%s); take another name, or remove it", name,
                text_or(first, "none"));
}

static json_t *applied_at(const struct session *session, const char *path)
{
    auto_json *key = json_bytes(path);

    return json_object_get(json_object_get(session->record, "applied"), json_string_value(key));
}

bool session_has_applied(const struct session *session, const char *path)
{
    return applied_at(session, path);
}

int64_t session_baseline(const struct session *session, const char *path)
{
    const json_t *applied = applied_at(session, path);

    return json_integer_value(applied ? applied : json_object_get(session->record, "created"));
}

void session_note_applied(struct session *session, const char *path, bool removed)
{
    json_t *applied = json_object_get(session->record, "applied");
    auto_json *key = json_bytes(path);

    if (removed)
        json_object_del(applied, json_string_value(key));
    else
        json_object_set_new(applied, json_string_value(key), json_integer(new_baseline(session)));
}

char *session_layer_name(const char *path)
{
    char hash[HASH_SIZE];

    sha256_hex("", path, strlen(path), hash);
    return format_text("layers/%.32s", hash);
}

int session_layers(const struct session *session, struct strv *paths)
{
    auto_strv names = { 0 };
    int r = list_folder_at(session->folder, "layers", &names);

    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *link = format_text("layers/%s/path", names.items[i]);
        char path[PATH_MAX];

        if (link && read_link_at(session->folder, link, path, sizeof(path)) == 0)
            r = strv_add(paths, path);
    }
    strv_sort(paths);
    return r == -ENOENT ? 0 : r;
}

int session_remove(const struct session *session)
{
    auto_free char *sessions = path_parent(session->path);
    auto_free char *aside = NULL;
    int r;

    /* Under a name that no session can have, so that a removal that is cut short leaves no half of one. */
    if (sessions)
        aside = format_text("%s/.%s", sessions, session_name(session));
    if (!aside)
        return -ENOMEM;
    r = remove_tree(AT_FDCWD, aside);
    if (r < 0)
        return r;
    r = or_errno(rename(session->path, aside));
    if (r < 0)
        return r;
    return remove_tree(AT_FDCWD, aside);
}
