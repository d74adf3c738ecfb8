/* planted.c: a parser with bugs planted in it. It reads standard input, or the file named last.
 *
 *     statement: "{" statement... "}" | "when" value statement | "emit" value ";"
 *     value:     digits | "[" values "]" | "call" "(" values ")"
 *
 * A list in a call in a block always crashes it. With --more-bugs, "emit 7;" aborts it, and
 * "when 0" hangs it. With --sound, nothing goes wrong. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	MAX_INPUT_BYTES = 4096,
	NOT_A_NUMBER = -1,
};

enum inside {
	IN_BLOCK = 1,
	IN_CALL = 2,
};

struct parser {
	const char *text;
	size_t size;
	size_t at;
	bool sound;
	bool more_bugs;
};

static _Noreturn void reject(const struct parser *parser, const char *expected)
{
	if (parser->at == parser->size)
		fprintf(stderr, "error: unexpected end of input, expected %s\n", expected);
	else
		fprintf(stderr, "error at offset %zu: expected %s\n", parser->at, expected);
	exit(1);
}

static bool take(struct parser *parser, const char *token)
{
	while (isspace((unsigned char)parser->text[parser->at]))
		parser->at++;
	bool found = strncmp(parser->text + parser->at, token, strlen(token)) == 0;
	parser->at += found ? strlen(token) : 0;
	return found;
}

static __attribute__((noinline)) void store_list(void)
{
	static int *volatile nowhere;
	*nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference): this is the planted bug
}

static long parse_value(struct parser *parser, unsigned inside);

static void parse_values(struct parser *parser, unsigned inside, const char *closer)
{
	if (take(parser, closer))
		return;
	do
		parse_value(parser, inside);
	while (take(parser, ","));
	if (!take(parser, closer))
		reject(parser, "a comma or a closing bracket");
}

static long parse_value(struct parser *parser, unsigned inside)
{
	if (take(parser, "[")) {
		parse_values(parser, inside, "]");
		if (inside == (IN_BLOCK | IN_CALL) && !parser->sound)
			store_list();
		return NOT_A_NUMBER;
	}
	if (take(parser, "call")) {
		if (!take(parser, "("))
			reject(parser, "an argument list");
		parse_values(parser, inside | IN_CALL, ")");
		return NOT_A_NUMBER;
	}
	if (!isdigit((unsigned char)parser->text[parser->at]))
		reject(parser, "a value");
	char *end;
	long number = strtol(parser->text + parser->at, &end, 10);
	parser->at = (size_t)(end - parser->text);
	return number;
}

static void parse_statement(struct parser *parser, unsigned inside)
{
	if (take(parser, "{")) {
		while (!take(parser, "}"))
			parse_statement(parser, inside | IN_BLOCK);
	} else if (take(parser, "when")) {
		volatile long condition = parse_value(parser, inside);
		parse_statement(parser, inside);
		while (condition == 0 && parser->more_bugs)
			;
	} else if (take(parser, "emit")) {
		long value = parse_value(parser, inside);
		if (!take(parser, ";"))
			reject(parser, "a semicolon");
		if (value == 7 && parser->more_bugs) {
			fputs("\033[31m<b>seven</b>\n", stderr);
			abort();
		}
	} else {
		reject(parser, "a statement");
	}
}

int main(int argc, char **argv)
{
	static char text[MAX_INPUT_BYTES + 1];
	struct parser parser = { .text = text };
	for (int i = 1; i < argc; i++) {
		parser.sound |= strcmp(argv[i], "--sound") == 0;
		parser.more_bugs |= strcmp(argv[i], "--more-bugs") == 0;
		if (argv[i][0] != '-' && !freopen(argv[i], "r", stdin))
			return 2;
	}
	parser.size = fread(text, 1, MAX_INPUT_BYTES, stdin);
	parse_statement(&parser, 0);
	take(&parser, "");
	if (parser.at < parser.size)
		reject(&parser, "the end");
	return 0;
}
