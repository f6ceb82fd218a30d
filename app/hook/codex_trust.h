/* Codex skips a hook, with no word, until its user has trusted it. */
#pragma once

#include "app/hook/agent_settings.h"

#define UNTRUSTED_ADVICE                                                                                              \
    "Codex skips a hook until you trust it, and stile sees nothing of it until then; start Codex, and trust each of " \
    "stile's under /hooks"

/* Whether its config.toml notes that trust for each of stile's entries in `hooks`, as they are now. */
bool codex_trusts_hook(const struct agent *agent, const struct agent_settings *settings,
                       const struct agent_file *hooks);
