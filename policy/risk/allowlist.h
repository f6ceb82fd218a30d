/* Decides whether the command that stile was given runs outside the sandbox. */
#pragma once

#include "policy/paths/rules.h"
#include "policy/settings/settings.h"
#include "policy/shell/line.h"
#include "policy/world.h"

struct allowlist {
    const struct entries *entries;
    const struct policy *policy;
    const struct world *world;
};

enum allowance {
    ALLOWANCE_NONE,    /* no entry comes near */
    ALLOWANCE_BLOCKED, /* an entry matches a command, but something keeps the line inside; `why` says what */
    ALLOWANCE_OUTSIDE, /* `why` names the entries */
};

/*
 * Judges a parsed line. `shell` is the program that would run it, or NULL for one command that is exec'd as it stands.
 * Risk is not considered here.
 */
enum allowance allowlist_judge(const struct allowlist *list, const struct line *line, const char *shell,
                               struct buf *why);

/* Whether an entry is equal to the whole command, which spares it the high-risk question. */
bool allowlist_names_exactly(const struct entries *entries, char *const *argv);

/* NULL if `words` may be saved as an entry, else why not: a bare shell, interpreter, wrapper or rm covers anything. */
const char *allowlist_objection(const struct strv *words);
