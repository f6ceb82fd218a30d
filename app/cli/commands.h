/* The subcommands for people and scripts. */
#pragma once

#include "app/options/options.h"
#include "base/json.h"

command_main cmd_run;
command_main cmd_read_only;
command_main cmd_check;
command_main cmd_allow;
command_main cmd_config;
command_main cmd_watch;
command_main cmd_pending;
command_main cmd_answer;
command_main cmd_log;
command_main cmd_task;
command_main cmd_explain;

/* `check_hooks` gives a new list of {agent, file, problems}, or NULL. */
int cmd_doctor(const struct arguments *arguments, json_t *(*check_hooks)(void), struct error *error);

struct system_command {
    const char *name;
    command_main *main;
};

/* Those that not every system has, ended by a row without a name. Each system's folder defines the table. */
extern const struct system_command system_commands[];
