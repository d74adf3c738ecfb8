/* complete.c: make valid inputs of leads, the least familiar first, and learn their endings. A lead
 * that fails comes back later, with more effort. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/bits.h"
#include "base/word.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "search/agenda.h"
#include "search/plain.h"
#include "search/walk.h"

#define MAX_LEAD_BYTES 120
#define FIRST_EFFORT 16 /* questions; after failures, twice as many as those have had */
#define MAX_EFFORT 4000
#define FAILURES_TO_POOL 8
#define TASKS_PER_CHARGE 8 /* to the first token, so that no corner of the language takes all */
#define KEYWORD_EFFORT 12  /* as if so many had failed */
#define MAX_ATTEMPTS 12
#define CHARGE_FOR_SUCCESS 8 /* to the token, which has less need of further leads */
#define LEVEL_OF_NAME 6      /* of a lead whose word may be a mere name */
#define CUTS_BACK 6          /* tokens that are taken off a rejected lead, to find a viable start */

enum {
	KEY_RESPONSE,
	KEY_TOKEN,
	KEY_TOKEN_AND_RESPONSE,
	KEY_PAIR,
	KEY_FIRST_TOKEN,
	KEY_FAILURES_AGAIN
};

struct completing {
	struct agenda leads;
	struct walk_statistics statistics;
	struct batch batch;
};

static void add_ending(struct stage_results *results, enum ending_place place, uint64_t which,
                       struct bytes text)
{
	results_add(results,
	            (struct stage_result){ RESULT_ENDING, text, .key = ending_key(place, which) });
}

/* The completion, less the end that it shares with the input from which the lead was made. */
static struct bytes own_part(struct bytes completion, struct bytes rest)
{
	size_t end = completion.size;
	while (end > 0 && rest.size > 0 && completion.data[end - 1] == rest.data[rest.size - 1]) {
		end--;
		rest.size--;
	}
	if (word_boundary(completion, end) != end)
		end = word_end(completion, end);
	return bytes_slice(completion, 0, end);
}

static void learn(struct completing *completing, const struct stage_context *context,
                  const struct task *task, struct slot solution, struct stage_results *results)
{
	results_add(results, (struct stage_result){ RESULT_PREFIX, solution.before, solution.after,
	                                            .key = task->signature });
	struct bytes ending = own_part(solution.after, task->slot.after);
	struct lexeme lexemes[MAX_LEXEMES];
	if (!task->is_strong) {
		int growth = (int)lex(context->lexicon, solution.after, lexemes) -
		             (int)lex(context->lexicon, task->slot.after, lexemes);
		completing->statistics.growth[task->token] += growth < -1 ? -1 : growth;
		completing->statistics.leads[task->token]++;
	}
	/* The second half of a word finishes nothing else. */
	if (ending.size == 0 || (solution.before.size > 0 && is_word_byte(ending.data[0]) &&
	                         is_word_byte(solution.before.data[solution.before.size - 1])))
		return;
	add_ending(results, ENDING_AFTER_TOKEN, task->token, ending);
	add_ending(results, ENDING_ANYWHERE, 0, ending);
	if (task->signature)
		add_ending(results, ENDING_AFTER_RESPONSE, task->signature, ending);
	for (size_t i = 0, count = lex(context->lexicon, ending, lexemes); i < count; i++) {
		walk_note_needed(&completing->statistics, i ? lexemes[i - 1].token : task->token,
		                 lexemes[i].token);
		if (i + 1 < count && *agenda_charge(&completing->leads, task->keys[KEY_TOKEN]) == 0)
			add_ending(results, ENDING_AFTER_TOKEN, lexemes[i].token,
			           bytes_slice(ending, lexemes[i].end, ending.size));
	}
}

/* The text with a name that nothing declares in place of each of its own. */
static void write_renamed(const struct lexicon *lexicon, struct bytes text, struct buffer *renamed)
{
	for (size_t at = 0; at < text.size;) {
		struct lexeme lexeme = lex_one(lexicon, text, at);
		buffer_append(renamed,
		              is_name(lexeme.token) ? NONSENSE : lexeme_text(text, lexeme));
		at = lexeme.end;
	}
}

