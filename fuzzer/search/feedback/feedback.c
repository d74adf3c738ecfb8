#include "search/feedback/feedback.h"

#include "base/shrinker.h"
#include "base/word.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "lexicon/token_tests.h"
#include "search/feedback/blocks.h"
#include "search/feedback/text.h"

#define MAX_CONSTANTS 4096
#define MAX_GIVEN_TOKENS 300 /* more would slow every state, and are only hints */
#define FOLLOWED_BYTES 100
#define SHARE_OF_COMPLAINTS 0.05 /* of the budget, for shrinking their inputs */
#define FEW_SEEDS 4              /* which do not yet show whether a format is text */
#define MAX_FRAMES 256
#define URGENT_HINTS 512
#define HANGS_TO_AVOID_A_WORD 2

static void find(struct feedback *feedback, enum result_kind kind, struct bytes text,
                 struct bytes rest)
{
	ADD_RESULT(&feedback->results, kind, text, .rest = rest);
}

void feedback_init(struct feedback *feedback, const struct search_setup *setup)
{
	const struct search_options *options = &setup->options;
	feedback->listener = setup->listener;
	feedback->rng.state = options->seed;
	query_init(&feedback->query, setup->validator,
	           &(struct query_limits){ options->max_len, options->prefix, options->alphabet,
	                                   options->tokens });
	feedback->tracing = (struct tracing){ &feedback->query, .observer = options->observer };
	lexicon_init(&feedback->lexicon);
	for (size_t i = 0; i < options->tokens.count; i++)
		find(feedback,
		     options->tokens.count <= MAX_GIVEN_TOKENS ? RESULT_TOKEN : RESULT_HINT,
		     options->tokens.items[i], NO_BYTES);
	for (size_t i = 0; i < prior_count(PRIOR_OPERATORS); i++)
		find(feedback, RESULT_HINT, prior_at(PRIOR_OPERATORS, i), NO_BYTES);

	for (size_t i = 0; i < prior_count(PRIOR_WORDS); i++)
		find(feedback, RESULT_HINT, prior_at(PRIOR_WORDS, i), NO_BYTES);
	ADD_RESULT(&feedback->results, RESULT_LEAD, .is_strong = true);
	find(feedback, RESULT_SLOT, NO_BYTES, NO_BYTES);
	/* Where verdicts say little, a word shows itself only in a whole statement. */
	for (size_t i = 0; i < prior_count(PRIOR_ENDINGS); i++) {
		find(feedback, RESULT_SLOT, NO_BYTES, prior_at(PRIOR_ENDINGS, i));
		endings_add(&feedback->endings, ending_key(ENDING_ANYWHERE, 0),
		            prior_at(PRIOR_ENDINGS, i));
	}
}

void feedback_finish(struct feedback *feedback)
{
	query_finish(&feedback->query);
	tracing_finish(&feedback->tracing);
	lexicon_finish(&feedback->lexicon);
	endings_finish(&feedback->endings);
	corpus_finish(&feedback->corpus);
	results_finish(&feedback->results);
	batch_finish(&feedback->inherited);
	hash_map_finish(&feedback->told);
	hash_map_finish(&feedback->counts);
}

static void add_token(struct feedback *feedback, const struct stage_result *result)
{
	struct lexicon *lexicon = &feedback->lexicon;
	size_t count = lexicon->count;
	lexicon_add(lexicon, result->text);
	if (lexicon->count == count)
		return;
	lexicon->tokens[count].is_reserved = result->is_strong;
	feedback->text_gain += result->is_strong ? GAIN_TOKEN : GAIN_MAJOR;
	if (result->is_strong)
		feedback_report(feedback, result->text);
}

static void add_constant(struct feedback *feedback, struct bytes text)
{
	struct bytes_list *constants = &feedback->corpus.constants;
	if (constants->count < MAX_CONSTANTS && hash_map_add(&feedback->told, bytes_hash(text, 2)))
		bytes_list_add(constants, text);
}

static bool is_graphic_text(struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (!is_graphic(text.data[i]) && !is_space(text.data[i]))
			return false;
	return true;
}

