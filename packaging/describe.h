/* What the build prints from the tables of commands, options and settings. Each function writes to stdout. */
#pragma once

#include "app/commands.h"

/* The commands that users call. */
#define for_commands(command)                                                \
    for (const struct command *command = commands; command->name; command++) \
        if (command->summary)

#define for_options(row, command)                                      \
    for (const struct option_row *row = option_rows; row->name; row++) \
        if (row->sets & (command)->options)

/* Prints `text` with a backslash before each character that is among `special`. */
void print_escaped(const char *text, const char *special);

/* Parts of the completion scripts. */
int print_command_words(void);
int print_case_options(void);
int print_case_values(void);
int print_case_operands(void);
int print_zsh_commands(void);
int print_zsh_options(void);
int print_fish_options(void);
int print_fish_operands(void);

/* Parts of the man pages, in scdoc's format. */
int print_manual_commands(void);
int print_manual_options(void);
int print_manual_keys(void);

int print_schema(void);
