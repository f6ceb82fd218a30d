#include "store/sessions/changes.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/xattr.h>

#include "base/io.h"
#include "base/os/file_tree.h"
#include "base/os/linux/copy.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"

#define MAX_DEPTH 256

struct comparison {
    struct session_changes *changes;
    const struct session *session;
    struct error *error;
    bool drops_settled;
    int depth;
    int64_t moved; /* when a folder on the way may last have been moved here on the host */
};

/* One name in a layer and on the host. A descriptor is -1, and a mode 0, where that side has nothing. */
struct pair {
    int upper_folder, host_folder;
    const char *name, *path, *upper;
    struct stat after, before;
};

static int compare_entries(struct comparison *comparison, const struct pair *folders, int upper, int host, bool opaque);

void session_changes_free(struct session_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        free(changes->items[i].path);
        free(changes->items[i].upper);
    }
    free(changes->items);
}

/* Overlayfs marks what it has copied up, so such a file that the host lacks has been deleted there. */
static bool host_had(const struct comparison *comparison, const struct pair *pair)
{
    auto_close int pin = pin_below(pair->upper_folder, pair->name);

    return session_has_applied(comparison->session, pair->path) ||
           (pin >= 0 && getxattr(PIN_PATH(pin), "user.overlay.origin", NULL, 0) >= 0);
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool host_changed(const struct comparison *comparison, const struct pair *pair)
{
    int64_t baseline = session_baseline(comparison->session, pair->path);

    return comparison->moved > baseline || nanoseconds(pair->before.st_ctim) > baseline;
}

/* A move stamps the folder, and none of its files. A change of its entries would have set both times. */
static bool seems_moved(const struct comparison *comparison, const struct pair *pair)
{
    const struct stat *st = &pair->before;

    return nanoseconds(st->st_ctim) > session_baseline(comparison->session, pair->path) &&
           (st->st_ctim.tv_sec != st->st_mtim.tv_sec || st->st_ctim.tv_nsec != st->st_mtim.tv_nsec);
}

/* Only root can give a file away, or apply that. */
static bool is_reowned(const struct pair *pair)
{
    return (pair->before.st_uid != pair->after.st_uid || pair->before.st_gid != pair->after.st_gid) && geteuid() == 0;
}

static int note(struct comparison *comparison, const struct pair *pair, mode_t before, mode_t after, bool conflicts)
{
    struct session_changes *changes = comparison->changes;
    struct session_change *change;

    if (array_grow(&changes->items, changes->count, sizeof(*change)) < 0)
        return -ENOMEM;
    change = &changes->items[changes->count++];
    *change = (struct session_change){
        strdup(pair->path), after ? strdup(pair->upper) : NULL,  before,   after, pair->after.st_uid,
        pair->after.st_gid, before && after && is_reowned(pair), conflicts
    };
    if (!change->path || (!change->upper && after))
        return -ENOMEM;
    return 0;
}

static bool holds_the_same(const struct pair *pair)
{
    auto_close int after = -1, before = -1;
    char first[PATH_MAX], second[PATH_MAX];

    if (S_ISDIR(pair->after.st_mode))
        return true;
    if (pair->after.st_size != pair->before.st_size)
        return false;
    if (S_ISLNK(pair->after.st_mode))
        return read_link_at(pair->upper_folder, pair->name, first, sizeof(first)) == 0 &&
               read_link_at(pair->host_folder, pair->name, second, sizeof(second)) == 0 && text_equal(first, second);
    after = open_file_below(pair->upper_folder, pair->name);
    before = open_file_below(pair->host_folder, pair->name);
    return equal_contents(after, before);
}

/* `before` and `after` say on which sides the pair is a folder to look into. */
static int descend(struct comparison *comparison, const struct pair *pair, bool before, bool after, bool opaque)
{
    auto_close int upper = -1;
    auto_close int host = -1;
    int r;
    int64_t moved = comparison->moved;
    char mark;

    if (after)
        upper = open_folder(pair->upper_folder, pair->name);
    if (before)
        host = open_folder(pair->host_folder, pair->name);
    if (after && upper < 0)
        r = upper;
    else if (before && host < 0)
        r = host;
    else if (comparison->depth == MAX_DEPTH)
        r = -ENAMETOOLONG;
    else
        r = 0;
    if (after && upper == -EACCES)
        return fail(comparison->error, r, "cannot compare %.800s: its mode shuts you out; chmod it in the session",
                    pair->path);
    if (r < 0)
        return fail_with_cause(comparison->error, r, "cannot compare %.800s", pair->path);
    opaque |= !after || (fgetxattr(upper, "user.overlay.opaque", &mark, 1) == 1 && mark == 'y');
    if (before && seems_moved(comparison, pair) && nanoseconds(pair->before.st_ctim) > moved)
        comparison->moved = nanoseconds(pair->before.st_ctim);
    comparison->depth++;
    r = compare_entries(comparison, pair, upper, host, opaque);
    comparison->depth--;
    comparison->moved = moved;
    return r;
}

static int compare(struct comparison *comparison, const struct pair *pair, bool opaque)
{
    mode_t before = pair->before.st_mode, after = pair->after.st_mode;
    bool replaced;
    int r = 0;

    /* A whiteout is a device. Sockets and FIFOs hold nothing to apply. */
    if (!S_ISREG(after) && !S_ISDIR(after) && !S_ISLNK(after))
        after = 0;
    replaced = before && (before & S_IFMT) != (after & S_IFMT);
    if (replaced && S_ISDIR(before))
        r = descend(comparison, pair, true, false, true);
    if (r < 0)
        return r;
    if (replaced)
        r = note(comparison, pair, before, 0, !S_ISDIR(before) && host_changed(comparison, pair));
    if (r < 0 || !after)
        return r;
    if (!before || replaced)
        r = note(comparison, pair, 0, after, !before && S_ISREG(after) && host_had(comparison, pair));
    else if ((before & 01777) != (after & 01777) || is_reowned(pair) || !holds_the_same(pair))
        r = note(comparison, pair, before, after, host_changed(comparison, pair));
    if (r != 0 || !S_ISDIR(after))
        return r;
    return descend(comparison, pair, before && !replaced, true, opaque);
}

static int look(int folder, const char *name, struct stat *st)
{
    if (folder >= 0 && fstatat(folder, name, st, AT_SYMLINK_NOFOLLOW) != 0 && errno != ENOENT)
        return last_error();
    return 0;
}

/* An opaque folder hides all of the host's entries, at every depth. */
static int compare_entries(struct comparison *comparison, const struct pair *folders, int upper, int host, bool opaque)
{
    auto_strv names = { 0 };
    int r = 0;

    if (upper >= 0)
        r = list_folder_at(upper, ".", &names);
    if (r == 0 && opaque && host >= 0)
        r = list_folder_at(host, ".", &names);
    strv_sort(&names);
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *path = path_join(folders->path, names.items[i]);
        auto_free char *kept = path_join(folders->upper, names.items[i]);
        struct pair pair = { upper, host, names.items[i], path, kept };
        size_t known = comparison->changes->count;

        if (i && text_equal(names.items[i], names.items[i - 1]))
            continue;
        if (!path || !kept)
            return -ENOMEM;
        r = look(upper, pair.name, &pair.after);
        if (r < 0)
            return r;
        r = look(host, pair.name, &pair.before);
        if (r < 0)
            return r;
        r = compare(comparison, &pair, opaque);
        /* What cannot be removed stays as a copy, which is still true. */
        if (r == 0 && comparison->drops_settled && !opaque && comparison->changes->count == known)
            remove_tree(upper, pair.name);
    }
    return r;
}

