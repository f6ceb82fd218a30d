/* A question as it leaves stile: one JSON object for every way of answering. See docs/questions.md. */
#pragma once

#include "store/runs/task_ref.h"
#include "supervisor/ask/question.h"

/* A new object, whose `id` is still empty. NULL without memory. */
json_t *question_to_json(const struct question *question, const char *run, const struct task_ref *task);

/* The choices of such an object that this version knows. */
unsigned question_json_choices(const json_t *question);
