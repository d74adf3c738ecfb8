#include "grammar/cfg/read.h"

#include <jansson.h>
#include <stdlib.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"

#define START_KEY "<start>"
#define MAX_SHOWN_BYTES 80

struct reader {
	struct grammar *grammar;
	json_t *root;
	json_t *numbers; /* from each key to its rule's number */
	const char *name;
	struct buffer scratch;
	struct error *err;
};

static const char *shown(struct reader *reader, const char *text)
{
	reader->scratch.size = 0;
	escape_for_display(&reader->scratch, bytes_of_string(text), MAX_SHOWN_BYTES);
	return buffer_string(&reader->scratch);
}

static bool refuse(struct reader *reader, const char *key, const char *problem)
{
	return fail(reader->err, "%s: the rule %s %s", reader->name, shown(reader, key), problem);
}

static void forget(json_t *keys, const json_t *symbol)
{
	if (json_is_string(symbol))
		json_object_deln(keys, json_string_value(symbol), json_string_length(symbol));
}

/* The key that no rule mentions, if there is exactly one. */
static const char *find_unmentioned(json_t *root)
{
	json_t *left = json_copy(root);
	for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
		json_t *alternatives = json_object_iter_value(at);
		for (size_t i = 0; i < json_array_size(alternatives); i++) {
			json_t *symbols = json_array_get(alternatives, i);
			for (size_t k = 0; k < json_array_size(symbols); k++)
				forget(left, json_array_get(symbols, k));
		}
	}
	const char *key = NULL;
	if (json_object_size(left) == 1)
		key = json_object_iter_key(
			json_object_iter_at(root, json_object_iter_key(json_object_iter(left))));
	json_decref(left);
	return key;
}

/* Grammar-Mutator itself generates from the first key. */
static const char *find_start(json_t *root)
{
	const char *start = json_object_get(root, START_KEY) ? START_KEY : find_unmentioned(root);
	for (void *at = json_object_iter(root); at && !start; at = json_object_iter_next(root, at))
		if (strcasecmp(json_object_iter_key(at), START_KEY) == 0)
			start = json_object_iter_key(at);
	return start ? start : json_object_iter_key(json_object_iter(root));
}

static void declare(struct reader *reader, const char *key)
{
	if (!json_object_get(reader->numbers, key))
		json_object_set_new(reader->numbers, key,
		                    json_integer(grammar_add_rule(reader->grammar, key).id));
}

/* jansson gives UTF-8. Each character stands for one byte, unless one is above U+00FF. */
static bool decode_latin1(const json_t *string, struct buffer *bytes)
{
	const uint8_t *text = (const uint8_t *)json_string_value(string);
	bytes->size = 0;
	for (size_t i = 0; i < json_string_length(string); i++) {
		uint8_t byte = text[i];
		if (byte > 0xc3)
			return false;
		if (byte >= 0x80)
			byte = (uint8_t)(byte << 6 | (text[++i] & 0x3f));
		buffer_append_byte(bytes, byte);
	}
	return true;
}

static bool read_symbol(struct reader *reader, const char *key, const json_t *string,
                        struct symbol *symbol)
{
	if (!json_is_string(string))
		return refuse(reader, key, "has a symbol that is not a string");
	const json_t *number = json_object_getn(reader->numbers, json_string_value(string),
	                                        json_string_length(string));
	if (number)
		*symbol = symbol_of_rule((size_t)json_integer_value(number));
	else if (decode_latin1(string, &reader->scratch))
		*symbol = grammar_text(reader->grammar, buffer_view(&reader->scratch));
	else
		*symbol = grammar_text(reader->grammar,
		                       (struct bytes){ (const uint8_t *)json_string_value(string),
		                                       json_string_length(string) });
	return true;
}