static void take_result(struct feedback *feedback, struct stage_result result)
{
	struct bytes text = result.text;
	switch (result.kind) {
	case RESULT_TOKEN:
		add_token(feedback, &result);
		break;
	case RESULT_QUOTED:
		lexicon_add_quoted(&feedback->lexicon, text, result.rest, (uint8_t)result.key,
		                   result.is_strong);
		break;
	case RESULT_NAME_BYTES:
		for (size_t i = 0; i < text.size; i++)
			feedback->lexicon.name_bytes[text.data[i]] = true;
		break;
	case RESULT_MATCH:
		/* In a text format, a match is only a hint until a test has shown it to be a token.
		 */
		if (!result.is_strong && is_graphic_text(text))
			text_learn_match(feedback, result.rest, text);
		else if (feedback->corpus.valid.count < FEW_SEEDS ||
		         !corpus_is_text(&feedback->corpus))
			feedback_report(feedback, text);
		add_constant(feedback, text);
		break;
	case RESULT_CONSTANT:
		add_constant(feedback, text);
		break;
	case RESULT_FRAME:
		if (feedback->corpus.frames.count < MAX_FRAMES &&
		    hash_map_add(&feedback->told, result.key))
			batch_add(&feedback->corpus.frames, text, result.rest, NO_BYTES, text.size);
		break;
	case RESULT_ENDING:
		endings_add(&feedback->endings, result.key, text);
		break;
	case RESULT_ROLES:
		seed_list_add(&feedback->corpus.with_roles, feedback->corpus.all.items[result.key]);
		break;
	default:
		break;
	}
}

struct complaint {
	struct query *query;
	struct answer answer;
};

static void test_complaints(void *context, struct buffer *candidates, size_t count, bool *passes)
{
	const struct complaint *complaint = context;
	struct batch batch = { 0 };
	batch_add_all(&batch, candidates, count);
	query_ask(complaint->query, &batch);
	for (size_t i = 0; i < count; i++)
		passes[i] = answers_alike(batch_answer(&batch, i), complaint->answer);
	batch_finish(&batch);
}

/* The place of the first name from the error on, or else of the last one. */
static struct slot slot_of_culprit(const struct lexicon *lexicon, struct bytes text, size_t index)
{
	struct slot slot = { text, NO_BYTES };
	for (size_t at = 0, end; at < text.size; at = end) {
		end = unit_end(text, at);
		if (!is_letter(text.data[at]) ||
		    lexicon_find(lexicon, bytes_slice(text, at, end)) ||
		    (at > 0 && text.data[at - 1] == USUAL_ESCAPE))
			continue;
		slot = slot_around(text, at, end);
		if (end > index)
			break;
	}
	return slot;
}

/* A new complaint may say what is missing, or be about a name that should have been a keyword. */
static void follow_complaint(struct feedback *feedback, struct bytes whole)
{
	struct answer answer = query_ask_text(&feedback->query, whole);
	struct buffer shortest = buffer_of(whole);
	double spent = tracing_spent(&feedback->tracing);
	if (feedback->complaint_cost < SHARE_OF_COMPLAINTS * spent)
		shrink_fully(&shortest, (struct shrink_test){
						test_complaints,
						&(struct complaint){ &feedback->query, answer } });
	feedback->complaint_cost += tracing_spent(&feedback->tracing) - spent;
	struct bytes text = buffer_view(&shortest);
	ADD_RESULT(&feedback->results, RESULT_LEAD, text, .key = answer.signature,
	           .is_strong = true);
	struct slot slot = slot_of_culprit(&feedback->lexicon, text,
	                                   query_ask_text(&feedback->query, text).index);
	if (slot.before.size + slot.after.size < text.size)
		ADD_RESULT(&feedback->results, RESULT_SLOT, slot.before, slot.after,
		           .key = answer.signature, .is_strong = true);
	buffer_finish(&shortest);
}

/* The word that has been in most hangs is taken to be their cause. */
static void blame_hang(struct feedback *feedback, struct bytes text)
{
	struct lexeme lexemes[MAX_LEXEMES];
	struct bytes worst = text.size <= SNIPPET_MAX ? text : NO_BYTES;
	uint64_t most = HANGS_TO_AVOID_A_WORD - 1;
	for (size_t i = 0, count = lex(&feedback->lexicon, text, lexemes); i < count; i++) {
		struct bytes word = lexeme_text(text, lexemes[i]);
		/* Many a lexer seeks the end of a string for ever, whatever came before. */
		if (feedback->lexicon.tokens[lexemes[i].token].opens)
			return;
		if (feedback->lexicon.tokens[lexemes[i].token].kind != TOKEN_IS_WORD ||
		    bytes_contain(bytes_slice(text, 0, lexemes[i].start), word))
			continue;
		uint64_t hangs = ++*hash_map_at(&feedback->counts, bytes_hash(word, 1));
		worst = hangs > most ? word : worst;
		most = size_max(most, hangs);
	}
	if (worst.size > 1)
		query_avoid(&feedback->query, worst);
}

