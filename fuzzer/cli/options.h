/* options.h: the one table of options, which feeds parsing, help, the manual and completion. */
#pragma once
#include "cli/command.h"
#include "cli/values.h"

struct option_row {
	enum option_group group;
	char letter; /* 0 if it has none */
	const char *name;
	/* NULL for a flag. Completion offers paths for FILE, DIR and PATH, and any lower-case words
	 * between bars. */
	const char *value_name;
	value_parser *parse;
	size_t offset; /* of its field in struct settings */
	const char *help;
};

/* NULL past the last. Rows under one heading are next to each other. */
const struct option_row *option_at(size_t index);

const char *option_heading(const struct option_row *option);

/* Reads what follows the command's name; argv[0] is that name. */
bool options_parse(const struct command *command, int argc, char **argv, struct settings *settings,
                   struct error *err);