/* A whole valid input and a separator, or the part of one before where the text's own start stands.
 */
static void write_front(const struct stage_context *context, struct bytes text, struct batch *batch)
{
	const struct seed_list *valid = &context->corpus->valid;
	struct bytes donor =
		buffer_view(&valid->items[rng_below(context->rng, valid->count)]->text);
	donor.size = donor.size < SNIPPET_MAX ? donor.size : 0;
	const uint8_t *start = donor.size ? memrchr(donor.data, text.data[0], donor.size) : NULL;
	if (start && start > donor.data && rng_one_in(context->rng, 2)) {
		batch_write(batch, bytes_slice(donor, 0, (size_t)(start - donor.data)));
	} else if (donor.size > 0) {
		batch_write(batch, donor);
		lexicon_join(context->lexicon, &batch->text, batch->open,
		             prior_pick(PRIOR_SEPARATORS, context->rng));
	}
}

/* A complaint may be that a name is not declared. Looks for a valid input that ends the complaint
 * when it is put in front, but not once the name is changed. */
static void seek_declaration(struct completing *completing, const struct stage_context *context,
                             struct bytes text, size_t effort, struct stage_results *results)
{
	struct batch *batch = &completing->batch;
	struct buffer renamed = { 0 };
	write_renamed(context->lexicon, text, &renamed);
	struct answer own = query_ask_one(context->query, text, NO_BYTES, NO_BYTES);
	batch_clear(batch);
	for (size_t i = 0; i < effort && context->corpus->valid.count > 0 &&
	                   !bytes_equal(text, buffer_view(&renamed));
	     i++) {
		write_front(context, text, batch);
		batch_add(batch, text, NO_BYTES, NO_BYTES, 0);
	}
	query_explore(context->query, batch);
	for (size_t i = 0; i < batch->count; i++) {
		struct answer answer = batch_answer(batch, i);
		struct bytes whole = batch_text(batch, i);
		struct bytes front = bytes_slice(whole, 0, whole.size - text.size);
		if (!is_viable(answer) || answer.signature == own.signature ||
		    !answers_alike(own, query_ask_one(context->query, front, buffer_view(&renamed),
		                                      NO_BYTES)))
			continue;
		add_ending(results, ENDING_IN_FRONT, 0, front);
		results_add(results,
		            (struct stage_result){ RESULT_LEAD, whole, .is_strong = true });
	}
	buffer_finish(&renamed);
}

/* The longest start of a rejected text that is viable, or else all of it. */
static struct slot cut_back(struct completing *completing, const struct stage_context *context,
                            struct slot slot)
{
	struct answer own = query_ask_one(context->query, slot.before, NO_BYTES, NO_BYTES);
	if (is_viable(own))
		return slot;
	struct batch *batch = &completing->batch;
	struct lexeme lexemes[MAX_LEXEMES];
	struct bytes text = slot.before;
	size_t count = lex(context->lexicon, text, lexemes);
	while (count > 0 && lexemes[count - 1].end > own.index)
		count--;
	batch_clear(batch);
	while (count > 0 && batch->count < CUTS_BACK)
		batch_add(batch, bytes_slice(text, 0, lexemes[--count].end), NO_BYTES, NO_BYTES, 0);
	query_ask(context->query, batch);
	for (size_t i = 0; i < batch->count; i++) {
		size_t size = batch_text(batch, i).size;
		if (is_viable(batch_answer(batch, i)))
			return (struct slot){ bytes_slice(text, 0, size),
				              bytes_slice(text, size, text.size) };
	}
	return slot;
}

