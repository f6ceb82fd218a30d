/* Lays out a question's JSON for a person, in English or Simplified Chinese by the locale. */
#pragma once

#include "base/json.h"

struct prompt_style {
    bool chinese, colour;
};

/* From LC_ALL, LC_MESSAGES, LANG, NO_COLOR and TERM. */
struct prompt_style prompt_style(void);

/* Appends all but the choices. Whatever a command chose is escaped. */
void prompt_describe(struct buf *out, const json_t *question, struct prompt_style style);

/* Appends the choices with their keys, without ending the line. A choice's key is its first letter. */
void prompt_offer(struct buf *out, const json_t *question, struct prompt_style style);

/* Appends one of a question's `targets` and how much it holds, not yet escaped. */
void prompt_describe_target(struct buf *out, const json_t *target, struct prompt_style style);

/* What stands in for the question's own `reason` in that language, or NULL. */
const char *prompt_reason(const json_t *question, bool chinese);
