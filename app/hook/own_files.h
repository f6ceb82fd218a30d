/* The files by which a sandboxed command could switch its agent's hook off. */
#pragma once

#include "app/hook/tool_call.h"
#include "policy/settings/setup.h"

/* Appends those that `setup` leaves writable, as values for --read-only. */
int list_exposed_files(const struct tool_call *call, const struct setup *setup, struct strv *paths);
