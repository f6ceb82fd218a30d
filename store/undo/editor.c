#include "store/undo/editor.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/os/linux/copy.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/file_state.h"

#define MAX_BACKLOG_BYTES (256 * 1024)

static int find_place(const struct editor *editor, const char *path, struct place *place)
{
    int folder = path_opener_folder(editor->opener, path);

    if (folder < 0)
        return folder;
    if (!copy_text(place->name, sizeof(place->name), path_name(path)))
        return -ENAMETOOLONG;
    place->abridged = !copy_text(place->path, sizeof(place->path), path);
    place->placement = PLACE_KNOWN;
    place->folder = fcntl(folder, F_DUPFD_CLOEXEC, 0);
    place->fd = openat(folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    place->exists = place->fd >= 0 && fstat(place->fd, &place->st) == 0;
    if (place->folder < 0 || (!place->exists && errno != ENOENT))
        return last_error();
    return 0;
}

/* One edit, with what its system call needs beyond the change. */
struct edit {
    struct change change;
    const struct file_state *state;
    const struct content_source *source;
    const char *target;
};

/* A file that cannot be kept may be the only copy of something, so it is not destroyed. */
static int apply(const struct editor *editor, struct edit *edit, int (*make)(void *edit))
{
    struct recorder *recorder = editor->recorder;
    struct change_maker maker = { .make = make, .context = edit };
    int result;

    if (editor->within_run.apply)
        return editor->within_run.apply(editor->within_run.context, &edit->change, maker);
    /* An undo is done with each file at once, so it need not remember them. */
    if (notes_backlog(&recorder->notes) > MAX_BACKLOG_BYTES)
        notes_take(&recorder->notes, NOTE_AT_END);
    if (recorder_apply(recorder, &edit->change, false, maker, &result) < 0)
        return EDIT_UNKEPT;
    return result;
}

static int remove_name(void *context)
{
    const struct place *place = ((struct edit *)context)->change.at;

    return or_errno(unlinkat(place->folder, place->name, S_ISDIR(place->st.st_mode) ? AT_REMOVEDIR : 0));
}

static int move_name(void *context)
{
    const struct change *change = &((struct edit *)context)->change;

    return or_errno(renameat(change->at->folder, change->at->name, change->to->folder, change->to->name));
}

static int make_name(void *context)
{
    const struct edit *edit = context;
    const struct place *place = edit->change.at;

    if (S_ISDIR(edit->state->mode))
        return or_errno(mkdirat(place->folder, place->name, S_IRWXU));
    if (S_ISLNK(edit->state->mode))
        return or_errno(symlinkat(edit->target, place->folder, place->name));
    return or_errno(mknodat(place->folder, place->name, edit->state->mode, 0));
}

static int link_name(void *context)
{
    const struct edit *edit = context;
    const struct place *place = edit->change.at;

    return or_errno(linkat(edit->source->folder, edit->source->name, place->folder, place->name, 0));
}

static int create_file(void *context)
{
    const struct place *place = ((struct edit *)context)->change.at;

    return or_errno(openat(place->folder, place->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

static int set_state(void *context)
{
    const struct edit *edit = context;

    return file_state_apply(edit->change.at->fd, edit->state);
}

/* For contents that are written afterwards, without the journal's lock. */
static int make_nothing(void *context)
{
    (void)context;
    return 0;
}

int edit_remove(struct editor *editor, const char *path)
{
    auto_place(place);
    struct edit edit = { .change = { .kind = CHANGE_REMOVE, .at = &place } };
    struct file_state state;
    int r = find_place(editor, path, &place);

    if (r == -ENOENT || r == -ENOTDIR)
        return 0;
    if (r < 0 || !place.exists)
        return r;
    if (file_state_at(place.fd, "", &state, NULL) == 0 && (editor->writer = writer_of(editor->writers, &state).pid))
        return EDIT_IN_USE;
    return apply(editor, &edit, remove_name);
}

int edit_remove_tree(struct editor *editor, const char *path)
{
    auto_strv names = { 0 };
    struct file_state state;
    int r = 0;

    if (path_opener_state(editor->opener, path, &state, NULL) < 0 || !S_ISDIR(state.mode))
        return edit_remove(editor, path);
    if ((state.mode & S_IRWXU) != S_IRWXU) {
        state.mode |= S_IRWXU;
        r = edit_set_state(editor, path, &state);
    }
    if (r < 0)
        return r;
    r = list_folder_at(path_opener_folder(editor->opener, path), path_name(path), &names);
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_free char *inner = path_join(path, names.items[i]);

        if (!inner)
            return -ENOMEM;
        r = edit_remove_tree(editor, inner);
    }
    if (r < 0)
        return r;
    return edit_remove(editor, path);
}

static int find_free_place(const struct editor *editor, const char *path, struct place *place)
{
    int r = find_place(editor, path, place);

    if (r == 0 && place->exists)
        return -EEXIST;
    return r;
}

static int move(struct editor *editor, const char *from, const char *to, bool may_replace)
{
    auto_place(source);
    auto_place(place);
    struct edit edit = { .change = { .kind = CHANGE_MOVE, .at = &source, .to = &place } };
    int r = find_place(editor, from, &source);

    if (r < 0)
        return r;
    r = find_place(editor, to, &place);
    if (r < 0)
        return r;
    if (place.exists && !may_replace)
        return -EEXIST;
    path_opener_forget(editor->opener);
    return apply(editor, &edit, move_name);
}

int edit_move(struct editor *editor, const char *from, const char *to)
{
    return move(editor, from, to, false);
}

int edit_make(struct editor *editor, const char *path, const struct file_state *state, const char *target)
{
    auto_place(place);
    struct edit edit = { .change = { .kind = CHANGE_MAKE, .at = &place }, .state = state, .target = target };
    int r = find_free_place(editor, path, &place);

    if (r < 0)
        return r;
    r = apply(editor, &edit, make_name);
    if (r < 0 || S_ISDIR(state->mode))
        return r;
    return edit_set_state(editor, path, state);
}

int edit_link(struct editor *editor, const char *path, const struct content_source *source, bool has_other_names)
{
    auto_place(place);
    struct edit edit = { .change = { .kind = CHANGE_MAKE, .at = &place, .has_other_names = has_other_names },
                         .source = source };
    int r = find_free_place(editor, path, &place);

    if (r < 0)
        return r;
    return apply(editor, &edit, link_name);
}

static int open_source(const struct content_source *source)
{
    return or_errno(openat(source->folder, source->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
}

static int fill(int to, int from, const struct file_state *state, const struct content_source *source)
{
    int r = 0;

    if (source)
        r = or_errno(ftruncate(to, 0));
    if (r < 0)
        return r;
    if (source)
        r = copy_contents(from, to);
    if (r < 0)
        return r;
    if (!source || source->is_longer)
        r = or_errno(ftruncate(to, (off_t)state->size));
    if (r < 0)
        return r;
    copy_attributes(from, to);
    r = file_state_apply(to, state);
    /* A run can write to another user's file, but cannot have changed its mode. */
    return r == -EPERM ? 0 : r;
}

int edit_copy(struct editor *editor, const char *path, const struct file_state *state,
              const struct content_source *source)
{
    auto_place(place);
    struct edit edit = { .change = { .kind = CHANGE_MAKE, .at = &place, .opens = true } };
    auto_close int from = open_source(source), fd = -1;
    int r;

    if (from < 0)
        return from;
    r = find_free_place(editor, path, &place);
    if (r < 0)
        return r;
    fd = apply(editor, &edit, create_file);
    if (fd < 0)
        return fd;
    return fill(fd, from, state, source);
}

int edit_replace(struct editor *editor, const char *path, const struct file_state *state, int from)
{
    auto_free char *draft = format_text("%.*s" EDIT_NEW_PREFIX "%d", (int)(path_name(path) - path), path, gettid());
    auto_place(place);
    struct edit edit = { .change = { .kind = CHANGE_MAKE, .at = &place, .opens = true } };
    auto_close int fd = -1;
    int r;

    if (!draft)
        return -ENOMEM;
    r = find_free_place(editor, draft, &place);
    if (r < 0)
        return r;
    fd = apply(editor, &edit, create_file);
    if (fd < 0)
        return fd;
    r = fill(fd, from, state, &(struct content_source){ 0 });
    close_fd(&fd);
    if (r == 0)
        r = move(editor, draft, path, true);
    if (r < 0)
        edit_remove(editor, draft);
    return r;
}

int edit_replace_by_copy(struct editor *editor, const char *path)
{
    auto_place(place);
    auto_free char *draft = format_text("%.*s.stile-undo-%d", (int)(path_name(path) - path), path, getpid());
    struct file_state state;
    char target[PATH_MAX];
    int r;

    if (!draft)
        return -ENOMEM;
    r = find_place(editor, path, &place);
    if (r < 0)
        return r;
    r = file_state_at(place.folder, place.name, &state, NULL);
    if (r < 0)
        return r;
    if (S_ISLNK(state.mode))
        r = read_link_at(place.folder, place.name, target, sizeof(target));
    if (r < 0)
        return r;
    if ((editor->writer = writer_of(editor->writers, &state).pid))
        r = EDIT_IN_USE;
    if (r < 0)
        return r;
    if (S_ISLNK(state.mode))
        r = edit_make(editor, draft, &state, target);
    else
        r = edit_copy(editor, draft, &state, &(struct content_source){ .folder = place.folder, .name = place.name });
    if (r == -EEXIST)
        return r;
    if (r == 0)
        r = edit_remove(editor, path);
    if (r == 0)
        return edit_move(editor, draft, path);
    edit_remove(&(struct editor){ editor->recorder, editor->opener, editor->writers }, draft);
    return r;
}

static int open_despite_mode(const struct place *place)
{
    int fd = or_errno(open(PIN_PATH(place->fd), O_WRONLY | O_CLOEXEC));

    if (fd != -EACCES || chmod(PIN_PATH(place->fd), S_IRUSR | S_IWUSR) < 0)
        return fd;
    fd = or_errno(open(PIN_PATH(place->fd), O_WRONLY | O_CLOEXEC));
    chmod(PIN_PATH(place->fd), place->st.st_mode & 07777);
    return fd;
}

int edit_overwrite(struct editor *editor, const char *path, const struct file_state *state,
                   const struct content_source *source)
{
    auto_place(place);
    struct edit edit = { .change = { .kind = CHANGE_WRITE, .at = &place, .writing = WRITING_OVER } };
    auto_close int from = -1, fd = -1;
    int r;

    if (source) {
        from = open_source(source);
        if (from < 0)
            return from;
    }
    r = find_place(editor, path, &place);
    if (r < 0)
        return r;
    if (!place.exists || !S_ISREG(place.st.st_mode))
        return -ENOENT;
    fd = open_despite_mode(&place);
    if (fd < 0)
        return fd;
    r = apply(editor, &edit, make_nothing);
    if (r < 0)
        return r;
    return fill(fd, from, state, source);
}

int edit_set_state(struct editor *editor, const char *path, const struct file_state *state)
{
    auto_place(place);
    struct edit edit = { .change = { .kind = CHANGE_META, .at = &place }, .state = state };
    int r = find_place(editor, path, &place);

    if (r < 0)
        return r;
    if (!place.exists || (place.st.st_mode & S_IFMT) != (state->mode & S_IFMT))
        return -ENOENT;
    return apply(editor, &edit, set_state);
}
