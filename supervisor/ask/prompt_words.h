/* The words of the prompts, in English and in Simplified Chinese. */
#pragma once

#include <stdbool.h>

/* The words for `name` in a group such as "choice.", or NULL. */
const char *prompt_words(const char *group, const char *name, bool chinese);
