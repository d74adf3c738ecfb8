/* calls.c: for interpreters. Calls what the target knows by name, looks for members of what it has,
 * and applies its operators, all on values of every kind, so that inputs run as well as parse. */
#include "base/alloc.h"
#include "search/moves/move.h"
#include "search/moves/values.h"

#define MAX_DEPTH 2
#define MAX_ARGUMENTS 3
#define DRAWS 16
#define MAX_RECEIVERS 48

struct calling {
	size_t receivers_tried;
};

static void write_text(struct slate *slate, const char *text)
{
	slate_write(slate, bytes_of_string(text));
}

static bool has_byte_pair(const struct knowledge *knowledge, size_t left, char right)
{
	return corpus_has_pair(&knowledge->corpus, left,
	                       knowledge->vocabulary.byte_symbols[(uint8_t)right]);
}

static const struct region *pick_string(struct knowledge *knowledge)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	for (size_t draw = 0; draw < DRAWS && vocabulary->region_count > 0; draw++) {
		const struct region *region =
			&vocabulary->regions[rng_below(&knowledge->rng, vocabulary->region_count)];
		if (region->opener.size == 1 && region->closer.data[0] == region->opener.data[0])
			return region;
	}
	return NULL;
}

/* A symbol that has stood between the two in valid inputs, or SYMBOL_EDGE. */
static size_t pick_between(struct knowledge *knowledge, size_t left, size_t right, bool is_keyword)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	for (size_t draw = 0; draw < 4 * DRAWS; draw++) {
		size_t symbol = SYMBOL_NEWLINE + 1 +
		                rng_below(&knowledge->rng, vocabulary->count - SYMBOL_NEWLINE - 1);
		size_t kin = symbol_kin(vocabulary, symbol);
		if ((vocabulary->symbols[symbol].kind == KIND_KEYWORD) == is_keyword &&
		    !vocabulary->symbols[symbol].region &&
		    corpus_has_pair(&knowledge->corpus, left, kin) &&
		    corpus_has_pair(&knowledge->corpus, kin, right))
			return symbol;
	}
	return SYMBOL_EDGE;
}

static void write_value(struct knowledge *knowledge, struct slate *slate, size_t depth);

static void write_list(struct knowledge *knowledge, struct slate *slate, size_t depth,
                       const char *brackets)
{
	buffer_append_byte(&slate->text, (uint8_t)brackets[0]);
	size_t count = rng_below(&knowledge->rng, MAX_ARGUMENTS + 1);
	for (size_t i = 0; i < count; i++) {
		write_text(slate, i > 0 ? "," : "");
		if (brackets[0] == '{')
			write_text(slate, rng_one_in(&knowledge->rng, 2) ? "\"a\":"
			                  : i                            ? "\"b\":"
			                                                 : "a:");
		write_value(knowledge, slate, depth + 1);
	}
	buffer_append_byte(&slate->text, (uint8_t)brackets[1]);
}

static void write_string(struct knowledge *knowledge, struct slate *slate, size_t depth)
{
	const struct region *region = pick_string(knowledge);
	size_t way = rng_below(&knowledge->rng, 3);
	if (!region) {
		write_text(slate, "1");
	} else if (way == 0) {
		values_write_region(knowledge, slate, region);
	} else {
		slate_write(slate, snippet_view(&region->opener));
		if (way == 1)
			write_text(slate, "abc");
		else /* for a function that parses its argument */
			write_value(knowledge, slate, depth);
		slate_write(slate, snippet_view(&region->closer));
	}
}

static void write_callee(struct knowledge *knowledge, struct slate *slate)
{
	const struct bytes_list *callees = &knowledge->callees;
	if (callees->count > 0)
		slate_write(slate, callees->items[rng_below(&knowledge->rng, callees->count)]);
}

