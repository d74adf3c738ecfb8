#include "cli/help.h"

#include "base/text.h"

enum {
	WIDTH = 80,
	HELP_COLUMN = 26,
};

void help_print_overview(struct buffer *text)
{
	buffer_append_format(text,
	                     "usage: bfuzz COMMAND [options] [-- TARGET [ARGUMENTS]]\n\n"
	                     "Makes valid inputs for an unmodified program from how it rejects "
	                     "wrong ones.\n\nCommands:\n");
	const struct command *command;
	for (size_t i = 0; (command = command_at(i)); i++)
		buffer_append_format(text, "  %-10s %s\n", command->name, command->summary);
	buffer_append_format(text, "\nFor example:\n"
	                           "  bfuzz run -o out -V 60 -- json_verify\n"
	                           "  bfuzz run -o out-lua -V 60 -- luac5.4 -p @@\n\n"
	                           "`bfuzz COMMAND --help` lists a command's options, and "
	                           "`bfuzz --version` the version.\n");
}

static void print_option(const struct option_row *option, struct buffer *text)
{
	size_t start = text->size;
	if (option->letter)
		buffer_append_format(text, "  -%c, --%s", option->letter, option->name);
	else
		buffer_append_format(text, "      --%s", option->name);
	if (option->value_name)
		buffer_append_format(text, " %s", option->value_name);
	size_t column = text->size - start;
	if (column + 2 > HELP_COLUMN) {
		buffer_append_byte(text, '\n');
		column = 0;
	}
	buffer_append_format(text, "%*s", (int)(HELP_COLUMN - column), "");
	text_append_wrapped(text, option->help, HELP_COLUMN, WIDTH);
}

void help_print_command(const struct command *command, struct buffer *text)
{
	buffer_append_format(text, "usage: bfuzz %s %s\n\n", command->name, command->usage);
	text_append_wrapped(text, command->description, 0, WIDTH);
	const char *heading = "";
	const struct option_row *option;
	for (size_t i = 0; (option = option_at(i)); i++) {
		if (!(option->group & command->option_groups))
			continue;
		if (strcmp(heading, option_heading(option)) != 0)
			buffer_append_format(text, "\n%s:\n", heading = option_heading(option));
		print_option(option, text);
	}
}
