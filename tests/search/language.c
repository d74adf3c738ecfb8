#include "language.h"

#include "base/ascii.h"
#include "trial.h"
#include <criterion/criterion.h>

#define MAX_LEXEMES 1024
#define MAX_NESTING 40
#define MAX_EFFORT 20000
#define NO_MATCH SIZE_MAX

struct parse {
	const struct language *language;
	struct bytes input;
	struct lexeme {
		const char *item; /* NULL for a bad one, or one that the input ends in */
		size_t start;
	} lexemes[MAX_LEXEMES];
	size_t count;
	bool ends_open;
	size_t furthest;
	size_t expected;
	size_t effort;
	size_t depth;
	bool crashes;
};

static bool is_rule(const char *item)
{
	return is_upper((uint8_t)item[0]) && !is_upper((uint8_t)item[1]);
}

static bool ends_alternative(const char *item)
{
	return item[0] == '\0' || strcmp(item, "|") == 0;
}

bool language_is_token(const char *item)
{
	return !ends_alternative(item) && !is_upper((uint8_t)item[0]);
}

void language_compile(struct language *language, const char *grammar)
{
	while (*grammar) {
		language->rule_starts[grammar[0] - 'A'] = language->item_count;
		for (grammar += strlen("S ="); *grammar != '\n';) {
			size_t size = strcspn(++grammar, " \n");
			cr_assert_lt(language->item_count + 2, LANGUAGE_MAX_ITEMS);
			memcpy(language->items[language->item_count++], grammar, size);
			grammar += size;
		}
		language->item_count++;
		grammar++;
	}
	for (size_t i = language->item_count; i-- > 0;) {
		uint16_t *first = &language->first_token[(uint8_t)language->items[i][0]];
		language->next_token[i] = *first;
		*first = language_is_token(language->items[i]) ? (uint16_t)(i + 1) : *first;
	}
}

static bool has_at(struct bytes input, size_t at, const char *text)
{
	return text && at < input.size && input.data[at] == (uint8_t)text[0] &&
	       strlen(text) <= input.size - at && memcmp(input.data + at, text, strlen(text)) == 0;
}

static const char *read_string(struct parse *parse, size_t *at)
{
	const struct language *language = parse->language;
	size_t digits_due = 0;
	bool escaped = false;
	while (++*at < parse->input.size) {
		char byte = (char)parse->input.data[*at];
		if (digits_due > 0
		            ? !is_digit((uint8_t)byte)
		            : escaped && byte != 'n' && byte != 'u' && byte != language->quote)
			return NULL;
		if (!escaped && byte == language->quote) {
			++*at;
			return "STRING";
		}
		digits_due = escaped && byte == 'u' ? 4 : digits_due - (digits_due > 0);
		escaped = !escaped && byte == language->escape;
	}
	parse->ends_open = true;
	return "STRING";
}

static const char *read_lexeme(struct parse *parse, size_t *at)
{
	const struct language *language = parse->language;
	size_t start = *at;
	uint8_t first = parse->input.data[start];
	if (language->quote && first == (uint8_t)language->quote)
		return read_string(parse, at);
	while (*at < parse->input.size &&
	       (is_digit(first) ? is_digit : is_letter)(parse->input.data[*at]))
		++*at;
	while (is_letter(first) && language->name_marks && *at < parse->input.size &&
	       (is_letter(parse->input.data[*at]) ||
	        (parse->input.data[*at] && strchr(language->name_marks, parse->input.data[*at]))))
		++*at;
	if (is_digit(first))
		return "NUMBER";
	const char *found = is_letter(first) ? "NAME" : NULL;
	for (size_t i = language->first_token[first]; i > 0; i = language->next_token[i - 1]) {
		const char *item = language->items[i - 1];
		if (has_at(parse->input, start, item) && start + strlen(item) >= *at) {
			if (is_letter(first) && start + strlen(item) > *at)
				continue;
			found = item;
			*at = start + strlen(item);
		}
	}
	return found;
}

