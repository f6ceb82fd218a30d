/* What a rewind remembers of one change. */
#pragma once

#include "store/undo/rewind.h"

enum step_kind {
    STEP_DONE, /* it has been put back */
    STEP_WHOLE,
    STEP_LENGTH,
    STEP_STATE,
    STEP_MOVE,
};

struct rewind_step {
    enum step_kind kind;
    unsigned part;
    char *path;
    char *other;              /* a link's target, or where it was moved */
    struct file_state before; /* with no mode if nothing was there */
    bool is_later_copy;
    bool keeps_open;
    bool is_noted, is_noted_for_pause;
    mode_t after_type;
    uint32_t after_fingerprint;
};

static inline struct kept_name name_of_contents(const struct rewind_step *step)
{
    return kept_name(&step->before, step->is_later_copy, contents_fingerprint(&step->before));
}
