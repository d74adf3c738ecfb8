/* discover.c: try guesses at tokens in the most promising slot, and test those that stand out. */
#include "base/word.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "search/screens.h"

#define MOST_OPERATORS_AT_ONCE 16 /* more means that the target's verdicts here are noise */
#define NAME_BYTE_TESTS 3

struct discovering {
	struct screens screens;
	size_t name_byte_tests;
	struct batch batch;
};

static void offer_lead(struct slot slot, struct bytes token, struct answer answer,
                       struct stage_results *results)
{
	struct buffer text = buffer_of(slot.before);
	buffer_append(&text, token);
	bool has_rest = slot.after.size > 0 && !bytes_equal(slot.after, JUNK) &&
	                !bytes_equal(slot.after, bytes_of_string(" "));
	ADD_RESULT(results, RESULT_LEAD, buffer_view(&text), has_rest ? slot.after : NO_BYTES,
	           .key = answer.signature);
	buffer_finish(&text);
}

/* Whether the word and a known token are one command, which may be cut short anywhere. */
static bool is_abbreviation(const struct stage_context *context, struct slot slot,
                            struct bytes word, struct answer answer)
{
	for (size_t token = 0; token < context->lexicon->count; token++) {
		struct bytes known = token_text(context->lexicon, token);
		struct bytes longer = known.size > word.size ? known : word;
		if (context->lexicon->tokens[token].kind != TOKEN_IS_WORD || longer.size < 3 ||
		    bytes_common_start(known, word) < size_min(known.size, word.size))
			continue;
		size_t cut = 0;
		while (cut < 3 &&
		       answers_alike(answer,
		                     query_ask_one(context->query, slot.before,
		                                   bytes_slice(longer, 0, longer.size - cut),
		                                   slot.after)))
			cut++;
		if (cut == 3)
			return true;
	}
	return false;
}

/* Returns whether the word is a new token. */
static bool examine_word(struct discovering *discovering, const struct stage_context *context,
                         struct slot slot, struct bytes guess, struct stage_results *results)
{
	struct query *query = context->query;
	struct snippet spelling = snippet_of(guess);
	if (!test_word(query, context->lexicon, slot, &spelling))
		return false;
	struct bytes word = snippet_view(&spelling), space = bytes_of_string(" ");
	struct snippet misspelled = misspell(context->lexicon, word, 0);
	struct bytes wrong = snippet_view(&misspelled);
	struct answer in_slot = query_ask_one(query, slot.before, word, slot.after);
	struct answer wrong_in_slot = query_ask_one(query, slot.before, wrong, slot.after);
	struct answer ended = query_ask_one(query, slot.before, word, space);
	struct answer wrong_ended = query_ask_one(query, slot.before, wrong, space);
	/* A short word is bound to be taken for an echo in some message. */
	if (word.size <= 2 && in_slot.kind == wrong_in_slot.kind && ended.kind == wrong_ended.kind)
		return false;
	if (!lexicon_find(context->lexicon, word) && is_abbreviation(context, slot, word, in_slot))
		return false;
	/* The start of an input is a state, where every token is tried anyway. */
	bool is_new = !lexicon_find(context->lexicon, word);
	bool is_a_start = in_slot.kind == VERDICT_INCOMPLETE && !is_viable(ended);
	if ((slot.before.size > 0 || is_a_start) &&
	    (is_new || is_valid(in_slot) ||
	     (is_viable(in_slot) && in_slot.signature != wrong_in_slot.signature)) &&
	    (is_viable(in_slot) || is_viable(ended) || answers_alike(ended, wrong_ended)))
		offer_lead(slot, word, in_slot, results);
	/* What no space may follow may be only the start of a token, which the lead will spell out.
	 */
	if (is_a_start || !is_new)
		return false;
	bool is_sure = in_slot.kind != wrong_in_slot.kind && word.size > 1;
	ADD_RESULT(results, RESULT_TOKEN, word, .is_strong = is_sure);
	if (is_sure && is_viable(wrong_ended) && !answers_alike(ended, wrong_ended) &&
	    discovering->name_byte_tests++ < NAME_BYTE_TESTS) {
		struct buffer marks = { 0 };
		test_name_bytes(query, context->lexicon, slot.before, word, &marks);
		ADD_RESULT(results, RESULT_NAME_BYTES, .text = buffer_view(&marks));
		buffer_finish(&marks);
	}
	return true;
}

/* Most words that stand out do so only by their length or their case, as a misspelling shows. */
static void examine_words(struct discovering *discovering, const struct stage_context *context,
                          struct screen *screen, struct stage_results *results)
{
	struct slot slot = screen_slot(screen);
	struct batch *batch = &discovering->batch, suspects = { 0 };
	for (size_t i = 1; i < batch->count; i++) {
		if (slot_treats_alike(slot, batch, i, 0))
			continue;
		struct snippet wrong = misspell(context->lexicon, slot_piece(slot, batch, i), 0);
		slot_add(slot, slot_piece(slot, batch, i), &suspects);
		slot_add(slot, snippet_view(&wrong), &suspects);
	}
	query_ask(context->query, &suspects);
	for (size_t i = 0; i < suspects.count; i += 2) {
		struct bytes word = slot_piece(slot, &suspects, i);
		if (!slot_treats_alike(slot, &suspects, i, i + 1) &&
		    examine_word(discovering, context, slot, word, results))
			screens_note_find(&discovering->screens, context, screen, word);
	}
	batch_finish(&suspects);
}