static void review_log(struct feedback *feedback)
{
	struct batch log = feedback->query.log, complaints = { 0 };
	feedback->query.log = (struct batch){ 0 };
	for (size_t i = 0; i < log.count; i++) {
		struct bytes text = batch_text(&log, i);
		struct answer answer = batch_answer(&log, i);
		if (answer.kind == VERDICT_HANG)
			blame_hang(feedback, text);
		if (log.items[i].tag && answer.kind <= VERDICT_INCORRECT &&
		    text.size <= SHORT_INPUT_BYTES) {
			batch_add_text(&complaints, text, 0);
			if (!is_valid(answer) && !is_binary(text) && text.size <= FOLLOWED_BYTES)
				follow_complaint(feedback, text);
		}
		if (is_valid(answer) && !bytes_contain(text, JUNK) &&
		    !(tracing_sees_blocks(&feedback->tracing) && is_binary(text)))
			text_review(feedback, text, answer);
	}
	if (feedback->tracing.observer.trace)
		tracing_run(&feedback->tracing, &complaints, NULL, (struct trace_listener){ 0 });
	batch_finish(&complaints);
	batch_finish(&log);
}

/* What the target expected may name a class of tokens rather than spell one, so it is only a hint.
 */
static void take_hints(struct feedback *feedback)
{
	struct batch *expected = &feedback->query.expected;
	for (size_t i = 0; i < expected->count; i++) {
		find(feedback, RESULT_HINT, batch_text(expected, i), NO_BYTES);
		endings_add(&feedback->endings,
		            ending_key(ENDING_AFTER_RESPONSE, expected->items[i].tag),
		            batch_text(expected, i));
	}
	batch_clear(expected);
	struct batch *overheard = &feedback->tracing.overheard;
	for (size_t i = 0; i < overheard->count; i += 3) {
		bool is_urgent = feedback->tracing.heard.count <= URGENT_HINTS;
		ADD_RESULT(&feedback->results, RESULT_HINT, batch_text(overheard, i + 1),
		           .is_strong = is_urgent);
		/* A long chain of comparisons has a site for each word, and one slot will do for
		 * them all. */
		if (i == 0 || !bytes_equal(batch_text(overheard, i), batch_text(overheard, i - 3)))
			ADD_RESULT(&feedback->results, RESULT_SLOT, batch_text(overheard, i),
			           batch_text(overheard, i + 2),
			           mix_bits(overheard->items[i].tag + 1), .is_strong = true);
	}
	batch_clear(overheard);
}

static void take_results(struct feedback *feedback)
{
	for (; feedback->results_taken < feedback->results.count; feedback->results_taken++)
		take_result(feedback, feedback->results.items[feedback->results_taken]);
}

/* It may have spelled out a word, which the review has to know. And even with no new block it is a
 * construct in a new place, which one mutation more may put where it matters. */
static void take_completion(struct feedback *feedback, struct stage_result result)
{
	struct buffer whole = buffer_of(result.text);
	buffer_append(&whole, result.rest);
	struct bytes text = buffer_view(&whole);
	text_learn_words(feedback, text);
	if (tracing_sees_blocks(&feedback->tracing) && !result.is_like_name &&
	    result.rest.size > 0 && !ends_in_space(result.text))
		corpus_add_text(&feedback->corpus, text, query_ask_text(&feedback->query, text),
		                SEED_MIDDLE);
	buffer_finish(&whole);
}

void feedback_review(struct feedback *feedback)
{
	for (size_t i = 0, count = feedback->results.count; i < count; i++)
		if (feedback->results.items[i].kind == RESULT_PREFIX)
			take_completion(feedback, feedback->results.items[i]);
	do {
		take_results(feedback);
		blocks_review(feedback);
		take_results(feedback);
		review_log(feedback);
		blocks_review(feedback);
	} while (feedback->query.log.count > 0);
	take_hints(feedback);
	take_results(feedback);
	text_review_inherited(feedback);
	feedback->results_taken = 0;
}

void feedback_take_offer(struct feedback *feedback, struct bytes text, struct answer answer,
                         enum offer offer)
{
	take_results(feedback);
	if (offer == OFFER_KEPT) {
		feedback_keep(feedback, text, NULL);
		batch_add_text(&feedback->inherited, text, answer.signature);
	}
	if (offer == OFFER_SAMPLE && is_valid(answer))
		blocks_add_sample(feedback, text, answer);
	for (size_t at = 0; offer != OFFER_KEPT && at < text.size; at = unit_end(text, at))
		if (is_letter(text.data[at]))
			find(feedback, RESULT_HINT, bytes_slice(text, at, unit_end(text, at)),
			     NO_BYTES);
	if (is_valid(answer))
		text_learn(feedback, text);
	else if (text.size <= SHORT_INPUT_BYTES)
		ADD_RESULT(&feedback->results, RESULT_LEAD, text, .is_strong = true);
	/* Of one that is too long to run, the start still serves for parts. */
	if (is_valid(answer))
		corpus_add_text(&feedback->corpus, text, answer, SEED_MIDDLE);
	else if (text.size > feedback->query.room)
		corpus_add_text(&feedback->corpus,
		                bytes_slice(text, 0, size_min(text.size, SHORT_INPUT_BYTES)),
		                answer, SEED_MIDDLE);
}
