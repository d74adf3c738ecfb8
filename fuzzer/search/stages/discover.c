/* discover.c: try guesses at tokens in the most promising slot, and test those that stand out. */
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/bits.h"
#include "base/word.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "lexicon/token_tests.h"
#include "search/stage.h"

#define MAX_SITES 2048
#define MAX_SLOT_BYTES 100
#define MAX_HINTS 8192
#define GUESSES_PER_TURN 120
#define GROUP_SIZE 24 /* words in one run */
#define MAX_GROUPED_SITES 24
#define HALF_PROMISE                                                                 \
	2 /* sites with the same response, after which the next has half the promise \
	   */
#define PROMISE_OF_START 10
#define SOLVED_DISCOUNT 8 /* once the token that a site was found for has been used */
#define SLOW_DISCOUNT 256
#define MOST_OPERATORS_AT_ONCE 16 /* more means that the target's verdicts here are noise */
#define NAME_BYTE_TESTS 3

/* Guesses come in rounds: a range of the target's words, or every string of some length. */
struct round {
	size_t first_word, end_word;
	uint8_t first_letter;
	size_t length;
};

static const struct round word_rounds[] = {
	{ .end_word = 64 },
	{ .first_letter = 'a', .length = 1 },
	{ .first_letter = 'A', .length = 1 },
	{ 64, .end_word = 1200 },
	{ .first_letter = 'a', .length = 2 },
	{ 1200, .end_word = 5000 },
	{ .first_letter = 'A', .length = 2 },
	{ 5000, .end_word = 30000 },
	{ .first_letter = 'a', .length = 3 },
	{ 30000, .end_word = SIZE_MAX },
	{ .first_letter = 'a', .length = 4 },
};

/* A slot, and how far its guesses of one kind have got. */
struct site {
	struct buffer before, after;
	struct buffer glue; /* if not empty, many words with this between them go in one run */
	bool takes_marks;
	bool is_spent;
	size_t construct;
	size_t hints_tried, tried;
	size_t first_hint; /* those before it are tried newest first, as they came with the site */
	size_t tried_at_find; /* the last */
	float promise;
};

struct discovering {
	struct site sites[MAX_SITES];
	size_t count, opened, grouped;
	struct bytes_list hints[2]; /* words, and marks: guesses with a reason, which go first */
	struct hash_map seen;       /* hints, slots, and how many sites have each response */
	size_t name_byte_tests;
	bool has_site_for_names;
	bool is_urgent;
	struct batch batch;
};

static struct slot slot_of(const struct site *site)
{
	return (struct slot){ buffer_view(&site->before), buffer_view(&site->after) };
}

static bool next_word(size_t rank, const struct bytes_list *words, struct snippet *guess)
{
	for (const struct round *round = word_rounds; round < word_rounds + COUNT_OF(word_rounds);
	     round++) {
		size_t size = round->length ? 1
		                            : size_min(round->end_word, words->count) -
		                                      size_min(round->first_word, words->count);
		for (size_t i = 0; i < round->length; i++)
			size *= 26;
		if (rank >= size) {
			rank -= size;
			continue;
		}
		*guess = snippet_of(round->length ? NO_BYTES
		                                  : words->items[round->first_word + rank]);
		for (size_t i = 0; i < round->length; i++, rank /= 26)
			snippet_append_byte(guess, (uint8_t)(round->first_letter + rank % 26));
		return true;
	}
	return false;
}

/* Each mark doubled, then before a name and a number, as in $a and #1, and then before each mark.
 */
static bool next_marks(size_t rank, const struct lexicon *lexicon, struct snippet *guess)
{
	size_t marks = prior_count(PRIOR_MARKS), second = rank / marks;
	if (second >= 3 + marks)
		return false;
	*guess = snippet_of(prior_at(PRIOR_MARKS, rank % marks));
	snippet_append(guess, second == 0   ? prior_at(PRIOR_MARKS, rank % marks)
	                      : second == 1 ? token_text(lexicon, TOKEN_NAME)
	                      : second == 2 ? token_text(lexicon, TOKEN_NUMBER)
	                                    : prior_at(PRIOR_MARKS, second - 3));
	return true;
}

static bool next_guess(const struct stage_context *context, struct site *site,
                       struct snippet *guess)
{
	site->is_spent = site->takes_marks ? !next_marks(site->tried, context->lexicon, guess)
	                                   : !next_word(site->tried, context->words, guess);
	return !site->is_spent;
}

static bool is_word_guess(struct bytes guess)
{
	return has_letter(guess) && (guess.size > 2 || is_word_byte(guess.data[0]));
}

