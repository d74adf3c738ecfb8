#include "grammar/learn/clashes.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/tree.h"

#define SAMPLES 20000
#define SAMPLE_TOKENS 16
#define SPELLINGS 12

struct finder {
	struct terminals *terminals;
	struct clashes *clashes;
	struct bytes_list spellings[TERMINALS_MAX_TOKENS];
	struct byte_set tested[TERMINALS_MAX_TOKENS];
	struct buffer text;
};

static void collect_spellings(struct finder *finder, size_t token)
{
	const struct terminal *terminal = &finder->terminals->tokens[token];
	bytes_list_add(&finder->spellings[token], buffer_view(&terminal->text));
	while (terminal->kind && finder->spellings[token].count < SPELLINGS) {
		finder->text.size = 0;
		terminals_spell_randomly(finder->terminals, token, &finder->text);
		bytes_list_add(&finder->spellings[token], buffer_view(&finder->text));
	}
}

static size_t count_pairs(const struct finder *finder, size_t first, size_t second)
{
	return size_max(finder->spellings[first].count, finder->spellings[second].count);
}

static struct bytes spelling(const struct finder *finder, size_t token, size_t index)
{
	return finder->spellings[token].items[index % finder->spellings[token].count];
}

static bool reads_on(struct finder *finder, struct bytes first, struct bytes second)
{
	size_t token;
	finder->text.size = 0;
	buffer_append(&finder->text, first);
	buffer_append(&finder->text, second);
	/* So that a comment which the two have opened comes to an end. */
	buffer_append_byte(&finder->text, '\n');
	struct bytes both = buffer_view(&finder->text);
	return terminals_match(finder->terminals, both, &token) > first.size ||
	       terminals_match_blank(finder->terminals, both) > 0;
}

/* Until the target says otherwise, any two words clash. */
static bool seems_to_clash(struct finder *finder, size_t first, size_t second)
{
	bool tested = byte_set_has(&finder->tested[first], (unsigned)second);
	for (size_t i = 0; i < count_pairs(finder, first, second); i++) {
		struct bytes left = spelling(finder, first, i), right = spelling(finder, second, i);
		if (reads_on(finder, left, right) ||
		    (!tested && is_word_byte(left.data[left.size - 1]) &&
		     is_word_byte(right.data[0])))
			return true;
	}
	return false;
}

/* Tries the tokens before and at a position with a blank between them, and without. */
static void test_pair(struct finder *finder, const struct phrase *sentence, size_t at)
{
	struct query *query = finder->terminals->query;
	uint8_t first = sentence->tokens[at - 1], second = sentence->tokens[at];
	struct place place = place_within(&(struct place){ 0 }, sentence, at - 1, at + 1);
	struct buffer left = { 0 }, right = { 0 };
	struct slot slot = terminals_spell_place(finder->terminals, &place, &left, &right);
	size_t count = count_pairs(finder, first, second);
	struct batch batch = { 0 };
	for (size_t i = 0; i < 2 * count; i++) {
		batch_write(&batch, slot.before);
		batch_write(&batch, spelling(finder, first, i / 2));
		batch_add(&batch, bytes_of_string(i % 2 ? "" : " "),
		          spelling(finder, second, i / 2), slot.after, 0);
	}
	query_ask(query, &batch);
	for (size_t i = 0; i < count && !query->stopped; i++) {
		if (!batch_is_valid(&batch, 2 * i))
			continue;
		byte_set_add(&finder->tested[first], second);
		if (!batch_is_valid(&batch, 2 * i + 1))
			byte_set_add(&finder->clashes->after[first], second);
	}
	batch_finish(&batch);
	buffer_finish(&left);
	buffer_finish(&right);
}

static void test_samples(struct finder *finder, const struct sketch *sketch)
{
	for (size_t i = 0; i < SAMPLES && !finder->terminals->query->stopped; i++) {
		struct tree tree = tree_sample(sketch, 1 + i * SAMPLE_TOKENS / SAMPLES,
		                               finder->terminals->rng);
		struct phrase sentence = tree_sentence(sketch, &tree);
		for (size_t at = 1; at < sentence.count; at++)
			if (!byte_set_has(&finder->tested[sentence.tokens[at - 1]],
			                  sentence.tokens[at]))
				test_pair(finder, &sentence, at);
	}
}

static bool clashes_with_comment(struct finder *finder, size_t token)
{
	struct buffer comment = { 0 };
	bool clash = false;
	for (size_t i = 0; i < finder->terminals->comment_count; i++) {
		comment.size = 0;
		automaton_plainest(&finder->terminals->comments[i]->automaton, &comment);
		clash |= reads_on(finder, spelling(finder, token, 0), buffer_view(&comment));
	}
	buffer_finish(&comment);
	return clash;
}

void clashes_find(struct clashes *clashes, struct terminals *terminals, const struct sketch *sketch)
{
	*clashes = (struct clashes){ 0 };
	if (!terminals->spacing.free)
		return;
	struct finder *finder = alloc_zeroed(1, sizeof *finder);
	finder->terminals = terminals;
	finder->clashes = clashes;
	for (size_t token = 0; token < terminals->count; token++)
		collect_spellings(finder, token);
	test_samples(finder, sketch);
	for (size_t first = 0; first < terminals->count; first++) {
		clashes->with_comments |= clashes_with_comment(finder, first);
		for (unsigned second = 0; second < terminals->count; second++)
			if (seems_to_clash(finder, first, second))
				byte_set_add(&clashes->after[first], second);
	}
	for (size_t token = 0; token < terminals->count; token++)
		bytes_list_finish(&finder->spellings[token]);
	buffer_finish(&finder->text);
	free(finder);
}
