/* A question for the user, and its answer. */
#pragma once

#include "base/stack.h"
#include "supervisor/risk/removal_reach.h"
#include "supervisor/tally.h"

#define MAX_QUESTION_TARGETS 20
#define MAX_QUESTION_GRANTS 20
#define MAX_QUESTION_DENIALS 5

enum question_kind {
    QUESTION_RISK,
    QUESTION_WRITE,
    QUESTION_BULK_DELETE,
    QUESTION_CANNOT_UNDO,
    QUESTION_RETRY,
    QUESTION_OUTSIDE,
    QUESTION_GIT,
    QUESTION_HOST,
    QUESTION_KINDS,
};

/* A question offers its choices in this order, and the first is the safe one. */
enum choice {
    CHOICE_SKIP,
    CHOICE_DENY,
    CHOICE_STOP,
    CHOICE_NO,
    CHOICE_RUN,
    CHOICE_ALLOWLIST,
    CHOICE_ONCE,
    CHOICE_THIS_RUN,
    CHOICE_THIS_TASK,
    CHOICE_ALWAYS,
    CHOICE_CONTINUE,
    CHOICE_GRANT,
    CHOICE_OUTSIDE,
    CHOICES,
};

/* In a set of choices. */
#define OFFER(choice) (1U << (choice))

/* A question shows them in this order. */
enum caution {
    CAUTION_RERUN,
    CAUTION_INPUT, /* what was read of it cannot be replayed */
    CAUTION_RISKY, /* the command holds a high-risk one, and outside nothing asks */
    CAUTION_WRITABLE_ROOT,
    CAUTION_HOME,
    CAUTION_GIT,       /* a yes also lets the command change the repository */
    CAUTION_UNSEEN,    /* the change is not known yet */
    CAUTION_NAMED,     /* a setting names what the question does not show */
    CAUTION_LONG_DIFF, /* only its start is shown */
    CAUTIONS,
};

struct run;

struct question {
    enum question_kind kind;
    unsigned choices;
    struct strv argv;
    struct buf cwd, reason;
    bool cautions[CAUTIONS];

    /* From a paused process. */
    pid_t pid;
    struct strv chain; /* the programs that started it */
    bool has_stack;
    struct stack stack;

    /* For a high-risk command. */
    enum risk_kind risk;
    struct buf prefix;   /* that CHOICE_ALLOWLIST would save */
    struct buf always;   /* the entry that CHOICE_ALWAYS would save, */
    const char *project; /* and for which project; borrowed */
    bool is_scripted;    /* a script has started it, so an agent's own prompt did not show it */
    bool is_deferred;    /* it is asked at the command's first deletion of something that matters */
    struct risk_target targets[MAX_QUESTION_TARGETS];
    size_t target_count;

    struct strv diff; /* the lines of a change that is known in full */

    /* These are borrowed. */
    enum op op;
    const char *path;
    const char *host;
    int port; /* 0 while it is not known */
    struct grant grants[MAX_QUESTION_GRANTS];
    size_t grant_count;
    const struct refusal *denials[MAX_QUESTION_DENIALS];
    size_t denial_count;

    /* May be NULL. It is polled while the question is open: whether another run of the task has had a yes to it. */
    bool (*task_has_answered)(const struct question *question);
    const struct run *run;

    bool has_failed; /* for lack of memory, so that it must not be shown */
};

#define auto_question CLEANUP(question_free) struct question

/* It offers the choices that every question of its kind has. `argv` and `cwd` may be NULL. */
void question_init(struct question *question, enum question_kind kind, char *const *argv, const char *cwd);
void question_free(struct question *question);

/* The question about a high-risk command, with its targets and how much they hold. */
void question_init_risk(struct question *question, const struct risk_context *context, const struct risk *risk,
                        char *const *argv);

/* Takes over the target's path. */
void question_add_target(struct question *question, struct risk_target target);

/* Adds the caution for a removal that reaches so far, if there is one. */
void question_add_reach(struct question *question, enum removal_reach reach);

/* As the log and those who answer spell them. */
const char *question_kind_name(enum question_kind kind);
const char *choice_name(enum choice choice);
const char *caution_name(enum caution caution);

/* The key that gives a choice at a terminal. The kind of question and the choice are given by their names. */
char choice_key(const char *kind, const char *name);

/* What a prompt calls that choice, or NULL. */
const char *choice_label(const char *kind, const char *name, bool chinese);

/* What is said of a removal that reaches so far, in English. Not for REACHES_LESS. */
const char *reach_warning(enum removal_reach reach);
