#include "grammar/cfg/write.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/escape.h"

#define BNF_COLUMNS 80

struct grammar_writer {
	const struct grammar *grammar;
	struct buffer *text;
	uint32_t *order;
	size_t count;
	char **names;        /* by rule, each different */
	size_t *set_numbers; /* by set, from 1; 0 until it has been mentioned */
	size_t sets_mentioned;
};

/* Rules that share a name are numbered in the order that they are printed. */
static void name_rules(struct grammar_writer *writer)
{
	struct hash_map totals = { 0 }, used = { 0 };
	for (size_t i = 0; i < writer->count; i++) {
		const char *name = writer->grammar->rules[writer->order[i]].name;
		++*hash_map_at(&totals, bytes_hash(bytes_of_string(name), 0));
	}
	for (size_t i = 0; i < writer->count; i++) {
		const char *name = writer->grammar->rules[writer->order[i]].name;
		uint64_t key = bytes_hash(bytes_of_string(name), 0);
		size_t number = ++*hash_map_at(&used, key);
		writer->names[writer->order[i]] = *hash_map_at(&totals, key) == 1
		                                          ? alloc_format("%s", name)
		                                          : alloc_format("%s_%zu", name, number);
	}
	hash_map_finish(&totals);
	hash_map_finish(&used);
}

static void writer_init(struct grammar_writer *writer, const struct grammar *grammar,
                        struct buffer *text)
{
	*writer = (struct grammar_writer){ .grammar = grammar, .text = text };
	writer->order = grammar_reachable(grammar, &writer->count);
	writer->names = alloc_zeroed(grammar->rule_count + 1, sizeof *writer->names);
	writer->set_numbers = alloc_zeroed(grammar->set_count + 1, sizeof *writer->set_numbers);
	name_rules(writer);
}

static void writer_finish(struct grammar_writer *writer)
{
	for (size_t i = 0; i < writer->count; i++)
		free(writer->names[writer->order[i]]);
	free(writer->names);
	free(writer->set_numbers);
	free(writer->order);
}

static void put(struct grammar_writer *writer, const char *text)
{
	buffer_append(writer->text, bytes_of_string(text));
}

static size_t set_number(struct grammar_writer *writer, size_t set)
{
	if (writer->set_numbers[set] == 0)
		writer->set_numbers[set] = ++writer->sets_mentioned;
	return writer->set_numbers[set];
}

static void put_json_symbol(struct grammar_writer *writer, struct symbol symbol)
{
	if (symbol.kind == SYMBOL_RULE) {
		buffer_append_format(writer->text, "\"<%s>\"", writer->names[symbol.id]);
	} else if (symbol.kind == SYMBOL_SET) {
		buffer_append_format(writer->text, "\"<bytes_%zu>\"",
		                     set_number(writer, symbol.id));
	} else {
		struct bytes text = writer->grammar->texts.items[symbol.id];
		/* In two pieces, a text such as <b> cannot be taken for a key. */
		if (text.size > 2 && text.data[0] == '<' && text.data[text.size - 1] == '>') {
			put(writer, "\"<\", ");
			text = bytes_slice(text, 1, text.size);
		}
		escape_quoted(writer->text, text, ESCAPE_JSON);
	}
}

static void put_json_rule(struct grammar_writer *writer, size_t number)
{
	const struct rule *rule = &writer->grammar->rules[number];
	buffer_append_format(writer->text, "  \"<%s>\": [", writer->names[number]);
	for (size_t i = 0; i < rule->count; i++) {
		put(writer, i ? ",\n    [" : "\n    [");
		for (size_t at = 0; at < rule->alternatives[i].count; at++) {
			put(writer, at ? ", " : "");
			put_json_symbol(writer, rule->alternatives[i].symbols[at]);
		}
		put(writer, "]");
	}
	put(writer, "\n  ]");
}

static void put_json_set(struct grammar_writer *writer, size_t set)
{
	uint8_t members[BYTE_VALUES];
	unsigned count = byte_set_list(&writer->grammar->sets[set], members);
	buffer_append_format(writer->text, ",\n  \"<bytes_%zu>\": [", set_number(writer, set));
	for (unsigned i = 0; i < count; i++) {
		put(writer, i ? ", [" : "[");
		escape_quoted(writer->text, (struct bytes){ &members[i], 1 }, ESCAPE_JSON);
		put(writer, "]");
	}
	put(writer, "]");
}

void grammar_print_json(const struct grammar *grammar, struct buffer *text)
{
	struct grammar_writer writer;
	writer_init(&writer, grammar, text);
	put(&writer, "{\n");
	for (size_t i = 0; i < writer.count; i++) {
		put(&writer, i ? ",\n" : "");
		put_json_rule(&writer, writer.order[i]);
	}
	for (size_t set = 0; set < grammar->set_count; set++)
		if (writer.set_numbers[set])
			put_json_set(&writer, set);
	put(&writer, "\n}\n");
	writer_finish(&writer);
}

/* In Nautilus a backslash escapes a brace, but cannot itself be escaped. So it has a rule. */
static void put_nautilus_text(struct grammar_writer *writer, struct bytes text)
{
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '\\') {
			put(writer, "{Backslash}");
			continue;
		}
		put(writer, text.data[i] == '{' || text.data[i] == '}' ? "\\\\" : "");
		escape_append(writer->text, bytes_slice(text, i, i + 1), ESCAPE_C, "\"");
	}
}