static void write_value(struct knowledge *knowledge, struct slate *slate, size_t depth)
{
	static const char *const small[] = { "0", "1", "2", "-1", "1.5" };
	struct rng *rng = &knowledge->rng;
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	size_t way = rng_below(rng, depth > MAX_DEPTH ? 5 : 13);
	if (way < 3)
		write_text(slate, small[rng_below(rng, COUNT_OF(small))]);
	else if (way == 3)
		values_write_number(rng, slate);
	else if (way == 4)
		slate_write(slate,
		            symbol_text(vocabulary,
		                        pick_between(knowledge, vocabulary->byte_symbols['('],
		                                     vocabulary->byte_symbols[')'], true)));
	else if (way < 9)
		write_string(knowledge, slate, depth + (depth > 1));
	else if (way < 11)
		write_list(knowledge, slate, depth, way == 9 ? "[]" : "{}");
	else if (way == 11)
		write_callee(knowledge, slate);
	else
		slate_write(slate, corpus_pick(&knowledge->corpus, vocabulary, rng)->text);
}

static void write_expression(struct knowledge *knowledge, struct slate *slate)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	if (rng_one_in(&knowledge->rng, 3)) {
		write_value(knowledge, slate, 1);
		vocabulary_join(vocabulary, slate,
		                symbol_text(vocabulary, pick_between(knowledge, SYMBOL_NAME,
		                                                     SYMBOL_NUMBER, false)));
		write_value(knowledge, slate, 1);
	} else {
		write_callee(knowledge, slate);
		write_list(knowledge, slate, 0, "()");
	}
}

/* An input that uses a name often fails at once for want of it, unless another has given it a
 * value. */
static void write_after_assignment(struct knowledge *knowledge, struct slate *slate)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	slate_write(slate, symbol_text(vocabulary,
	                               pick_between(knowledge, SYMBOL_EDGE, SYMBOL_NAME, true)));
	vocabulary_join(vocabulary, slate, symbol_text(vocabulary, SYMBOL_NAME));
	write_text(slate, "=");
	write_value(knowledge, slate, 1);
	write_text(slate, ";");
	slate_write(slate, corpus_pick(&knowledge->corpus, vocabulary, &knowledge->rng)->text);
}

/* Opens a site after a dot, on a value of each kind and on each known name. */
static void look_for_members(struct knowledge *knowledge, struct calling *calling)
{
	static const char *const values[] = { "\"abc\"", "[1,2,3]", "({})", "(1)" };
	size_t known = size_min(COUNT_OF(values) + knowledge->callees.count, MAX_RECEIVERS);
	for (; calling->receivers_tried < known; calling->receivers_tried++) {
		size_t i = calling->receivers_tried;
		struct snippet before = snippet_of(
			i < COUNT_OF(values) ? bytes_of_string(values[i])
					     : knowledge->callees.items[i - COUNT_OF(values)]);
		snippet_append_byte(&before, '.');
		struct site_plan plan = { .key = bytes_hash(snippet_view(&before), 0),
			                  .before = snippet_view(&before),
			                  .promise = 2 };
		if (is_valid(asker_ask_one(&knowledge->asker, plan.before, bytes_of_string("qzjq"),
		                           NO_BYTES)))
			sites_add(&knowledge->sites, SITE_OF_MEMBER, &plan);
	}
}

static bool calls_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	if (knowledge->callees.count == 0 || !has_byte_pair(knowledge, SYMBOL_NAME, '('))
		return false;
	look_for_members(knowledge, state);
	while (slate->count < SEARCH_BATCH) {
		if (rng_one_in(&knowledge->rng, 3))
			write_after_assignment(knowledge, slate);
		else
			write_expression(knowledge, slate);
		slate_end(slate, 0);
	}
	asker_ask(&knowledge->asker, slate);
	return true;
}

const struct move calls_move = {
	.name = "calls",
	.share = 8,
	.delay = 5000,
	.state_size = sizeof(struct calling),
	.play = calls_play,
};
