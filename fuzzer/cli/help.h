/* help.h: the text of --help. */
#pragma once
#include "cli/options.h"

void help_print_overview(struct buffer *text);
void help_print_command(const struct command *command, struct buffer *text);
