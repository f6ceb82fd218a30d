/* Tells a removal that takes a whole folder on which all else rests, as `rm -rf "$HOME"` does. */
#pragma once

#include "supervisor/risk/targets.h"

enum removal_reach {
    REACHES_LESS,
    REACHES_WRITABLE_ROOT, /* the project or another writable folder, or one above it */
    REACHES_HOME,          /* the home folder, or one above it */
};

enum removal_reach removal_reach_of(const struct risk_context *context, const struct risk *risk);
