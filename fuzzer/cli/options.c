#include "cli/options.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

/* The arguments that are left, ending in NULL. getopt_long is not used since it takes any
 * abbreviation, and each new option would then break somebody's script. */
struct parser {
	const struct command *command;
	char **next;
	struct settings *settings;
};

/* For "--name", "--name=value", "-n" and "-nvalue". Sets *value if the word holds one. */
static bool option_matches(const struct option_row *option, const char *word, const char **value)
{
	if (word[1] != '-') {
		*value = word[2] ? word + 2 : NULL;
		return word[1] == option->letter;
	}
	size_t size = strcspn(word + 2, "=");
	*value = word[2 + size] ? word + 3 + size : NULL;
	return strlen(option->name) == size && strncmp(option->name, word + 2, size) == 0;
}

static const struct option_row *find_option(unsigned groups, const char *word, const char **value)
{
	const struct option_row *option;
	for (size_t i = 0; (option = option_at(i)); i++)
		if ((option->group & groups) && option_matches(option, word, value))
			break;
	return option;
}

static bool parse_option(struct parser *parser, const char *word, struct error *err)
{
	const char *value;
	const struct option_row *option = find_option(parser->command->option_groups, word, &value);
	if (!option && find_option(UINT_MAX, word, &value))
		return fail(err, "%s is not an option of `bfuzz %s`", word, parser->command->name);
	if (!option)
		return fail(err, "unknown option %s", word);
	if (!option->value_name && value)
		return fail(err, "--%s takes no value", option->name);
	if (option->value_name && !value) {
		if (!*parser->next || strcmp(*parser->next, "--") == 0)
			return fail(err, "%s needs a value: %s", word, option->value_name);
		value = *parser->next++;
	}
	if (option->parse(value, (char *)parser->settings + option->offset, err))
		return true;
	int name_size = word[1] == '-' ? (int)strcspn(word, "=") : 2;
	return fail(err, "%.*s '%.200s': %s", name_size, word, value, err->message);
}

/* Leaves the parser at the target's command, if there is one. */
static bool parse_words(struct parser *parser, struct error *err)
{
	const struct command *command = parser->command;
	struct settings *settings = parser->settings;
	bool only_operands = false;
	for (char *word; (word = *parser->next);) {
		bool is_option = !only_operands && word[0] == '-' && word[1];
		if (!is_option && !command->operand)
			return true;
		parser->next++;
		if (!is_option) {
			settings->operands[settings->operand_count++] = word;
		} else if (strcmp(word, "--") == 0) {
			if (command->option_groups & OPTIONS_TARGET)
				return true;
			only_operands = true;
		} else if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0) {
			settings->help = true;
			return true;
		} else if (!parse_option(parser, word, err)) {
			return false;
		}
	}
	return true;
}

static bool check_complete(const struct parser *parser, struct error *err)
{
	const struct command *command = parser->command;
	const struct settings *settings = parser->settings;
	bool has_target = command->option_groups & OPTIONS_TARGET;
	if (has_target && !*parser->next)
		return fail(err, "no target: put its command after --");
	if (!has_target && *parser->next)
		return fail(err, "unexpected argument '%s'", *parser->next);
	if (command->operand && settings->operand_count == 0)
		return fail(err, "no %s was given", command->operand);
	if (!command->many_operands && settings->operand_count > 1)
		return fail(err, "only one %s can be given, so '%s' is one too many",
		            command->operand, settings->operands[1]);
	if ((command->option_groups & OPTIONS_FOLDER) && !settings->campaign.output)
		return fail(err, "no output folder: name one with -o DIR");
	return true;
}

/* With --diff, the second command starts after the next "--", which becomes the first's end. */
static bool split_targets(const struct parser *parser, struct error *err)
{
	char **end = parser->next;
	while (*end && strcmp(*end, "--") != 0)
		end++;
	if (end == parser->next || !end[0] || !end[1])
		return fail(err, "--diff needs two targets: -- FIRST [ARGUMENTS] -- SECOND");
	*end = NULL;
	parser->settings->campaign.second_argv = end + 1;
	return true;
}

bool options_parse(const struct command *command, int argc, char **argv, struct settings *settings,
                   struct error *err)
{
	settings->operands = alloc_zeroed((size_t)argc, sizeof *settings->operands);
	buffer_append_format(&settings->command_line, "bfuzz ");
	text_append_shell_words(&settings->command_line, argv);
	settings->campaign.command_line = buffer_string(&settings->command_line);

	struct parser parser = { command, argv + 1, settings };
	if (!parse_words(&parser, err))
		return false;
	settings->campaign.oracle.executor.argv = parser.next;
	settings->campaign.oracle.executor.has_given_adapter = settings->campaign.adapter != NULL;
	return settings->help ||
	       (check_complete(&parser, err) && (!settings->diff || split_targets(&parser, err)));
}
