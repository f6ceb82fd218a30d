/* What the user has said yes to in an agent's own prompt, and which of a run's questions that answers. */
#pragma once

#include "base/json.h"
#include "policy/risk/risk.h"

struct consent {
    bool outside;
    json_t *risks; /* an array of what consent_describe() makes, or NULL */
};

/* The high-risk command `argv`, as the line spells it, and whether the prompt says that it takes the home folder. */
json_t *consent_describe(const struct risk *risk, char *const *argv, bool warns_of_home);

/* The choice that the user has thereby made, or NULL. */
const char *consent_choice(const struct consent *consent, const json_t *question);
