/* The files by which a sandboxed command could switch its agent's hook off. */
#pragma once

#include "app/hook/conversation.h"
#include "policy/settings/setup.h"

/* Appends those that `setup` leaves writable, as values for --read-only. */
int list_exposed_files(const struct conversation *conversation, const struct setup *setup, struct strv *paths);