static void add_longer_operators(struct discovering *discovering, struct query *query,
                                 struct slot slot, struct bytes start)
{
	struct batch batch = { 0 };
	for (size_t i = 0;
	     i < prior_count(PRIOR_MARKS) && !is_word_byte(start.data[start.size - 1]); i++)
		batch_add(&batch, slot.before, start, prior_at(PRIOR_MARKS, i), start.size + 1);
	query_ask(query, &batch);
	size_t viable = 0;
	for (size_t i = 0; i < batch.count; i++)
		viable += is_viable(batch_answer(&batch, i));
	for (size_t i = 0; i < batch.count && viable <= MOST_OPERATORS_AT_ONCE; i++)
		if (is_viable(batch_answer(&batch, i)) &&
		    test_operator(query, slot.before, slot_piece(slot, &batch, i)))
			screens_add_hint(&discovering->screens, slot_piece(slot, &batch, i));
	batch_finish(&batch);
}

static void examine_marks(struct discovering *discovering, const struct stage_context *context,
                          struct screen *screen, struct stage_results *results)
{
	struct slot slot = screen_slot(screen);
	const struct batch *batch = &discovering->batch;
	size_t places[MOST_OPERATORS_AT_ONCE + 1], count = 0;
	for (size_t i = 1; i < batch->count && count <= MOST_OPERATORS_AT_ONCE; i++) {
		struct bytes guess = slot_piece(slot, batch, i);
		/* One that starts with an opener is a string or a comment, with something in it. */
		bool is_quoted =
			guess.size < 2 ||
			context->lexicon->tokens[lex_one(context->lexicon, guess, 0).token].opens ||
			context->lexicon->tokens[lex_one(context->lexicon, guess, 0).token].kind ==
				TOKEN_IS_QUOTED;
		/* A mark that is viable by itself needs no token to lead to the name after it. */
		if (is_viable(batch_answer(batch, i)) && (!is_quoted || guess.size > 2) &&
		    !(is_word_byte(guess.data[1]) &&
		      query_is_viable(context->query, slot.before, bytes_slice(guess, 0, 1),
		                      NO_BYTES)) &&
		    test_operator(context->query, slot.before, guess))
			places[count++] = i;
	}
	screen->is_spent |= count > MOST_OPERATORS_AT_ONCE;
	for (size_t i = 0; i < count && count <= MOST_OPERATORS_AT_ONCE; i++) {
		screen->tried_at_find = screen->tried;
		struct bytes text = slot_piece(slot, batch, places[i]);
		ADD_RESULT(results, RESULT_TOKEN, .text = text);
		offer_lead(slot, text, batch_answer(batch, places[i]), results);
		add_longer_operators(discovering, context->query, slot, text);
	}
}

static bool discover_run(void *opaque, const struct stage_context *context,
                         struct stage_results *results)
{
	struct discovering *discovering = opaque;
	struct batch *batch = &discovering->batch;
	struct bytes_list guesses = { 0 };
	struct screen *screen = screens_draw(&discovering->screens, context, &guesses);
	if (!screen)
		return false;
	batch_clear(batch);
	slot_add(screen_slot(screen), NONSENSE, batch);
	for (size_t i = 0; i < guesses.count; i++)
		slot_add(screen_slot(screen), guesses.items[i], batch);
	bytes_list_finish(&guesses);
	query_explore(context->query, batch);
	(screen->takes_marks ? examine_marks : examine_words)(discovering, context, screen,
	                                                      results);
	return true;
}

static bool discover_hear(void *opaque, const struct stage_context *context,
                          const struct stage_result *result)
{
	struct discovering *discovering = opaque;
	if (result->kind == RESULT_SLOT) {
		screens_add(&discovering->screens, context->lexicon, result, false);
		if (result->rest.size == 0)
			screens_add(&discovering->screens, context->lexicon, result, true);
	} else if (result->kind == RESULT_HINT || result->kind == RESULT_MATCH ||
	           result->kind == RESULT_TOKEN) {
		screens_add_hint(&discovering->screens, result->text);
	}
	discovering->screens.is_urgent |= result->kind == RESULT_HINT && result->is_strong;
	return result->kind == RESULT_HINT && result->is_strong;
}

static void discover_finish(void *opaque)
{
	struct discovering *discovering = opaque;
	screens_finish(&discovering->screens);
	batch_finish(&discovering->batch);
}

const struct stage discover_stage = {
	.name = "discover",
	.shares = { 45, 120 },
	.is_for_text = true,
	.state_size = sizeof(struct discovering),
	.run = discover_run,
	.hear = discover_hear,
	.finish = discover_finish,
};
