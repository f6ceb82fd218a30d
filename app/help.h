/* Prints --help from the tables of commands and options. */
#pragma once

#include "app/commands.h"

void print_overview(FILE *stream);
void print_help(const struct command *command);
