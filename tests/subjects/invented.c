/* invented.c: a parser of a made-up language, whose keywords no dictionary has.
 *
 *     program   = statement { statement }
 *     statement = "vorp" name "=" value ";" | "skree" value ";"
 *               | "blenth" value block [ "ulmo" block ] | "drazzle" block "quon" value ";"
 *     block     = "{" { statement } "}"
 *     value     = term { ( "+" | "twibe" ) term }
 *     term      = name | number | "yarlo" | "nuft" term | "(" value ")"
 *
 * A name is any other word. As in most real parsers, a word is judged only once it has ended.
 * It reads standard input with getchar, and exits with 1 on any error. With --silent it prints
 * nothing; otherwise it gives the line and column of the token that it could not take. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 500

struct parser {
	bool is_silent;
	unsigned depth;
	unsigned line, column;             /* of the next byte */
	unsigned token_line, token_column; /* of the token */
	bool at_end;
	char token[32]; /* a longer word is cut, which leaves it a name */
};

static const char *const keywords[] = { "blenth", "drazzle", "nuft", "quon", "skree",
	                                "twibe",  "ulmo",    "vorp", "yarlo" };

static _Noreturn void reject(const struct parser *parser)
{
	if (!parser->is_silent)
		fprintf(stderr, "%u:%u: syntax error\n", parser->token_line, parser->token_column);
	exit(1);
}

static int peek(void)
{
	return ungetc(getchar(), stdin);
}

static char read_byte(struct parser *parser)
{
	int byte = getchar();
	parser->line += byte == '\n';
	parser->column = byte == '\n' ? 1 : parser->column + 1;
	return (char)byte;
}

static void advance(struct parser *parser)
{
	while (isspace(peek()))
		read_byte(parser);
	parser->token_line = parser->line;
	parser->token_column = parser->column;
	memset(parser->token, 0, sizeof parser->token);
	parser->at_end = peek() == EOF;
	if (parser->at_end)
		return;
	bool is_word = isalpha(peek()), is_number = isdigit(peek());
	size_t size = 0;
	do {
		char byte = read_byte(parser);
		if (size + 1 < sizeof parser->token)
			parser->token[size++] = byte;
	} while ((is_word && isalpha(peek())) || (is_number && isdigit(peek())));
}

static bool take(struct parser *parser, const char *token)
{
	if (strcmp(parser->token, token) != 0)
		return false;
	advance(parser);
	return true;
}

static void expect(struct parser *parser, const char *token)
{
	if (!take(parser, token))
		reject(parser);
}

static void parse_name(struct parser *parser)
{
	if (!isalpha((unsigned char)parser->token[0]))
		reject(parser);
	for (size_t i = 0; i < sizeof keywords / sizeof keywords[0]; i++)
		if (strcmp(parser->token, keywords[i]) == 0)
			reject(parser);
	advance(parser);
}

static void parse_value(struct parser *parser)
{
	if (++parser->depth > MAX_DEPTH)
		reject(parser);
	do {
		while (take(parser, "nuft"))
			continue;
		if (take(parser, "(")) {
			parse_value(parser);
			expect(parser, ")");
		} else if (isdigit((unsigned char)parser->token[0])) {
			advance(parser);
		} else if (!take(parser, "yarlo")) {
			parse_name(parser);
		}
	} while (take(parser, "+") || take(parser, "twibe"));
	parser->depth--;
}

static void parse_statement(struct parser *parser);

static void parse_block(struct parser *parser)
{
	if (++parser->depth > MAX_DEPTH)
		reject(parser);
	expect(parser, "{");
	while (!take(parser, "}"))
		parse_statement(parser);
	parser->depth--;
}

static void parse_statement(struct parser *parser)
{
	if (take(parser, "blenth")) {
		parse_value(parser);
		parse_block(parser);
		if (take(parser, "ulmo"))
			parse_block(parser);
		return;
	}
	if (take(parser, "vorp")) {
		parse_name(parser);
		expect(parser, "=");
	} else if (take(parser, "drazzle")) {
		parse_block(parser);
		expect(parser, "quon");
	} else {
		expect(parser, "skree");
	}
	parse_value(parser);
	expect(parser, ";");
}

int main(int argc, char **argv)
{
	struct parser parser = { .line = 1, .column = 1 };
	parser.is_silent = argc > 1 && strcmp(argv[1], "--silent") == 0;
	advance(&parser);
	do
		parse_statement(&parser);
	while (!parser.at_end);
	return 0;
}
