#include "store/undo/diff.h"

#include "base/io.h"
#include "base/os/linux/copy.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/repository.h"

void difference_inspect(struct past_run *past, const struct difference *difference, struct difference_details *ret)
{
    const char *now = difference->now;
    struct file_state state = { 0 };

    *ret = (struct difference_details){ 0 };
    if (difference->before)
        ret->old_mode = node_old_mode(difference->old);
    if (S_ISLNK(ret->old_mode))
        ret->old_target = difference->old->original->target;
    if (!now)
        return;
    path_opener_state(&past->opener, now, &state, NULL);
    ret->new_mode = state.mode;
    if (S_ISLNK(state.mode) && read_link_at(past->opener.folder, path_name(now), ret->new_target, PATH_MAX) < 0)
        *ret->new_target = '\0';
    ret->has_changed_again = difference->new->after_mode && !node_was_left_as(difference->new, &state) &&
                             !is_refreshed_index(&past->opener, difference->new, now);
}

void difference_look_back(struct later_runs *later, const struct past_run *past, const struct difference *difference,
                          struct difference_details *details)
{
    mode_t left_as = difference->new->after_mode;

    if (!details->has_changed_again || *past->undone_by)
        return;
    if (S_ISREG(left_as))
        details->new_kept = later_runs_find(later, past, difference->new, difference->now);
    if (!details->new_kept && !S_ISDIR(left_as))
        return;
    details->runs = later->index->runs;
    details->new_mode = left_as;
    *details->new_target = '\0';
}

bool difference_is_void(struct past_run *past, const struct difference *difference,
                        const struct difference_details *details)
{
    auto_difference_contents contents = { .old = -1, .new = -1 };

    if (difference->kind != MODIFIED || details->old_mode != details->new_mode || difference->new->state_changed)
        return false;
    if (details->has_changed_again && !details->new_kept)
        return false;
    if (S_ISLNK(details->old_mode))
        return text_equal(details->old_target, details->new_target);
    if (!S_ISREG(details->old_mode))
        return difference->old != difference->new;
    difference_open_contents(past, difference, details, &contents);
    if (contents.state == CONTENTS_NONE)
        return true;
    return contents.old >= 0 && contents.new >= 0 &&
           !contents.old_has_grown &&equal_contents(contents.old, contents.new);
}

static void open_old_side(const struct past_run *past, const struct node *node, struct difference_contents *contents)
{
    contents->old_size = node->original->state.size;
    if (node_has_only_grown(node)) {
        contents->state = CONTENTS_ONLY_GROWN;
        return;
    }
    if (!has_kept_contents(past, node)) {
        contents->state = CONTENTS_NOT_KEPT;
        return;
    }
    contents->state = CONTENTS_COMPARABLE;
    contents->old_has_grown = node->appended;
    contents->old_was_written = kept_contents_were_written(past, node);
    contents->old = openat(past->kept, node_kept_name(node).text, O_RDONLY | O_CLOEXEC);
    if (contents->old < 0)
        contents->failure = -EACCES;
}

void difference_open_contents(struct past_run *past, const struct difference *difference,
                              const struct difference_details *details, struct difference_contents *ret)
{
    bool is_file_now = S_ISREG(details->new_mode);
    bool is_new_file = is_file_now && (difference->old != difference->new || !difference->before);

    *ret = (struct difference_contents){ .old = -1, .new = -1 };
    if (difference->before && node_needs_contents(difference->old))
        open_old_side(past, difference->old, ret);
    else if (is_new_file)
        ret->state = CONTENTS_COMPARABLE;
    if (ret->state != CONTENTS_COMPARABLE || ret->failure || !is_file_now)
        return;
    if (details->new_kept)
        ret->new = or_errno(openat(details->runs, details->new_kept, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    else
        ret->new = path_opener_file(&past->opener, difference->now);
    if (ret->new < 0)
        ret->failure = ret->new;
}

void difference_contents_free(struct difference_contents *contents)
{
    close_fd(&contents->old);
    close_fd(&contents->new);
}