static void add_hint(struct discovering *discovering, struct bytes hint)
{
	if (hint.size == 0 || hint.size > MAX_TOKEN_BYTES ||
	    (!is_word_guess(hint) && is_word_byte(hint.data[hint.size - 1])))
		return;
	struct bytes_list *hints = &discovering->hints[!is_word_guess(hint)];
	if (hints->count < MAX_HINTS && hash_map_add(&discovering->seen, bytes_hash(hint, 0)))
		bytes_list_add(hints, hint);
}

/* Known tokens are left to the expanding of states, which does not reach a slot with text after it.
 */
static void draw_guesses(struct discovering *discovering, const struct stage_context *context,
                         struct site *site, size_t count, struct bytes_list *guesses)
{
	const struct bytes_list *hints = &discovering->hints[site->takes_marks];
	while (guesses->count < count) {
		struct snippet guess;
		bool is_hint = site->hints_tried < hints->count;
		if (is_hint)
			guess = snippet_of(
				hints->items[site->hints_tried < site->first_hint
			                             ? site->first_hint - 1 - site->hints_tried++
			                             : site->hints_tried++]);
		else if (discovering->is_urgent ||
		         (site->takes_marks && site->tried == 0 && guesses->count > 0) ||
		         !next_guess(context, site, &guess))
			break;
		site->tried += !is_hint;
		struct bytes text = snippet_view(&guess);
		bool is_plain =
			text.size == 1 &&
			to_lower(text.data[0]) == token_text(context->lexicon, TOKEN_NAME).data[0];
		is_plain |= text.size == 2 && !is_word_byte(text.data[0]) &&
		            context->lexicon->name_bytes[text.data[0]] &&
		            context->lexicon->name_bytes[text.data[1]];
		if (text.size > MAX_TOKEN_BYTES || is_plain ||
		    (lexicon_find(context->lexicon, text) &&
		     (!is_hint || site->before.size == 0 || site->after.size == 0 ||
		      site->glue.size > 0)))
			continue;
		if (is_word_guess(text) == site->takes_marks)
			add_hint(discovering, text);
		else if (site->glue.size == 0 || word_end(text, 0) == text.size)
			bytes_list_add(guesses, text);
	}
}

static void add_group(const struct site *site, const struct bytes *words, size_t count,
                      struct batch *batch)
{
	batch_write(batch, buffer_view(&site->before));
	for (size_t i = 0; i < count; i++) {
		batch_write(batch, i > 0 ? buffer_view(&site->glue) : NO_BYTES);
		batch_write(batch, words[i]);
	}
	batch_add_text(batch, buffer_view(&site->after), 0);
}

/* A valid input that holds a list of names stays valid unless one of them is reserved. The glue
 * repeats the whole input, or only the name, and must not hide junk as a comment would. */
static bool find_glue(struct discovering *discovering, struct query *query, struct site *site)
{
	struct snippet names[GROUP_SIZE];
	struct bytes words[GROUP_SIZE + 1] = { [GROUP_SIZE] = JUNK };
	for (size_t i = 0; i < GROUP_SIZE; i++) {
		names[i] = snippet_of(NONSENSE);
		names[i].data[1] = (uint8_t)('a' + i);
		words[i] = snippet_view(&names[i]);
	}
	size_t joints = prior_count(PRIOR_LIST_JOINTS);
	for (size_t i = 0; i < joints + prior_count(PRIOR_SEPARATORS); i++) {
		buffer_append(&site->glue, i < joints ? NO_BYTES : buffer_view(&site->after));
		buffer_append(&site->glue, i < joints ? prior_at(PRIOR_LIST_JOINTS, i)
		                                      : prior_at(PRIOR_SEPARATORS, i - joints));
		buffer_append(&site->glue, i < joints ? NO_BYTES : buffer_view(&site->before));
		batch_clear(&discovering->batch);
		add_group(site, words, GROUP_SIZE, &discovering->batch);
		add_group(site, words + 1, GROUP_SIZE, &discovering->batch);
		query_ask(query, &discovering->batch);
		if (site->glue.size > 0 && !is_word_byte(site->glue.data[0]) &&
		    is_valid(batch_answer(&discovering->batch, 0)) &&
		    !is_valid(batch_answer(&discovering->batch, 1)))
			return true;
		site->glue.size = 0;
	}
	return false;
}

/* Leaves only the guesses of the groups that are rejected. */
static void test_in_groups(struct batch *batch, struct query *query, const struct site *site,
                           struct bytes_list *guesses, size_t size)
{
	batch_clear(batch);
	for (size_t first = 0; first < guesses->count; first += size)
		add_group(site, guesses->items + first, size_min(size, guesses->count - first),
		          batch);
	query_ask(query, batch);
	struct bytes_list left = { 0 };
	for (size_t i = 0; i < guesses->count; i++)
		if (!is_valid(batch_answer(batch, i / size)))
			bytes_list_add(&left, guesses->items[i]);
	bytes_list_finish(guesses);
	*guesses = left;
}

