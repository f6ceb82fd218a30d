/* What can be told of the given command before it runs: whether it is allowlisted, and what in it is high-risk. */
#pragma once

#include "policy/risk/allowlist.h"
#include "policy/risk/risk.h"
#include "supervisor/ask/removal_reach.h"
#include "supervisor/setup/setup.h"

struct plan {
    const struct setup *setup;
    struct strv argv; /* what is exec'd */
    char *program;    /* where argv[0] was found, or NULL */
    bool is_line;
    struct line line;
    enum allowance allowance;
    struct buf why;
};

#define auto_plan CLEANUP(plan_free) struct plan

/* From the operands or -c. */
int plan_make(struct plan *plan, const struct setup *setup, const struct arguments *arguments, struct error *error);
void plan_free(struct plan *plan);

/* Looks at the allowlist again. */
void plan_review(struct plan *plan);

/* A command of the line that calls for a question. */
struct hazard {
    size_t next; /* where the search goes on; 0 to begin with */
    char *const *argv;
    char *cwd; /* NULL after a `cd` that cannot be followed */
    struct risk risk;
    enum sweep sweep;
    bool is_unexpanded; /* the shell will change some of its words */
};

#define auto_hazard CLEANUP(hazard_free) struct hazard

/* Steps to the next such command. Returns 1, 0 at the end, or -errno. */
int plan_next_hazard(const struct plan *plan, enum risk_depth depth, struct hazard *hazard);
void hazard_free(struct hazard *hazard);
