/*
 * The `host` question of --net ask, and how long its answers hold. A `host` is a valid name, or an address as
 * ip_format() spells it. An answer is for all of its ports.
 */
#pragma once

#include "policy/refusal/host_denial.h"
#include "supervisor/state/run.h"

enum host_standing { HOST_UNANSWERED, HOST_DECLINED, HOST_APPROVED };

/* What was answered for it in this run or, since, in its task. Safe from many threads. */
enum host_standing host_question_recall(const struct run *run, const char *host);

/* Why the question about it has got no yes in this attempt. Safe from many threads. */
struct host_answer host_question_explain(const struct run *run, const char *host);

/* Completes a question of the kind QUESTION_HOST. It borrows `host`. `port` may be PORT_UNKNOWN. */
void host_question_init(struct question *question, const struct run *run, const char *host, int port);

/* Notes the answer, and saves one that is to last. Returns whether the host may be reached. One thread at a time. */
bool host_question_settle(const struct run *run, const char *host, const struct answer *answer);
