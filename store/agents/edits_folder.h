/* The folder of the edits whose tools have not ended, as pruning knows it. store/edits/ reads and writes it. */
#pragma once

#include "store/agents/agent_record.h"
#include "store/layout.h"

#define EDITS_FOLDER AGENTS_FOLDER "/edits"

/* A permission prompt may stay open over a weekend. */
#define PENDING_EDIT_SECONDS (4 * ONE_DAY)

/* Removes what was kept for tools that never ran, though no further edit may come. */
static inline void edits_folder_expire(const struct world *world)
{
    auto_close int folder = state_open_folder(world, EDITS_FOLDER, false);

    if (folder >= 0)
        agent_folder_expire(folder, PENDING_EDIT_SECONDS);
}
