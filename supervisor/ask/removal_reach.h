/* Tells a removal that takes a whole folder on which all else rests, as `rm -rf "$HOME"` does. */
#pragma once

#include "supervisor/ask/risk_targets.h"

enum sweep {
    SWEEP_NONE,
    SWEEP_WRITABLE_ROOT, /* the project or another writable folder, or one above it */
    SWEEP_HOME,          /* the home folder, or one above it */
};

enum sweep sweep_of(const struct stakes *stakes, const struct risk *risk);

/* The key of its caution, for question_add_caution(); NULL for SWEEP_NONE. */
const char *sweep_caution(enum sweep sweep);
