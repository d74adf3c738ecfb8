/* Depot's parser, and its main.
 *
 *   statement  let NAME = e ;   put NAME [ e ] = e ;   drop NAME ;   show e ;   give e ;   e ;
 *              when e block [ else block ]   repeat e block   last block
 *              task NAME ( NAME , ... ) block
 *   e          operands joined by  == < ..  + - <<  * / %,  each with - or ! before it and any of
 *              [ e ]  [ e : e ]  ( e , ... )  after it
 *   operand    12  0x1f  'text'  NAME  BUILTIN ( e , ... )  ( e )  [ e , ... ]  { NAME : e , ... }
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bugs.h"

enum {
	MAX_SOURCE_BYTES = 4096,
	MAX_DEPTH = 40,
	MAX_DIGITS = 9,
	MAX_HEX_DIGITS = 8,
};

static const char *const keywords[] = {
	"let", "put", "drop", "show", "give", "when", "else", "repeat", "last", "task", NULL,
};
static const char *const builtins[] = {
	"size", "trim", "spell", "peek",   "spool", "least", "most",
	"sort", "seal", "open",  "format", "pad",   NULL,
};
static const char *const operators[][4] = { { "==", "..", "<" },
	                                    { "+", "-", "<<" },
	                                    { "*", "/", "%" } };

static const char *start, *at, *end;
static int depth;

void *depot_allocate(size_t size)
{
	void *memory = calloc(1, size);
	if (!memory)
		exit(2);
	return memory;
}

static _Noreturn void reject(const char *complaint, const char *detail)
{
	int line = 1, column = 1;
	for (const char *byte = start; byte < at; byte++) {
		line += *byte == '\n';
		column = *byte == '\n' ? 1 : column + 1;
	}
	fprintf(stderr, "depot: line %d, column %d: %s%s%s\n", line, column, complaint, detail,
	        at == end ? " at end of input" : "");
	exit(1);
}

static void skip_blanks(void)
{
	for (bool in_comment = false; at < end; at++) {
		in_comment = *at == '#' || (in_comment && *at != '\n');
		if (!in_comment && !isspace((unsigned char)*at))
			break;
	}
}

static bool accept(const char *mark)
{
	skip_blanks();
	if (strncmp(at, mark, strlen(mark)) != 0)
		return false;
	at += strlen(mark);
	return true;
}

static void expect(const char *mark)
{
	if (!accept(mark))
		reject("expected ", mark);
}

static size_t word_size(void)
{
	skip_blanks();
	size_t size = 0;
	while (islower((unsigned char)at[size]) || (size && isdigit((unsigned char)at[size])))
		size++;
	return size;
}

/* The word of the list that comes next, or NULL. */
static const char *next_among(const char *const *words)
{
	size_t size = word_size();
	while (*words && (strlen(*words) != size || memcmp(*words, at, size) != 0))
		words++;
	return *words;
}

static struct node *new_node(enum node_kind kind, const char *word)
{
	struct node *node = depot_allocate(sizeof *node);
	node->kind = kind;
	node->word = word;
	return node;
}

static struct node *add(struct node *parent, struct node *child)
{
	struct node **link = &parent->first;
	while (*link)
		link = &(*link)->next;
	*link = child;
	parent->count++;
	return parent;
}

static void descend(void)
{
	if (++depth > MAX_DEPTH)
		reject("nested too deeply", "");
}

static struct node *parse_name(void)
{
	size_t size = word_size();
	if (!size || next_among(keywords) || next_among(builtins))
		reject("expected a name", "");
	at += size;
	return new_node(NODE_NAME, memcpy(depot_allocate(size + 1), at - size, size));
}

static long parse_digits(int base, int least, int most)
{
	long value = 0;
	int count = 0;
	for (; count < most &&
	       (base == 16 ? isxdigit((unsigned char)*at) : isdigit((unsigned char)*at));
	     count++, at++)
		value = value * base + (*at <= '9' ? *at - '0' : tolower(*at) - 'a' + 10);
	if (count < least)
		reject("expected a digit", "");
	return value;
}

static struct node *parse_text(void)
{
	char *text = depot_allocate((size_t)(end - at) + 1);
	struct node *node = new_node(NODE_TEXT, text);
	while (*at != '\'') {
		if (!isprint((unsigned char)*at))
			reject("unfinished text", "");
		char byte = *at++;
		if (byte == '\\' && *at == 'u') {
			at++;
			long code = parse_digits(16, 4, 4);
			node->number = code > node->number ? code : node->number;
			byte = '?';
		} else if (byte == '\\') {
			if (*at != '\\' && *at != '\'')
				reject("unknown escape", "");
			byte = *at++;
		}
		*text++ = byte;
	}
	at++;
	return node;
}

static struct node *parse_expression(void);

static void parse_value_into(struct node *parent)
{
	add(parent, parse_expression());
}

static void parse_name_into(struct node *parent)
{
	add(parent, parse_name());
}

