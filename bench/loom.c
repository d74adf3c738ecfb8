/* loom.c: a parser for a small invented language, on which to try the grammar learner.
 *
 *     program = item { item }
 *     item    = "motif" name [ "(" name { "," name } ")" ] "=>" choice "."
 *             | "weave" choice [ "upon" name { "&" name } ] "."
 *     choice  = chain { "|" chain }
 *     chain   = unit { "~" unit }
 *     unit    = atom [ "*" count ]
 *     atom    = name [ "(" choice { "," choice } ")" ] | colour | text | "<" choice ">"
 *             | "flip" atom | "[" { count [ ".." count ] } "]"
 *             | "when" name ( "==" | "!=" ) count "yield" choice [ "otherwise" choice ] "done"
 *
 * A name is a lower-case letter and then those, digits and "-". A colour is "#" and three hex
 * digits. A text is in single quotes, with \' \\ and \n. "%" starts a comment.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define MAX_DEPTH 500

enum kind {
	END,
	NAME,
	COUNT,
	COLOUR,
	TEXT,
	FIXED
};

struct parser {
	const char *text, *end;
	const char *token; /* the next one */
	size_t size;
	enum kind kind;
	unsigned depth;
};

static const char *const keywords[] = { "motif", "weave", "upon",      "flip",
	                                "when",  "yield", "otherwise", "done" };
static const char *const long_marks[] = { "=>", "==", "!=", ".." };

static _Noreturn void refuse(const struct parser *parser, const char *problem)
{
	fprintf(stderr, "error at byte %d: %s\n", (int)(parser->token - parser->text),
	        parser->kind == END ? "the input ends too soon" : problem);
	exit(1);
}

static bool is(const struct parser *parser, const char *fixed)
{
	return strlen(fixed) == parser->size && memcmp(parser->token, fixed, parser->size) == 0;
}

static void read_text(struct parser *parser)
{
	const char *at = parser->token + 1;
	parser->kind = TEXT;
	for (; at < parser->end && *at != '\''; at++)
		if (*at < ' ' ||
		    (*at == '\\' && ++at < parser->end && (!*at || !strchr("'\\n", *at))))
			refuse(parser, "bad character in a text");
	if (at >= parser->end)
		refuse(parser, "the text is not closed");
	parser->size = (size_t)(at + 1 - parser->token);
}

static void read_token(struct parser *parser)
{
	const char *at = parser->token;
	parser->kind = at == parser->end ? END : FIXED;
	parser->size = at < parser->end;
	if (strspn(at, LOWER)) {
		parser->size = strspn(at, LOWER DIGITS "-");
		parser->kind = NAME;
		for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
			if (is(parser, keywords[i]))
				parser->kind = FIXED;
	} else if (strspn(at, DIGITS)) {
		parser->size = strspn(at, DIGITS);
		parser->kind = COUNT;
	} else if (*at == '#') {
		parser->size = 1 + strspn(at + 1, DIGITS "abcdef");
		parser->kind = COLOUR;
		if (parser->size != 4)
			refuse(parser, "a colour has three digits");
	} else if (*at == '\'') {
		read_text(parser);
	}
	for (size_t i = 0; i < sizeof long_marks / sizeof *long_marks; i++)
		if (strncmp(at, long_marks[i], 2) == 0)
			parser->size = 2;
}

static bool advance(struct parser *parser)
{
	const char *at = parser->token + parser->size;
	for (at += strspn(at, " \t\r\n"); *at == '%'; at += strspn(at, " \t\r\n"))
		at += strcspn(at, "\n");
	parser->token = at;
	read_token(parser);
	return true;
}

static bool take(struct parser *parser, const char *fixed)
{
	return parser->kind == FIXED && is(parser, fixed) && advance(parser);
}

static bool take_kind(struct parser *parser, enum kind kind)
{
	return parser->kind == kind && advance(parser);
}

static void need(const struct parser *parser, bool found)
{
	if (!found)
		refuse(parser, "unexpected token");
}

static void parse_choice(struct parser *parser);

static void parse_when(struct parser *parser)
{
	need(parser, take_kind(parser, NAME) && (take(parser, "==") || take(parser, "!=")) &&
	                     take_kind(parser, COUNT) && take(parser, "yield"));
	parse_choice(parser);
	if (take(parser, "otherwise"))
		parse_choice(parser);
	need(parser, take(parser, "done"));
}

static void parse_atom(struct parser *parser)
{
	while (take(parser, "flip"))
		;
	if (take_kind(parser, NAME)) {
		if (!take(parser, "("))
			return;
		do
			parse_choice(parser);
		while (take(parser, ","));
		need(parser, take(parser, ")"));
	} else if (take(parser, "<")) {
		parse_choice(parser);
		need(parser, take(parser, ">"));
	} else if (take(parser, "[")) {
		while (take_kind(parser, COUNT))
			need(parser, !take(parser, "..") || take_kind(parser, COUNT));
		need(parser, take(parser, "]"));
	} else if (take(parser, "when")) {
		parse_when(parser);
	} else {
		need(parser, take_kind(parser, COLOUR) || take_kind(parser, TEXT));
	}
}

static void parse_choice(struct parser *parser)
{
	need(parser, parser->depth++ < MAX_DEPTH);
	do {
		parse_atom(parser);
		need(parser, !take(parser, "*") || take_kind(parser, COUNT));
	} while (take(parser, "~") || take(parser, "|"));
	parser->depth--;
}

static void parse_names(struct parser *parser, const char *separator)
{
	do
		need(parser, take_kind(parser, NAME));
	while (take(parser, separator));
}

static void parse_item(struct parser *parser)
{
	if (take(parser, "motif")) {
		need(parser, take_kind(parser, NAME));
		if (take(parser, "(")) {
			parse_names(parser, ",");
			need(parser, take(parser, ")"));
		}
		need(parser, take(parser, "=>"));
		parse_choice(parser);
	} else {
		need(parser, take(parser, "weave"));
		parse_choice(parser);
		if (take(parser, "upon"))
			parse_names(parser, "&");
	}
	need(parser, take(parser, "."));
}

int main(void)
{
	static char text[65536];
	size_t size = fread(text, 1, sizeof text - 1, stdin);
	struct parser parser = { .text = text, .end = text + size, .token = text };
	advance(&parser);
	do
		parse_item(&parser);
	while (parser.kind != END);
	return 0;
}