static bool read_alternative(struct reader *reader, size_t rule, const json_t *list)
{
	const char *key = reader->grammar->rules[rule].name;
	if (!json_is_array(list))
		return refuse(
			reader, key,
			"has an alternative that is not a list; write [[\"a\", \"<b>\"], []]");
	size_t count = json_array_size(list);
	struct symbol *symbols = alloc_zeroed(count + 1, sizeof *symbols);
	bool ok = true;
	for (size_t i = 0; ok && i < count; i++)
		ok = read_symbol(reader, key, json_array_get(list, i), &symbols[i]);
	if (ok)
		grammar_add(reader->grammar, rule, symbols, count);
	free(symbols);
	return ok;
}

static bool read_rule(struct reader *reader, size_t rule)
{
	const char *key = reader->grammar->rules[rule].name;
	const json_t *alternatives = json_object_get(reader->root, key);
	if (json_array_size(alternatives) == 0)
		return refuse(reader, key, "needs a list of alternatives; [[]] is the empty text");
	for (size_t i = 0; i < json_array_size(alternatives); i++)
		if (!read_alternative(reader, rule, json_array_get(alternatives, i)))
			return false;
	return true;
}

/* Names the endless rule that is furthest from the root, since the others wait for it. */
static bool check_ends(struct reader *reader)
{
	size_t count;
	uint32_t *order = grammar_reachable(reader->grammar, &count);
	struct shortest *shortest = grammar_shortest(reader->grammar);
	while (count > 0 && shortest[order[count - 1]].size != GRAMMAR_ENDLESS)
		count--;
	bool ok = count == 0 || refuse(reader, reader->grammar->rules[order[count - 1]].name,
	                               "never ends; give it an alternative with no recursion");
	free(shortest);
	free(order);
	return ok;
}

static void strip_brackets(char *name)
{
	size_t size = strlen(name);
	if (size > 2 && name[0] == '<' && name[size - 1] == '>') {
		memmove(name, name + 1, size - 2);
		name[size - 2] = '\0';
	}
}

static bool read_rules(struct reader *reader)
{
	json_t *root = reader->root;
	if (json_object_size(root) == 0)
		return fail(reader->err, "%s holds no rules; a grammar looks like %s", reader->name,
		            "{\"<start>\": [[\"a\"], [\"b\"]]}");
	if (json_object_size(root) > GRAMMAR_MAX_RULES)
		return fail(reader->err, "%s is over the limit of %d rules", reader->name,
		            GRAMMAR_MAX_RULES);
	declare(reader, find_start(root));
	for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at))
		declare(reader, json_object_iter_key(at));
	for (size_t rule = 0; rule < reader->grammar->rule_count; rule++)
		if (!read_rule(reader, rule))
			return false;
	if (!check_ends(reader))
		return false;
	for (size_t rule = 0; rule < reader->grammar->rule_count; rule++)
		strip_brackets(reader->grammar->rules[rule].name);
	return true;
}

bool grammar_parse(struct grammar *grammar, struct bytes text, const char *name, struct error *err)
{
	if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
		text = bytes_slice(text, 3, text.size);
	if (text.size == 0)
		return fail(err, "%s is empty; bfuzz learn writes a grammar", name);
	json_error_t problem;
	struct reader reader = { .grammar = grammar, .name = name, .err = err };
	reader.root = json_loadb((const char *)text.data, text.size,
	                         JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
	reader.numbers = json_object();
	bool ok = reader.root ? read_rules(&reader)
	                      : fail(err, "%s:%d: not a grammar in JSON: %s", name, problem.line,
	                             shown(&reader, problem.text));
	json_decref(reader.numbers);
	json_decref(reader.root);
	buffer_finish(&reader.scratch);
	return ok;
}

bool grammar_load(struct grammar *grammar, const char *path, struct error *err)
{
	struct buffer text = { 0 };
	bool ok = file_read(path, GRAMMAR_MAX_FILE_BYTES, &text, err) &&
	          grammar_parse(grammar, buffer_view(&text), path, err);
	buffer_finish(&text);
	return ok;
}