/* Sites that answer a meaningless word alike probably take the same words, so each has less
 * promise. */
static void open_site(struct discovering *discovering, struct query *query, struct site *site)
{
	struct slot slot = slot_of(site);
	struct answer plain = query_ask_one(query, slot.before, NONSENSE, slot.after);
	site->first_hint = discovering->hints[site->takes_marks].count;
	struct bytes space = bytes_of_string(" ");
	/* The target may not judge a word until it ends. */
	bool needs_space =
		slot.after.size == 0 && plain.kind == VERDICT_INCOMPLETE && !site->takes_marks &&
		!answers_alike(plain, query_ask_one(query, slot.before, NONSENSE, space));
	uint64_t *alike =
		hash_map_at(&discovering->seen, hash_of_four(plain.signature, plain.kind,
	                                                     site->takes_marks, site->construct));
	float discount = HALF_PROMISE / (float)(HALF_PROMISE + (*alike)++);
	site->promise *= discount * sqrtf(discount);
	/* Where a name may stand, every reserved word shows, so one such site should go far. */
	if (!site->takes_marks && !plain.is_slow && !discovering->has_site_for_names &&
	    query_is_viable(query, slot.before, NONSENSE, space) &&
	    !query_is_viable(query, slot.before, JUNK, NO_BYTES)) {
		site->promise = PROMISE_OF_START;
		discovering->has_site_for_names = true;
	}
	/* The same words show at other sites, where they are turned away at once. */
	site->promise /= plain.is_slow ? SLOW_DISCOUNT : 1;
	/* What follows the slot adds nothing where a wrong word is already rejected without it. */
	site->is_spent =
		plain.kind > VERDICT_INCORRECT ||
		(slot.after.size > 0 && plain.kind == VERDICT_INCORRECT &&
	         answers_alike(plain, query_ask_one(query, slot.before, NONSENSE, NO_BYTES)) &&
	         slot.before.size == 0 && is_viable(query_ask_text(query, slot.before)));
	site->promise = site->is_spent ? 0 : site->promise;
	if (needs_space)
		buffer_append(&site->after, space);
	if (is_valid(plain) && !plain.is_slow && !site->takes_marks &&
	    discovering->grouped < MAX_GROUPED_SITES && discovering->count < MAX_SITES) {
		struct site *twin = &discovering->sites[discovering->count];
		buffer_append(&twin->before, buffer_view(&site->before));
		buffer_append(&twin->after, buffer_view(&site->after));
		if (find_glue(discovering, query, twin)) {
			twin->promise = 4 * GROUP_SIZE / (float)++discovering->grouped;
			discovering->count++;
		} else {
			twin->before.size = twin->after.size = 0;
		}
	}
}

/* The chance that a guess is right falls about as its rank rises. */
static struct site *pick_site(struct discovering *discovering, const struct lexicon *lexicon)
{
	struct site *best = NULL;
	float best_yield = 0;
	for (struct site *site = discovering->sites;
	     site < discovering->sites + discovering->opened; site++) {
		bool has_hints = site->hints_tried < discovering->hints[site->takes_marks].count;
		size_t rank = has_hints ? site->hints_tried + site->tried / 4
		                        : site->tried - site->tried_at_find * 7 / 8 +
		                                  site->takes_marks * GUESSES_PER_TURN;
		float yield =
			site->promise / (float)(rank + (has_hints ? GROUP_SIZE : GUESSES_PER_TURN));
		if (lexicon->tokens[site->construct].is_used)
			yield /= SOLVED_DISCOUNT;
		if (yield > best_yield &&
		    (has_hints || (!site->is_spent && !discovering->is_urgent))) {
			best = site;
			best_yield = yield;
		}
	}
	return best;
}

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
                          struct site *site, struct stage_results *results)
{
	struct slot slot = slot_of(site);
	struct batch *batch = &discovering->batch, suspects = { 0 };
	for (size_t i = 1; i < batch->count; i++) {
		if (slot_treats_alike(slot, batch, i, 0))
			continue;
		struct snippet wrong = misspell(context->lexicon, slot_piece(slot, batch, i), 0);
		slot_add(slot, slot_piece(slot, batch, i), &suspects);
		slot_add(slot, snippet_view(&wrong), &suspects);
	}
	query_ask(context->query, &suspects);
	for (size_t i = 0; i < suspects.count; i += 2)
		if (!slot_treats_alike(slot, &suspects, i, i + 1))
			if (examine_word(discovering, context, slot, slot_piece(slot, &suspects, i),
			                 results))
				site->tried_at_find = site->tried;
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
			add_hint(discovering, slot_piece(slot, &batch, i));
	batch_finish(&batch);
}

