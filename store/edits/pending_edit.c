#include "store/edits/pending_edit.h"

#include <sys/file.h>

#include "base/io.h"
#include "base/json.h"
#include "base/os/file_tree.h"
#include "base/text.h"
#include "store/agents/agent_record.h"
#include "store/layout.h"

#define RECORD_FILE "edit.json"
#define LOOSE_DIGITS (HASH_SIZE / 2)

#define MAX_PENDING 200

void pending_edit_free(struct pending_edit *edit)
{
    for (size_t i = 0; i < edit->count; i++) {
        free(edit->files[i].path);
        free(edit->files[i].link_target);
    }
    free(edit->files);
    close_fd(&edit->folder);
    *edit = NO_PENDING_EDIT;
}

struct edited_file *pending_edit_find(const struct pending_edit *edit, const char *path)
{
    for (size_t i = 0; i < edit->count; i++)
        if (text_equal(edit->files[i].path, path))
            return &edit->files[i];
    return NULL;
}

struct edited_file *pending_edit_add(struct pending_edit *edit, const char *path)
{
    struct edited_file *found = pending_edit_find(edit, path);
    auto_free char *copy = NULL;

    if (found)
        return found;
    copy = strdup(path);
    if (!copy || array_grow(&edit->files, edit->count, sizeof(*edit->files)) < 0)
        return NULL;
    edit->files[edit->count] = (struct edited_file){ .path = take_pointer(&copy) };
    return &edit->files[edit->count++];
}

struct dated_name {
    const char *name;
    time_t saved;
};

static int latest_first(const void *a, const void *b)
{
    const struct dated_name *first = a, *second = b;

    return (first->saved < second->saved) - (first->saved > second->saved);
}

int pending_edits_list(int edits, struct strv *names)
{
    auto_free struct dated_name *dated = NULL;
    auto_strv all = { 0 };
    size_t count = 0;
    int r = list_folder_at(edits, ".", &all);

    if (r < 0)
        return r;
    dated = calloc(all.count + 1, sizeof(*dated));
    if (!dated)
        return -ENOMEM;
    for (size_t i = 0; i < all.count; i++) {
        struct stat st;

        if (fstatat(edits, all.items[i], &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(st.st_mode))
            dated[count++] = (struct dated_name){ all.items[i], st.st_mtime };
    }
    qsort(dated, count, sizeof(*dated), latest_first);
    for (size_t i = 0; r == 0 && i < count; i++)
        r = strv_add(names, dated[i].name);
    return r;
}

static void drop_oldest(int edits)
{
    auto_strv pending = { 0 };

    pending_edits_list(edits, &pending);
    for (size_t i = MAX_PENDING; i < pending.count; i++)
        remove_tree(edits, pending.items[i]);
}

int pending_edits_lock(const struct world *world)
{
    auto_close int found = agent_folder_open(world, AGENT_FOLDER_EDITS), edits = -1;

    if (found < 0)
        return found;
    edits = open_folder(found, ".");
    if (edits < 0)
        return edits;
    if (flock(edits, LOCK_EX) < 0)
        return last_error();
    agent_folder_expire(edits, AGENT_FOLDER_EDITS);
    drop_oldest(edits);
    return take_fd(&edits);
}

static void name_edit(const struct edit_keys *keys, char name[HASH_SIZE])
{
    char exact[HASH_SIZE];

    sha256_hex("", keys->loose, strlen(keys->loose), name);
    sha256_hex("", keys->exact, strlen(keys->exact), exact);
    copy_text(name + LOOSE_DIGITS, HASH_SIZE - LOOSE_DIGITS, exact);
}

int pending_edit_create(int edits, const struct edit_keys *keys, struct pending_edit *edit)
{
    int r;

    name_edit(keys, edit->name);
    r = remove_tree(edits, edit->name);
    if (r < 0)
        return r;
    if (mkdirat(edits, edit->name, 0700) < 0)
        return last_error();
    edit->folder = open_folder(edits, edit->name);
    if (edit->folder < 0)
        return edit->folder;
    return or_errno(mkdirat(edit->folder, KEPT_FOLDER, 0700));
}

static json_t *file_to_json(const struct edited_file *file)
{
    const struct file_state *state = &file->before;

    return json_pack("{so so* sb sb sb sb s[IIIIIIII]}", "path", json_bytes(file->path), "link",
                     json_bytes(file->link_target), "newFolder", file->is_new_folder, "covered", file->is_covered,
                     "handedOver", file->was_handed_over, "overtaken", file->was_overtaken, "state",
                     (json_int_t)state->mode, (json_int_t)state->uid, (json_int_t)state->gid, (json_int_t)state->size,
                     (json_int_t)state->seconds, (json_int_t)state->nanoseconds, (json_int_t)state->inode,
                     (json_int_t)state->birth);
}

int pending_edit_save(const struct pending_edit *edit)
{
    auto_json *record = json_pack("{s[]}", "files");
    struct stat st;
    int r;

    for (size_t i = 0; i < edit->count; i++)
        if (json_array_append_new(json_object_get(record, "files"), file_to_json(&edit->files[i])) < 0)
            return -ENOMEM;
    if (fstat(edit->folder, &st) < 0)
        return last_error();
    r = agent_record_save(edit->folder, RECORD_FILE, record);
    /* Its age counts from the call, however often its files are brought up to date. */
    futimens(edit->folder, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, { .tv_sec = st.st_mtime } });
    return r;
}

