/* A folder for each conversation with an agent: what its hooks have learnt, and the shell calls that are under way. */
#pragma once

#include "store/agents/agent_record.h"

/* The record of what the hooks have learnt. */
#define CONVERSATION_RECORD "conversation"

/* Makes and opens it. One that has been idle for 30 days goes when another is made. */
int conversation_folder_open(const struct world *world, const char *agent, const char *session);

/* Notes that it is not idle, as any change in it does. */
int conversation_folder_touch(int folder);

/* What a call is known by in that folder. */
struct call_key {
    char text[13];
};

struct call_key call_key_of(const char *call_id);
bool is_call_key(const char *text);

/* Notes a call that a hook has let through, as not yet started. */
int call_note(int folder, const char *key, json_t *record);

/* A new object of the noted calls' records, by key; or NULL. */
json_t *call_list(int folder);

/* Notes that stile has got hold of the call's command. */
void call_mark_started(int folder, const char *key);

/* Whether it is noted, and not marked as started. */
bool call_is_waiting(int folder, const char *key);

void call_forget(int folder, const char *key);