static void examine_marks(struct discovering *discovering, const struct stage_context *context,
                          struct site *site, struct stage_results *results)
{
	struct slot slot = slot_of(site);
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
	site->is_spent |= count > MOST_OPERATORS_AT_ONCE;
	for (size_t i = 0; i < count && count <= MOST_OPERATORS_AT_ONCE; i++) {
		site->tried_at_find = site->tried;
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
	for (; discovering->opened < discovering->count; discovering->opened++)
		if (discovering->sites[discovering->opened].glue.size == 0)
			open_site(discovering, context->query,
			          &discovering->sites[discovering->opened]);
	struct site *site = pick_site(discovering, context->lexicon);
	struct bytes_list guesses = { 0 };
	if (site)
		draw_guesses(discovering, context, site,
		             GUESSES_PER_TURN +
		                     (site->glue.size ? size_min(site->tried,
		                                                 GUESSES_PER_TURN * GROUP_SIZE / 4)
		                                      : 0),
		             &guesses);
	discovering->is_urgent = false;
	if (!site)
		return false;
	for (size_t size = GROUP_SIZE; site->glue.size > 0 && size > 1; size /= 6)
		test_in_groups(batch, context->query, site, &guesses, size);
	batch_clear(batch);
	slot_add(slot_of(site), NONSENSE, batch);
	for (size_t i = 0; i < guesses.count; i++)
		slot_add(slot_of(site), guesses.items[i], batch);
	bytes_list_finish(&guesses);
	query_explore(context->query, batch);
	(site->takes_marks ? examine_marks : examine_words)(discovering, context, site, results);
	return true;
}

static void add_site(struct discovering *discovering, const struct lexicon *lexicon,
                     const struct stage_result *slot, bool takes_marks)
{
	uint64_t key = bytes_hash(slot->text, bytes_hash(slot->rest, 1 + takes_marks));
	if (discovering->count == MAX_SITES || slot->text.size + slot->rest.size > MAX_SLOT_BYTES ||
	    (slot->key && !hash_map_add(&discovering->seen, mix_bits(slot->key + takes_marks))) ||
	    !hash_map_add(&discovering->seen, key))
		return;
	struct site *site = &discovering->sites[discovering->count++];
	site->takes_marks = takes_marks;
	site->construct = slot->construct;
	site->promise = slot->text.size == 0 && !slot->key
	                        ? PROMISE_OF_START / (slot->rest.size ? 4.0F : 1)
	                : slot->is_strong ? (slot->construct ? 6.0F : 2.0F)
	                                  : 1;
	site->promise /= takes_marks && !slot->is_strong ? 4 : 1;
	buffer_append(&site->before, slot->text);
	if (takes_marks ? slot->text.size > 0 : lexicon_needs_space(lexicon, slot->text, NONSENSE))
		buffer_append_byte(&site->before, ' ');
	buffer_append(&site->after, slot->rest);
}

static bool discover_hear(void *opaque, const struct stage_context *context,
                          const struct stage_result *result)
{
	struct discovering *discovering = opaque;
	if (result->kind == RESULT_SLOT) {
		add_site(discovering, context->lexicon, result, false);
		if (result->rest.size == 0)
			add_site(discovering, context->lexicon, result, true);
	} else if (result->kind == RESULT_HINT || result->kind == RESULT_MATCH ||
	           result->kind == RESULT_TOKEN) {
		add_hint(discovering, result->text);
	}
	discovering->is_urgent |= result->kind == RESULT_HINT && result->is_strong;
	return result->kind == RESULT_HINT && result->is_strong;
}

static void discover_finish(void *opaque)
{
	struct discovering *discovering = opaque;
	for (size_t i = 0; i < MAX_SITES; i++) {
		buffer_finish(&discovering->sites[i].before);
		buffer_finish(&discovering->sites[i].after);
		buffer_finish(&discovering->sites[i].glue);
	}
	bytes_list_finish(&discovering->hints[0]);
	bytes_list_finish(&discovering->hints[1]);
	hash_map_finish(&discovering->seen);
	batch_finish(&discovering->batch);
}

const struct stage discover_stage = {
	.name = "discover",
	.shares = { 45, 80 },
	.is_for_text = true,
	.state_size = sizeof(struct discovering),
	.run = discover_run,
	.hear = discover_hear,
	.finish = discover_finish,
};
