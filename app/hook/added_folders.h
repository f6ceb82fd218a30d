/* The folders that the user has added to an agent's workspace, which its events do not name. */
#pragma once

#include "app/hook/conversation.h"

/* Appends their absolute paths. It notes in the conversation's record how much of the transcript has been read. */
int list_added_folders(struct conversation *conversation, const char *transcript, const struct world *world,
                       struct strv *folders);