static void parse_field_into(struct node *parent)
{
	parse_name_into(parent);
	expect(":");
	parse_value_into(parent);
}

static struct node *parse_items(struct node *parent, void (*parse_into)(struct node *),
                                const char *closer)
{
	if (accept(closer))
		return parent;
	do
		parse_into(parent);
	while (accept(","));
	expect(closer);
	return parent;
}

static struct node *parse_operand(void)
{
	const char *builtin = next_among(builtins);
	if (builtin) {
		at += strlen(builtin);
		expect("(");
		return parse_items(new_node(NODE_BUILTIN, builtin), parse_value_into, ")");
	}
	if (word_size())
		return parse_name();
	if (isdigit((unsigned char)*at)) {
		struct node *node = new_node(NODE_NUMBER, "");
		node->number = accept("0x") ? parse_digits(16, 1, MAX_HEX_DIGITS)
		                            : parse_digits(10, 1, MAX_DIGITS);
		return node;
	}
	if (accept("'"))
		return parse_text();
	if (accept("["))
		return parse_items(new_node(NODE_LIST, ""), parse_value_into, "]");
	if (accept("{"))
		return parse_items(new_node(NODE_RECORD, ""), parse_field_into, "}");
	if (!accept("("))
		reject("expected a value", "");
	struct node *inner = parse_expression();
	expect(")");
	return inner;
}

static struct node *parse_suffixes(struct node *node)
{
	for (int levels = 0;; levels++) {
		if (accept("(")) {
			node = parse_items(add(new_node(NODE_CALL, ""), node), parse_value_into,
			                   ")");
		} else if (accept("[")) {
			node = add(new_node(NODE_INDEX, ""), node);
			parse_value_into(node);
			if (accept(":"))
				parse_value_into(node);
			expect("]");
		} else {
			depth -= levels;
			return node;
		}
		descend();
	}
}

static struct node *parse_unary(void)
{
	descend();
	const char *sign = accept("-") ? "-" : accept("!") ? "!" : NULL;
	struct node *node = sign ? add(new_node(NODE_UNARY, sign), parse_unary())
	                         : parse_suffixes(parse_operand());
	depth--;
	return node;
}

static struct node *parse_level(size_t level)
{
	if (level == sizeof operators / sizeof *operators)
		return parse_unary();
	struct node *node = parse_level(level + 1);
	for (int levels = 0;; levels++) {
		const char *const *mark = operators[level];
		while (*mark && !accept(*mark))
			mark++;
		if (!*mark) {
			depth -= levels;
			return node;
		}
		descend();
		node = add(add(new_node(NODE_BINARY, *mark), node), parse_level(level + 1));
	}
}

static struct node *parse_expression(void)
{
	return parse_level(0);
}

static struct node *parse_statement(void);

static struct node *parse_block(void)
{
	struct node *block = new_node(NODE_BLOCK, "");
	expect("{");
	descend();
	while (!accept("}"))
		add(block, parse_statement());
	depth--;
	return block;
}

static bool is(const struct node *statement, const char *keyword)
{
	return strcmp(statement->word, keyword) == 0;
}

static struct node *parse_compound(struct node *node)
{
	if (is(node, "task")) {
		parse_name_into(node);
		expect("(");
		add(node, parse_items(new_node(NODE_LIST, ""), parse_name_into, ")"));
	} else if (!is(node, "last")) {
		parse_value_into(node);
	}
	add(node, parse_block());
	const char *keyword = next_among(keywords);
	if (is(node, "when") && keyword && strcmp(keyword, "else") == 0) {
		at += strlen(keyword);
		add(node, parse_block());
	}
	return node;
}

static struct node *parse_statement(void)
{
	const char *keyword = next_among(keywords);
	struct node *node = new_node(NODE_STATEMENT, keyword ? keyword : "");
	if (is(node, "else"))
		reject("else without when", "");
	at += strlen(node->word);
	if (is(node, "when") || is(node, "repeat") || is(node, "last") || is(node, "task"))
		return parse_compound(node);
	if (is(node, "let") || is(node, "put") || is(node, "drop"))
		parse_name_into(node);
	if (is(node, "put")) {
		expect("[");
		parse_value_into(node);
		expect("]");
	}
	if (is(node, "let") || is(node, "put"))
		expect("=");
	if (!is(node, "drop"))
		parse_value_into(node);
	expect(";");
	return node;
}

struct node *depot_parse(const char *source, size_t size)
{
	start = at = source;
	end = source + size;
	struct node *script = new_node(NODE_BLOCK, "");
	for (skip_blanks(); at < end; skip_blanks())
		add(script, parse_statement());
	return script;
}

int main(void)
{
	static char source[MAX_SOURCE_BYTES + 1];
	size_t size = fread(source, 1, MAX_SOURCE_BYTES, stdin);
	static struct node *script;
	script = depot_parse(source, size);
	depot_run(script);
	return 0;
}