static bool attempt(struct completing *completing, const struct stage_context *context,
                    const struct task *task, size_t effort, struct stage_results *results)
{
	struct walk_plan plan = { task->slot, task->signature, effort };
	if (bytes_equal(task->slot.before, token_text(context->lexicon, task->token)))
		completing->statistics.starts_input[task->token] = is_viable(query_ask_one(
			context->query, task->slot.before, bytes_of_string(" "), NO_BYTES));
	if (task->is_strong && task->attempts > 0)
		seek_declaration(completing, context, task->slot.before, plan.effort / 2, results);
	/* A rejection may also be the target's way to say that a token is unfinished. */
	if (task->is_strong && rng_one_in(context->rng, 2))
		plan.slot = cut_back(completing, context, task->slot);
	struct buffer prefix = { 0 }, completion = { 0 };
	if (task->attempts % 2)
		buffer_append(&prefix, endings_pick(context->endings,
		                                    ending_key(ENDING_IN_FRONT, 0), context->rng));
	buffer_append(&prefix, plan.slot.before);
	plan.slot.before = buffer_view(&prefix);
	bool has_ended = walk(&completing->statistics, context, plan, &completion, results);
	if (has_ended && task->attempts > 0)
		make_plain(context->query, context->lexicon, &prefix, &completion, false);
	if (has_ended)
		learn(completing, context, task,
		      (struct slot){ buffer_view(&prefix), buffer_view(&completion) }, results);
	buffer_finish(&prefix);
	buffer_finish(&completion);
	return has_ended;
}

static bool complete_run(void *opaque, const struct stage_context *context,
                         struct stage_results *results)
{
	struct completing *completing = opaque;
	struct agenda *leads = &completing->leads;
	if (completing->statistics.closer_count == 0)
		walk_statistics_init(&completing->statistics, context->lexicon);
	struct task *task = agenda_take(leads);
	if (!task)
		return false;
	/* Where leads with this response keep failing, most are given up unseen. */
	uint64_t alike = task->is_strong ? 0 : *agenda_charge(leads, task->keys[KEY_RESPONSE]);
	if (task->signature && task->attempts == 0 &&
	    rng_below(context->rng, alike + 1) > FAILURES_TO_POOL * 2) {
		free(task);
		return true;
	}
	/* A token that has ended before mostly ends the same way again, or not at all. */
	uint64_t failed = *agenda_charge(leads, task->keys[KEY_TOKEN_AND_RESPONSE]);
	if (*agenda_charge(leads, task->keys[KEY_TOKEN]) > 0)
		failed = size_min(failed, (size_t)task->attempts * task->attempts);
	/* Leads that draw one response often end alike, so now and then one of them tries hard for
	 * all. */
	if (alike >= FAILURES_TO_POOL && rng_one_in(context->rng, alike))
		failed = size_max(failed, alike);
	/* A keyword's first lead mostly needs a walk of some length. */
	const struct token *token = &context->lexicon->tokens[task->token];
	if (token->kind == TOKEN_IS_WORD && !token->is_used && !task->is_strong &&
	    alike < 4 * FAILURES_TO_POOL)
		failed = size_max(failed, task->attempts > 0 ? KEYWORD_EFFORT : 0);
	size_t effort = size_min(FIRST_EFFORT * (1 + 2 * failed), MAX_EFFORT);
	uint64_t questions = context->query->questions;
	bool has_ended = attempt(completing, context, task, effort, results);
	*agenda_charge(leads, task->keys[KEY_TOKEN_AND_RESPONSE]) +=
		has_ended ? 0 : 1 + (context->query->questions - questions) / FIRST_EFFORT;
	*agenda_charge(leads, task->keys[KEY_PAIR]) += has_ended;
	*agenda_charge(leads, task->keys[KEY_FIRST_TOKEN]) +=
		rng_one_in(context->rng, TASKS_PER_CHARGE);
	uint64_t *failures = agenda_charge(leads, task->keys[KEY_RESPONSE]);
	*failures = task->is_strong ? *failures + 1 + 2 * failed
	            : has_ended     ? *failures / 4
	                            : *failures + 1 + *failures / 8;
	if (has_ended) {
		*agenda_charge(leads, task->keys[KEY_TOKEN]) += CHARGE_FOR_SUCCESS;
	} else if (++task->attempts < MAX_ATTEMPTS &&
	           !token_is_blank(context->lexicon, task->token) &&
	           !context->lexicon->tokens[task->token].is_comment &&
	           !context->lexicon->tokens[task->token].opens) {
		if (*agenda_charge(leads, task->keys[KEY_TOKEN]) > 0)
			task->level++;
		/* A lead that is called wrong is seldom right. */
		bool is_needed = token->kind == TOKEN_IS_WORD || token->is_seen ||
		                 context->corpus->valid.count == 0;
		if (task->attempts < 2 || token->kind == TOKEN_IS_WORD ||
		    ((is_needed || task->attempts < 4) &&
		     is_viable(
			     query_ask_one(context->query, task->slot.before, NO_BYTES, NO_BYTES))))
			agenda_add(leads, *task);
	}
	free(task);
	return true;
}