static void read_lexemes(struct parse *parse)
{
	const struct language *language = parse->language;
	for (size_t at = 0; at < parse->input.size && parse->count < MAX_LEXEMES;) {
		if (is_space(parse->input.data[at])) {
			at++;
		} else if (has_at(parse->input, at, language->comment_opener)) {
			at += strlen(language->comment_opener);
			while (at < parse->input.size &&
			       !has_at(parse->input, at, language->comment_closer))
				at++;
			parse->ends_open = at == parse->input.size;
			at += strlen(language->comment_closer);
		} else {
			struct lexeme *lexeme = &parse->lexemes[parse->count++];
			lexeme->start = at;
			lexeme->item = read_lexeme(parse, &at);
			if (language->needs_spaces && at < parse->input.size &&
			    !is_space(parse->input.data[at]))
				lexeme->item = NULL;
			if (!lexeme->item)
				return;
		}
	}
}

static size_t match_rule(struct parse *parse, char rule, size_t at, size_t crash_depth);

static size_t match_item(struct parse *parse, size_t index, size_t at, size_t crash_depth)
{
	const char *item = parse->language->items[index];
	if (is_rule(item)) {
		size_t end = match_rule(parse, item[0], at, crash_depth);
		while (item[1] == '*' && end != NO_MATCH && end > at)
			end = match_rule(parse, item[0], at = end, crash_depth);
		return item[1] && end == NO_MATCH ? at : end;
	}
	if (at < parse->count && parse->lexemes[at].item && parse->lexemes[at].item[0] == item[0] &&
	    strcmp(parse->lexemes[at].item, item) == 0)
		return at + 1;
	if (at >= parse->furthest) {
		parse->furthest = at;
		parse->expected = index;
	}
	return NO_MATCH;
}

static size_t match_rule(struct parse *parse, char rule, size_t at, size_t crash_depth)
{
	const struct language *language = parse->language;
	if (parse->depth == MAX_NESTING || ++parse->effort > MAX_EFFORT)
		return NO_MATCH;
	parse->depth++;
	size_t end = NO_MATCH;
	for (size_t i = language->rule_starts[rule - 'A']; end == NO_MATCH; i++) {
		const char *step = crash_depth < 3 ? language->crash_path[crash_depth] : NULL;
		size_t depth = crash_depth + (step && strcmp(language->items[i], step) == 0);
		for (end = at; !ends_alternative(language->items[i]); i++)
			end = end == NO_MATCH ? end : match_item(parse, i, end, depth);
		parse->crashes |= end != NO_MATCH && depth == 3;
		if (language->items[i][0] == '\0')
			break;
	}
	parse->depth--;
	return end;
}

static void start_parse(struct parse *parse, const struct language *language, struct bytes input)
{
	parse->language = language;
	parse->input = input;
	parse->count = parse->furthest = parse->expected = parse->effort = parse->depth = 0;
	parse->ends_open = parse->crashes = false;
	read_lexemes(parse);
}

bool language_uses(const struct language *language, struct bytes input, const char *token)
{
	struct parse parse;
	start_parse(&parse, language, input);
	for (size_t i = 0; i < parse.count; i++)
		if (parse.lexemes[i].item && strcmp(parse.lexemes[i].item, token) == 0)
			return true;
	return false;
}

struct verdict language_judge(const void *context, struct bytes input)
{
	const struct language *language = context;
	struct parse parse;
	start_parse(&parse, language, input);
	size_t end = match_rule(&parse, 'S', 0, 0);
	if (end == parse.count && !parse.ends_open) {
		if (language->hang_word && language_uses(language, input, language->hang_word))
			return verdict_of(VERDICT_HANG);
		return verdict_of(parse.crashes ? VERDICT_CRASH : VERDICT_COMPLETE);
	}
	size_t reached = end == NO_MATCH ? parse.furthest : size_max(parse.furthest, end);
	bool viable = reached == parse.count || language->feedback == TELLS_NOTHING;
	struct verdict verdict = verdict_of(viable ? VERDICT_INCOMPLETE : VERDICT_INCORRECT);
	if (language->feedback == TELLS_POSITION) {
		verdict.index = viable ? VERDICT_NO_INDEX : parse.lexemes[reached].start;
		verdict.signature = bytes_hash(bytes_of_string(language->items[parse.expected]),
		                               parse.ends_open);
	}
	return verdict;
}
