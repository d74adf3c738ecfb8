#include "tests/grammar/language.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/cfg/read.h"

#define POSITIONS 32

struct grammar grammar_of(const char *text)
{
	char *json = alloc_format("%s", text);
	for (char *quote; (quote = strchr(json, '`'));)
		*quote = '"';
	struct grammar grammar = { 0 };
	struct error err;
	cr_assert(grammar_parse(&grammar, bytes_of_string(json), "test", &err), "%s", err.message);
	free(json);
	return grammar;
}

struct grammar random_grammar(struct rng *rng, const char *const *texts, size_t text_count,
                              bool allow_empty)
{
	struct grammar grammar = { 0 };
	size_t rules = 1 + rng_below(rng, 4);
	grammar_add_rule(&grammar, "start");
	grammar_add(&grammar, GRAMMAR_START, (struct symbol[]){ symbol_of_rule(1) }, 1);
	for (size_t rule = 1; rule <= rules; rule++) {
		grammar_add_rule(&grammar, "rule");
		for (size_t i = 0, count = 2 + rng_below(rng, 3); i < count; i++) {
			struct symbol symbols[3];
			size_t size = allow_empty ? rng_below(rng, 4) : 1 + rng_below(rng, 3);
			for (size_t at = 0; at < size; at++) {
				/* A lone rule is a later one, so that those form no ring. */
				size_t first = size == 1 ? rule + 1 : 1;
				const char *text = texts[rng_below(rng, text_count)];
				symbols[at] =
					i > 0 && first <= rules && rng_one_in(rng, 2)
						? symbol_of_rule(first +
				                                 rng_below(rng, rules + 1 - first))
						: grammar_text(&grammar, bytes_of_string(text));
			}
			grammar_add(&grammar, rule, symbols, size);
		}
	}
	return grammar;
}

struct derivation {
	const struct grammar *grammar;
	struct bytes text;
	bool as_prefix;
	uint32_t (*ends)[POSITIONS]; /* by rule and start, as bits */
};

static uint32_t ends_of(const struct derivation *derivation, struct symbol symbol, size_t start)
{
	struct bytes rest = bytes_slice(derivation->text, start, derivation->text.size);
	if (symbol.kind == SYMBOL_RULE)
		return derivation->ends[symbol.id][start];
	if (symbol.kind == SYMBOL_SET && rest.size == 0)
		return (uint32_t)derivation->as_prefix << start;
	if (symbol.kind == SYMBOL_SET)
		return (uint32_t)byte_set_has(&derivation->grammar->sets[symbol.id], rest.data[0])
		       << (start + 1);
	struct bytes text = derivation->grammar->texts.items[symbol.id];
	size_t size = size_min(text.size, rest.size);
	bool matches = (size == text.size || derivation->as_prefix) &&
	               bytes_equal(bytes_slice(text, 0, size), bytes_slice(rest, 0, size));
	return (uint32_t)matches << (start + size);
}

static bool extend(struct derivation *derivation, size_t rule, size_t start)
{
	uint32_t before = derivation->ends[rule][start];
	const struct rule *of = &derivation->grammar->rules[rule];
	for (size_t i = 0; i < of->count; i++) {
		uint32_t reached = UINT32_C(1) << start;
		for (size_t at = 0; at < of->alternatives[i].count; at++) {
			uint32_t from = reached;
			for (reached = 0; from; from &= from - 1)
				reached |= ends_of(derivation, of->alternatives[i].symbols[at],
				                   (size_t)__builtin_ctz(from));
		}
		derivation->ends[rule][start] |= reached;
	}
	return derivation->ends[rule][start] != before;
}

bool derives(const struct grammar *grammar, struct bytes text, bool as_prefix)
{
	struct derivation derivation = {
		grammar, text, as_prefix, alloc_zeroed(grammar->rule_count, sizeof *derivation.ends)
	};
	for (size_t start = text.size + 1; start-- > 0;) {
		for (bool changed = true; changed;) {
			changed = false;
			for (size_t rule = grammar->rule_count; rule-- > 0;)
				changed |= extend(&derivation, rule, start);
		}
	}
	bool whole = derivation.ends[GRAMMAR_START][0] >> text.size & 1;
	free(derivation.ends);
	return whole;
}

struct bytes_list all_texts(const char *alphabet, size_t max_len)
{
	struct bytes_list texts = { 0 };
	bytes_list_add(&texts, (struct bytes){ 0 });
	for (size_t i = 0; i < texts.count && texts.items[i].size < max_len; i++) {
		for (const char *byte = alphabet; *byte; byte++) {
			char *longer =
				alloc_format("%s%c", (const char *)texts.items[i].data, *byte);
			bytes_list_add(&texts, bytes_of_string(longer));
			free(longer);
		}
	}
	return texts;
}

/* `marks` is 1 for the rules on the way here, and 2 for those that are cleared. */
static bool meets_itself(const struct grammar *grammar, const struct shortest *shortest,
                         size_t rule, uint8_t *marks)
{
	if (marks[rule])
		return marks[rule] == 1;
	marks[rule] = 1;
	for (size_t i = 0; i < grammar->rules[rule].count; i++) {
		const struct alternative *alternative = &grammar->rules[rule].alternatives[i];
		for (size_t at = 0; at < alternative->count; at++) {
			struct symbol symbol = alternative->symbols[at];
			if (symbol.kind == SYMBOL_RULE &&
			    meets_itself(grammar, shortest, symbol.id, marks))
				return true;
			if (symbol.kind != SYMBOL_RULE || shortest[symbol.id].size > 0)
				break;
		}
	}
	marks[rule] = 2;
	return false;
}

bool is_left_recursive(const struct grammar *grammar)
{
	size_t count;
	uint32_t *order = grammar_reachable(grammar, &count);
	struct shortest *shortest = grammar_shortest(grammar);
	uint8_t *marks = alloc_zeroed(grammar->rule_count, 1);
	bool found = false;
	for (size_t i = 0; i < count && !found; i++)
		found = meets_itself(grammar, shortest, order[i], marks);
	free(marks);
	free(shortest);
	free(order);
	return found;
}

static bool validate(void *context, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	struct pretend_target *target = context;
	target->runs += count;
	if (target->max_runs && target->runs > target->max_runs)
		return false;
	for (size_t i = 0; i < count; i++)
		verdicts[i] = (struct verdict){ .kind = target->judge(target->context, inputs[i]),
			                        .index = VERDICT_NO_INDEX };
	return true;
}

struct validator pretend_validator(struct pretend_target *target)
{
	return (struct validator){ validate, .context = target };
}