static int add_from_json(struct pending_edit *edit, json_t *entry)
{
    auto_free char *path = json_to_bytes(json_object_get(entry, "path"));
    json_int_t mode, uid, gid, size, seconds, nanoseconds, inode, birth;
    struct edited_file *file;

    if (!path || json_unpack(entry, "{s[IIIIIIII]}", "state", &mode, &uid, &gid, &size, &seconds, &nanoseconds, &inode,
                             &birth) < 0)
        return -EBADMSG;
    file = pending_edit_add(edit, path);
    if (!file)
        return -ENOMEM;
    free(file->link_target);
    file->link_target = json_to_bytes(json_object_get(entry, "link"));
    file->is_new_folder = json_is_true(json_object_get(entry, "newFolder"));
    file->is_covered = json_is_true(json_object_get(entry, "covered"));
    file->was_handed_over = json_is_true(json_object_get(entry, "handedOver"));
    file->was_overtaken = json_is_true(json_object_get(entry, "overtaken"));
    file->before = (struct file_state){ .mode = (mode_t)mode,
                                        .uid = (uid_t)uid,
                                        .gid = (gid_t)gid,
                                        .nanoseconds = (uint32_t)nanoseconds,
                                        .seconds = seconds,
                                        .size = (uint64_t)size,
                                        .inode = (uint64_t)inode,
                                        .birth = (uint64_t)birth };
    return 0;
}

int pending_edit_load(int edits, const char *name, struct pending_edit *edit)
{
    auto_json *record = NULL;
    const json_t *files;
    int r;

    copy_text(edit->name, sizeof(edit->name), name);
    edit->folder = open_folder(edits, name);
    if (edit->folder == -ENOTDIR)
        return -EALREADY;
    if (edit->folder < 0)
        return edit->folder;
    r = agent_record_load(edit->folder, RECORD_FILE, &record);
    if (r < 0)
        return r;
    files = json_object_get(record, "files");
    for (size_t i = 0; r == 0 && i < json_array_size(files); i++)
        r = add_from_json(edit, json_array_get(files, i));
    return r;
}

int pending_edit_look_up(int edits, const struct edit_keys *keys, struct pending_edit *edit)
{
    auto_strv names = { 0 };
    char name[HASH_SIZE];

    name_edit(keys, name);
    if (faccessat(edits, name, F_OK, 0) < 0)
        pending_edits_list(edits, &names);
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.items[i], name, LOOSE_DIGITS) == 0)
            return pending_edit_load(edits, names.items[i], edit);
    return pending_edit_load(edits, name, edit);
}

void pending_edit_close(int edits, const struct pending_edit *edit)
{
    if (remove_tree(edits, edit->name) == 0)
        replace_file_at(edits, edit->name, "", 0, 0600);
}
