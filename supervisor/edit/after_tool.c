#include "supervisor/edit/after_tool.h"

#include "base/path.h"
#include "base/text.h"
#include "supervisor/edit/edit_run.h"
#include "supervisor/edit/file_states.h"
#include "supervisor/edit/judge.h"
#include "supervisor/run/runner.h"

/* How often a file that another tool is writing is looked at anew. */
#define MAX_HANDOVERS 5

struct finishing {
    const struct edit_request *request;
    int edits; /* their locked folder */
};

static bool has_all_targets(const struct pending_edit *edit, const struct edit_request *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (!pending_edit_find(edit, request->targets[i].path))
            return false;
    return true;
}

static bool is_older(const struct file_state *a, const struct file_state *b)
{
    if (a->seconds == b->seconds)
        return a->nanoseconds < b->nanoseconds;
    return a->seconds < b->seconds;
}

/* Returns whether the other edit has found every shared file in the state that this one notes as its outcome. */
static bool hand_over_to(const struct finishing *finishing, struct pending_edit *edit, const char *name)
{
    auto_pending_edit other = NO_PENDING_EDIT;
    bool agrees = true, is_updated = false;

    if (text_equal(name, edit->name) || pending_edit_load(finishing->edits, name, &other) < 0)
        return true;
    for (size_t i = 0; i < edit->count; i++) {
        struct edited_file *file = &edit->files[i], *shared = pending_edit_find(&other, file->path);

        if (!file->has_changed || !shared || edit_states_equal(&shared->before, &file->after))
            continue;
        shared->was_overtaken |= !file->is_new_folder && is_older(&shared->before, &file->before);
        shared->was_handed_over = true;
        edit_take_before(finishing->request->setup, &other, shared, false);
        is_updated = true;
        agrees &= edit_states_equal(&shared->before, &file->after);
        file->after = shared->before;
    }
    if (is_updated)
        pending_edit_save(&other);
    return agrees;
}

/* Other calls may be under way on the same files. Each of them now starts where this one ends. */
static void hand_over(const struct finishing *finishing, struct pending_edit *edit)
{
    auto_strv names = { 0 };
    bool agree = false;

    pending_edits_list(finishing->edits, &names);
    for (int round = 0; !agree && round < MAX_HANDOVERS; round++) {
        agree = true;
        for (size_t i = 0; i < names.count; i++)
            agree &= hand_over_to(finishing, edit, names.items[i]);
    }
}

static bool holds_a_change(const struct pending_edit *edit, const struct edited_file *folder)
{
    for (const struct edited_file *file = edit->files; file < edit->files + edit->count; file++)
        if (file->has_changed && !file->is_new_folder && path_within(file->path, folder->path))
            return true;
    return false;
}

static bool is_removed(const struct edit_request *request, const char *path)
{
    for (size_t i = 0; i < request->count; i++)
        if (request->targets[i].use == TARGET_REMOVED && text_equal(request->targets[i].path, path))
            return true;
    return false;
}

static void find_change(const struct finishing *finishing, const struct pending_edit *edit, struct edited_file *file)
{
    const struct edit_request *request = finishing->request;
    bool is_gone;

    file->after = edit_look_at(file->path);
    if (file->is_new_folder || S_ISDIR(file->before.mode))
        return;
    is_gone = file->before.mode && (!file->after.mode || S_ISDIR(file->after.mode));
    /* A call with several files can fail half way. A patch may put a folder in the place of what it removes. */
    if (is_gone && is_removed(request, file->path)) {
        file->has_changed = !request->account.has_failed || request->account.has_several_files;
        return;
    }
    if (S_ISDIR(file->after.mode))
        return;
    file->has_changed = !edit_states_equal(&file->before, &file->after);
    if (file->is_covered && edits_are_kept(request->setup))
        runner.edit_undo->attribute(finishing->edits, edit, file, &request->account);
    else if (request->account.has_failed && !request->account.has_several_files)
        file->has_changed = false;
}