static bool complete_hear(void *opaque, const struct stage_context *context,
                          const struct stage_result *result)
{
	struct completing *completing = opaque;
	struct bytes text = result->text;
	if (result->kind != RESULT_LEAD || text.size > MAX_LEAD_BYTES / (result->is_strong ? 2 : 1))
		return false;
	struct lexeme lexemes[MAX_LEXEMES];
	size_t count = lex(context->lexicon, text, lexemes);
	bool ends_in_space = text.size > 0 && text.data[text.size - 1] == ' ';
	size_t token = ends_in_space ? TOKEN_SPACE
	               : count > 0   ? lexemes[count - 1].token
	                             : TOKEN_NONE;
	size_t previous = count + ends_in_space > 1 ? lexemes[count + ends_in_space - 2].token : 0;
	bool is_word = context->lexicon->tokens[token].kind == TOKEN_IS_WORD;
	/* A lead that has shown something new is not like the others that end as it does. */
	uint64_t kind = result->is_strong ? bytes_hash(text, 0) : result->is_like_name;
	if (!result->is_like_name)
		walk_note_viable(&completing->statistics, previous, token);

	agenda_add(&completing->leads,
	           (struct task){
			   .keys = { [KEY_RESPONSE] = hash_of_four(
					     0, result->is_strong ? 1 : result->key, 0, 0),
	                             [KEY_TOKEN] = hash_of_four(1, token, kind,
	                                                        is_word ? 0 : result->key),
	                             [KEY_TOKEN_AND_RESPONSE] = hash_of_four(
					     2, token, result->is_like_name, result->key),
	                             [KEY_FAILURES_AGAIN] =
	                                     is_word && !context->lexicon->tokens[token].is_used &&
	                                                     !result->is_strong
	                                             ? 0
	                                             : hash_of_four(2, token, result->is_like_name,
	                                                            result->key),
	                             [KEY_PAIR] = hash_of_four(3, token, kind, previous),
	                             [KEY_FIRST_TOKEN] = hash_of_four(
					     4, count > 0 ? lexemes[0].token : TOKEN_NONE, 0, 0) },
			   .signature = (uint32_t)result->key,
			   .token = (uint16_t)token,
			   .level = (uint8_t)(2 * bit_length(count / 2) + 2 * result->is_strong +
	                                      (is_word || !context->lexicon->tokens[token].is_seen
	                                               ? 0
	                                               : 4) +
	                                      (result->is_like_name ? LEVEL_OF_NAME : 0)),
			   .is_strong = result->is_strong,
			   .slot = { text, result->rest },
		   });
	return false;
}

static void complete_finish(void *opaque)
{
	struct completing *completing = opaque;
	agenda_finish(&completing->leads);
	hash_map_finish(&completing->statistics.pairs);
	batch_finish(&completing->batch);
}

const struct stage complete_stage = {
	.name = "complete",
	.shares = { 100, 120 },
	.is_for_text = true,
	.state_size = sizeof(struct completing),
	.run = complete_run,
	.hear = complete_hear,
	.finish = complete_finish,
};
