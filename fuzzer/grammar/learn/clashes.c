#include "grammar/learn/clashes.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/tree.h"

#define SAMPLES 20000
#define SAMPLE_TOKENS 16
#define SPELLINGS 12

struct finder {
	struct lexicon *lexicon;
	struct clashes *clashes;
	struct bytes_list spellings[LEXICON_MAX_TOKENS];
	struct byte_set tested[LEXICON_MAX_TOKENS];
	struct buffer text;
};

static void collect_spellings(struct finder *finder, size_t token)
{
	const struct lexeme *lexeme = &finder->lexicon->tokens[token];
	bytes_list_add(&finder->spellings[token], buffer_view(&lexeme->text));
	while (lexeme->kind && finder->spellings[token].count < SPELLINGS) {
		finder->text.size = 0;
		lexicon_spell_randomly(finder->lexicon, token, &finder->text);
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
	return lexicon_match(finder->lexicon, both, &token) > first.size ||
	       lexicon_match_blank(finder->lexicon, both) > 0;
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
	struct questions *questions = finder->lexicon->questions;
	uint8_t first = sentence->tokens[at - 1], second = sentence->tokens[at];
	struct phrase head = phrase_slice(sentence, 0, at - 1);
	struct phrase tail = phrase_slice(sentence, at + 1, sentence->count);
	struct buffer left = { 0 }, right = { 0 };
	lexicon_spell(finder->lexicon, &head, &left);
	buffer_append(&left,
	              bytes_of_string(head.count || finder->lexicon->spacing.leading ? " " : ""));
	buffer_append(&right, bytes_of_string(tail.count ? " " : ""));
	lexicon_spell(finder->lexicon, &tail, &right);
	size_t count = count_pairs(finder, first, second);
	for (size_t i = 0; i < 2 * count; i++) {
		struct bytes parts[] = { buffer_view(&left), spelling(finder, first, i / 2),
			                 bytes_of_string(i % 2 ? "" : " "),
			                 spelling(finder, second, i / 2), buffer_view(&right) };
		questions_add(questions, parts, COUNT_OF(parts));
	}
	const uint8_t *answers = questions_ask(questions);
	for (size_t i = 0; i < count && !questions->over; i++) {
		if (answers[2 * i] != ANSWER_YES)
			continue;
		byte_set_add(&finder->tested[first], second);
		if (answers[2 * i + 1] != ANSWER_YES)
			byte_set_add(&finder->clashes->after[first], second);
	}
	buffer_finish(&left);
	buffer_finish(&right);
}

static void test_samples(struct finder *finder, const struct sketch *sketch)
{
	for (size_t i = 0; i < SAMPLES && !finder->lexicon->questions->over; i++) {
		struct tree tree =
			tree_sample(sketch, 1 + i * SAMPLE_TOKENS / SAMPLES, finder->lexicon->rng);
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
	for (size_t i = 0; i < finder->lexicon->comment_count; i++) {
		comment.size = 0;
		automaton_plainest(&finder->lexicon->comments[i]->automaton, &comment);
		clash |= reads_on(finder, spelling(finder, token, 0), buffer_view(&comment));
	}
	buffer_finish(&comment);
	return clash;
}

void clashes_find(struct clashes *clashes, struct lexicon *lexicon, const struct sketch *sketch)
{
	*clashes = (struct clashes){ 0 };
	if (!lexicon->spacing.free)
		return;
	struct finder *finder = alloc_zeroed(1, sizeof *finder);
	finder->lexicon = lexicon;
	finder->clashes = clashes;
	for (size_t token = 0; token < lexicon->count; token++)
		collect_spellings(finder, token);
	test_samples(finder, sketch);
	for (size_t first = 0; first < lexicon->count; first++) {
		clashes->with_comments |= clashes_with_comment(finder, first);
		for (unsigned second = 0; second < lexicon->count; second++)
			if (seems_to_clash(finder, first, second))
				byte_set_add(&clashes->after[first], second);
	}
	for (size_t token = 0; token < lexicon->count; token++)
		bytes_list_finish(&finder->spellings[token]);
	buffer_finish(&finder->text);
	free(finder);
}