static bool find_changes(const struct finishing *finishing, struct pending_edit *edit)
{
    bool has_changes = false;

    for (size_t i = 0; i < edit->count; i++) {
        find_change(finishing, edit, &edit->files[i]);
        has_changes |= edit->files[i].has_changed;
    }
    for (struct edited_file *file = edit->files; file < edit->files + edit->count; file++)
        if (file->is_new_folder && !file->before.mode && S_ISDIR(file->after.mode))
            file->has_changed = holds_a_change(edit, file);
    return has_changes;
}

/* The tool has succeeded, but its change is in none of the states that are kept. */
static bool find_lost_changes(struct pending_edit *edit)
{
    bool has_changes = false;

    for (struct edited_file *file = edit->files; file < edit->files + edit->count; file++) {
        file->has_changed = file->was_overtaken;
        has_changes |= file->has_changed;
    }
    return has_changes;
}

static int finish_seen(const struct finishing *finishing, struct pending_edit *edit, struct error *error)
{
    int r = 0;

    if (find_changes(finishing, edit)) {
        hand_over(finishing, edit);
        r = store_made_edit(finishing->request, edit, edits_are_kept(finishing->request->setup));
    } else if (!finishing->request->account.has_failed && find_lost_changes(edit)) {
        r = store_made_edit(finishing->request, edit, false);
    }
    pending_edit_close(finishing->edits, edit);
    if (r < 0)
        return fail_with_cause(error, r, "cannot store the edit in stile's state folder, so it cannot be undone");
    return 0;
}

static bool was_used(const struct edit_target *target)
{
    bool exists = edit_look_at(target->path).mode;

    if (target->use == TARGET_REMOVED)
        return !exists;
    return target->use == TARGET_WRITTEN && exists;
}

/* For files that the hook was not shown beforehand: it timed out, or another hook has changed the call. */
static int finish_unseen(const struct finishing *finishing, const struct pending_edit *seen, struct error *error)
{
    const struct edit_request *request = finishing->request;
    auto_pending_edit edit = NO_PENDING_EDIT;
    const char *refused = NULL;
    bool has_changes = false;
    int r = edit_list_files(request, &edit);

    for (size_t i = 0; r == 0 && i < request->count; i++) {
        const struct edit_target *target = &request->targets[i];
        struct edited_file *file = pending_edit_find(&edit, target->path);
        auto_buf room = { 0 };
        struct denial denial;

        if (pending_edit_find(seen, target->path) || !was_used(target))
            continue;
        file->before = file->after = edit_look_at(file->path);
        file->has_changed = has_changes = true;
        if (!edit_target_is_allowed(request->setup, target, &room, &denial))
            refused = target->path;
    }
    if (r == 0 && has_changes)
        r = store_made_edit(request, &edit, false);
    if (refused)
        return fail(error, -EPERM,
                    "%s has changed %.500s without being judged, and the sandbox does not allow that; tell the user",
                    request->tool, refused);
    if (r < 0)
        return fail_with_cause(error, r, "cannot log the edit in stile's state folder");
    return 0;
}

int edit_finish(const struct edit_request *request, struct error *error)
{
    auto_close int edits = pending_edits_lock(&request->setup->world);
    const struct finishing finishing = { .request = request, .edits = edits };
    auto_pending_edit edit = NO_PENDING_EDIT;
    int r;

    if (edits < 0)
        return fail_with_cause(error, edits, "cannot look the edit up in stile's state folder");
    r = pending_edit_look_up(edits, &request->keys, &edit);
    if (r == -EALREADY)
        return 0;
    if (r < 0) {
        pending_edit_free(&edit);
    } else {
        r = finish_seen(&finishing, &edit, error);
        if (r < 0)
            return r;
    }
    if (request->account.has_failed || has_all_targets(&edit, request))
        return 0;
    return finish_unseen(&finishing, &edit, error);
}