static int compare_layer(struct comparison *comparison, const char *path)
{
    auto_free char *name = session_layer_name(path), *kept = NULL;
    auto_close int host = open_folder(AT_FDCWD, path), upper = -1;

    if (name)
        kept = path_join(name, "upper");
    if (!kept)
        return -ENOMEM;
    upper = open_folder(comparison->session->folder, kept);
    if (upper < 0)
        return upper;
    return compare_entries(comparison, &(struct pair){ .path = path, .upper = kept }, upper, host, false);
}

static int compare_layers(struct session_changes *changes, const struct session *session, bool drops_settled,
                          struct error *error)
{
    struct comparison comparison = { changes, session, error, drops_settled };
    auto_strv layers = { 0 };
    int r = session_layers(session, &layers);

    *error->text = '\0';
    for (size_t i = 0; r == 0 && i < layers.count; i++)
        r = compare_layer(&comparison, layers.items[i]);
    if (r < 0 && !*error->text)
        return fail_with_cause(error, r, "cannot read the session %s", session_name(session));
    return r;
}

int session_changes_find(struct session_changes *changes, const struct session *session, struct error *error)
{
    return compare_layers(changes, session, false, error);
}

int session_changes_drop_settled(const struct session *session, struct error *error)
{
    auto_session_changes left = { 0 };

    return compare_layers(&left, session, true, error);
}
