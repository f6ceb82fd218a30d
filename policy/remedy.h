/* What the user can do about a refused call or a skipped command. */
#pragma once

#include "policy/grant.h"
#include "policy/host_barriers.h"

#define MAX_REMEDY_GRANTS 12

/* tests/e2e/test_remedies.py follows each of these. */
enum remedy_kind {
    REMEDY_NONE,
    REMEDY_GRANT,           /* give all of `grants` */
    REMEDY_SETTING,         /* set `key` to `detail` */
    REMEDY_DROP_ENTRY,      /* take `entry` out of the list `key`, and give `grants` if there are any */
    REMEDY_EXCEPTION,       /* make the paths of `grants` exceptions to that entry */
    REMEDY_HIDE_NOTHING,    /* only a run that hides nothing can read stile's own files */
    REMEDY_BROWSER_SANDBOX, /* switch off Chromium's own, which cannot start inside */
    REMEDY_ADVICE,          /* `detail` is the whole advice */
    REMEDY_NOT_IN_MODE,     /* an isolated mode has none */
    REMEDY_FORBIDDEN,       /* there is none, and a run outside is not to be suggested either */
    REMEDY_GO_OUTSIDE,
    REMEDY_ANSWER_RISK,    /* have the question about a high-risk command answered, or put `detail` in risk.always */
    REMEDY_ANSWER_OUTSIDE, /* have the question about running outside answered */
};

/* All of it is borrowed. */
struct remedy {
    enum remedy_kind kind;
    struct grant grants[MAX_REMEDY_GRANTS];
    size_t grant_count;
    const char *folder; /* that may be advised in place of many grants in it; or NULL */
    const char *key, *detail;
    const struct entry *entry; /* of the run's settings, which all of its processes have at one address */
    bool is_for_reading;       /* of a hidden file, which a question could open too */

    /* For a grant of hosts, which may come with an entry to drop. */
    struct host_barriers barriers;
    bool is_unanswered; /* the question about it has got no answer */
};

static inline bool remedy_grants_writes(const struct remedy *remedy)
{
    return remedy->kind == REMEDY_GRANT && remedy->grants[0].kind == GRANT_WRITE;
}

static inline bool remedy_grants_hosts(const struct remedy *remedy)
{
    return remedy->grants[0].kind == GRANT_HOST;
}

/* Whether one piece of advice serves for both: they are equal, or differ only in their files or hosts. */
bool remedies_are_alike(const struct remedy *a, const struct remedy *b);
