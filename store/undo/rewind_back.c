/* Puts back the steps of a rewind, the latest first. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "store/layout.h"
#include "store/undo/rewind_step.h"

#define CHANGED_SINCE "something else has changed it since"

static bool is_as_left(const struct rewind_step *step, const struct file_state *now)
{
    if (!step->is_noted)
        return true;
    if ((now->mode & S_IFMT) != step->after_type)
        return false;
    return !S_ISREG(now->mode) || contents_fingerprint(now) == step->after_fingerprint;
}

/* Objects are not remembered one by one, so a store that the command has made goes with all that is in it. */
static int clear_name(struct editor *editor, const char *path)
{
    if (word_in_list(path_name(path), "objects lfs") && strstr(path, "/.git/"))
        return edit_remove_tree(editor, path);
    return edit_remove(editor, path);
}

static int restore_whole(const struct rewind *rewind, struct editor *editor, const struct rewind_step *step,
                         const struct file_state *now)
{
    auto_close int contents = -1;
    int r = 0;

    if (S_ISDIR(step->before.mode) && S_ISDIR(now->mode))
        return edit_set_state(editor, step->path, &step->before);
    if (!S_ISREG(step->before.mode) || S_ISDIR(now->mode))
        r = clear_name(editor, step->path);
    path_opener_forget(editor->opener);
    if (r < 0 || !step->before.mode)
        return r;
    if (!S_ISREG(step->before.mode)) {
        r = edit_make(editor, step->path, &step->before, step->other);
        if (r < 0)
            return r;
        return edit_set_state(editor, step->path, &step->before);
    }
    contents = openat(rewind->folder, name_of_contents(step).text, O_RDONLY | O_CLOEXEC);
    if (contents < 0)
        return last_error();
    return edit_replace(editor, step->path, &step->before, contents);
}

struct rewinding {
    struct rewind *rewind;
    struct editor *editor;
    const char *run_path;
    struct rewind_result *result;
};

/* Its old contents may be the only copy of the user's work, as when the stash that held them has been taken back. */
static void leave(const struct rewinding *rewinding, struct rewind_step *step, const char *why)
{
    const struct rewind *rewind = rewinding->rewind;
    int run = rewind->recorder->journal.run;
    auto_free char *saved =
        format_text(LEFT_FOLDER "/%s-%td-%.100s", rewind->name, step - rewind->steps, path_name(step->path));
    auto_buf detail = { 0 };

    buf_add_text(&detail, why);
    if (saved && step->kind == STEP_WHOLE && S_ISREG(step->before.mode) &&
        (mkdirat(run, LEFT_FOLDER, 0700) == 0 || errno == EEXIST) &&
        linkat(rewind->folder, name_of_contents(step).text, run, saved, 0) == 0)
        buf_printf(&detail, "; its old contents are in %s/%s", rewinding->run_path, saved);
    path_messages_add(&rewinding->result->left, step->path, buf_take(&detail));
    step->kind = STEP_DONE;
}

/* To restore its new name would be to delete what was moved there. */
static void leave_moved(const struct rewinding *rewinding, struct rewind_step *move)
{
    for (struct rewind_step *step = rewinding->rewind->steps; step < move; step++)
        if (step->kind == STEP_WHOLE && text_equal(step->path, move->other))
            leave(rewinding, step, "it could not be moved back");
}

static void restore_step(const struct rewinding *rewinding, struct rewind_step *step)
{
    struct editor *editor = rewinding->editor;
    struct file_state now = { 0 };
    int r;

    path_opener_state(editor->opener, step->path, &now, NULL);
    if (step->kind == STEP_WHOLE && !step->before.mode && !now.mode)
        return;
    if (!is_as_left(step, &now)) {
        leave(rewinding, step, CHANGED_SINCE);
        return;
    }
    if (step->kind == STEP_MOVE)
        r = edit_move(editor, step->other, step->path);
    else if (step->kind == STEP_LENGTH)
        r = edit_overwrite(editor, step->path, &step->before, NULL);
    else if (step->kind == STEP_STATE)
        r = edit_set_state(editor, step->path, &step->before);
    else
        r = restore_whole(rewinding->rewind, editor, step, &now);
    if (r < 0 && step->kind == STEP_MOVE)
        leave_moved(rewinding, step);
    if (r < 0)
        leave(rewinding, step, strerror(-r));
    else if (step->keeps_open && ends_with(step->path, ".lock"))
        rewinding->result->locks++;
    else
        rewinding->result->restored++;
}

void rewind_back(struct rewind *rewind, unsigned part, struct editor *editor, const char *run_path,
                 struct rewind_result *result)
{
    const struct rewinding rewinding = { .rewind = rewind, .editor = editor, .run_path = run_path, .result = result };

    rewind_note_writers(rewind);
    number_map_free(&rewind->touched);
    for (size_t i = rewind->count; i-- > 0;) {
        struct rewind_step *step = &rewind->steps[i];

        if (step->kind == STEP_DONE || (part && step->part != part))
            continue;
        restore_step(&rewinding, step);
        step->kind = STEP_DONE;
    }
}