static void put_nautilus_name(struct grammar_writer *writer, size_t rule)
{
	for (const char *letter = writer->names[rule]; *letter; letter++)
		buffer_append_byte(writer->text, to_upper((uint8_t)*letter));
}

static void put_nautilus_alternative(struct grammar_writer *writer, size_t rule,
                                     const struct alternative *alternative)
{
	put(writer, "ctx.rule(\"");
	put_nautilus_name(writer, rule);
	put(writer, "\", b\"");
	for (size_t at = 0; at < alternative->count; at++) {
		struct symbol symbol = alternative->symbols[at];
		if (symbol.kind == SYMBOL_TEXT) {
			put_nautilus_text(writer, writer->grammar->texts.items[symbol.id]);
		} else if (symbol.kind == SYMBOL_SET) {
			buffer_append_format(writer->text, "{BYTES_%zu}",
			                     set_number(writer, symbol.id));
		} else {
			put(writer, "{");
			put_nautilus_name(writer, symbol.id);
			put(writer, "}");
		}
	}
	put(writer, "\")\n");
}

static void put_nautilus_set(struct grammar_writer *writer, size_t set)
{
	uint8_t members[BYTE_VALUES];
	unsigned count = byte_set_list(&writer->grammar->sets[set], members);
	for (unsigned i = 0; i < count; i++) {
		buffer_append_format(writer->text, "ctx.rule(\"BYTES_%zu\", b\"",
		                     set_number(writer, set));
		put_nautilus_text(writer, (struct bytes){ &members[i], 1 });
		put(writer, "\")\n");
	}
}

void grammar_print_nautilus(const struct grammar *grammar, struct buffer *text)
{
	struct grammar_writer writer;
	writer_init(&writer, grammar, text);
	for (size_t i = 0; i < writer.count; i++) {
		const struct rule *rule = &grammar->rules[writer.order[i]];
		for (size_t k = 0; k < rule->count; k++)
			put_nautilus_alternative(&writer, writer.order[i], &rule->alternatives[k]);
	}
	for (size_t set = 0; set < grammar->set_count; set++)
		if (writer.set_numbers[set])
			put_nautilus_set(&writer, set);
	put(&writer, "ctx.rule(\"Backslash\", b\"\\\\\")\n");
	writer_finish(&writer);
}

static void put_range_end(struct grammar_writer *writer, uint8_t byte)
{
	escape_append(writer->text, (struct bytes){ &byte, 1 }, ESCAPE_C, "]^-");
}

/* As in a regular expression, and negated where that is shorter. */
static void put_ranges(struct grammar_writer *writer, const struct byte_set *set)
{
	uint8_t members[BYTE_VALUES];
	unsigned count = byte_set_list(set, members);
	bool negated = count > BYTE_VALUES * 3 / 4 && count < BYTE_VALUES;
	put(writer, negated ? "[^" : "[");
	for (unsigned first = 0; first < BYTE_VALUES; first++) {
		if (byte_set_has(set, first) == negated)
			continue;
		unsigned last = first;
		while (last + 1 < BYTE_VALUES && byte_set_has(set, last + 1) != negated)
			last++;
		put_range_end(writer, (uint8_t)first);
		if (last > first + 1) {
			put(writer, "-");
			put_range_end(writer, (uint8_t)last);
			first = last;
		}
	}
	put(writer, "]");
}

static void put_bnf_alternative(struct grammar_writer *writer,
                                const struct alternative *alternative)
{
	put(writer, alternative->count ? "" : " \"\"");
	for (size_t at = 0; at < alternative->count; at++) {
		struct symbol symbol = alternative->symbols[at];
		put(writer, " ");
		if (symbol.kind == SYMBOL_RULE)
			buffer_append_format(writer->text, "<%s>", writer->names[symbol.id]);
		else if (symbol.kind == SYMBOL_SET)
			put_ranges(writer, &writer->grammar->sets[symbol.id]);
		else
			escape_quoted(writer->text, writer->grammar->texts.items[symbol.id],
			              ESCAPE_C);
	}
}

static void put_bnf_rule(struct grammar_writer *writer, size_t number)
{
	const struct rule *rule = &writer->grammar->rules[number];
	struct buffer *text = writer->text;
	size_t line_start = text->size;
	buffer_append_format(text, "<%s> ::=", writer->names[number]);
	int indent = (int)(text->size - line_start) - 1;
	for (size_t i = 0; i < rule->count; i++) {
		size_t start = text->size;
		put(writer, i ? " |" : "");
		put_bnf_alternative(writer, &rule->alternatives[i]);
		if (i > 0 && text->size - line_start > BNF_COLUMNS) {
			text->size = start;
			line_start = start + 1;
			buffer_append_format(text, "\n%*s|", indent, "");
			put_bnf_alternative(writer, &rule->alternatives[i]);
		}
	}
	put(writer, "\n");
}

void grammar_print_bnf(const struct grammar *grammar, struct buffer *text)
{
	struct grammar_writer writer;
	writer_init(&writer, grammar, text);
	/* The structure first, and then the tokens. */
	for (int kept = 0; kept <= 1; kept++)
		for (size_t i = 0; i < writer.count; i++)
			if (grammar->rules[writer.order[i]].keep == kept)
				put_bnf_rule(&writer, writer.order[i]);
	writer_finish(&writer);
}
