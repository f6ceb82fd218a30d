/* What the user can do about a refused call or a skipped command. */
#pragma once

#include "policy/grant.h"

enum remedy_kind {
    REMEDY_NONE,
    REMEDY_GRANT,        /* run again with `grant` */
    REMEDY_HIDE_NOTHING, /* only a run that hides nothing can read stile's own files */
    REMEDY_UNHIDE,       /* run again without the option or setting that `detail` names */
    REMEDY_DROP_RULE,    /* take out the user's own rule, which is at `detail` */
    REMEDY_ADVICE,       /* `detail` is the whole advice */
    REMEDY_NOT_IN_MODE,  /* an isolated mode has none */
    REMEDY_GO_OUTSIDE,
    REMEDY_ANSWER_RISK,    /* have somebody answer the question about a high-risk command */
    REMEDY_ANSWER_OUTSIDE, /* the same for the question about running outside */
};

/* Its texts are borrowed. */
struct remedy {
    enum remedy_kind kind;
    struct grant grant;
    const char *detail;
};

bool remedy_equal(const struct remedy *a, const struct remedy *b);
