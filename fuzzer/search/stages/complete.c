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
#define MAX_RESTS 3
#define CUTS_BACK 6 /* tokens that are taken off a rejected lead, to find a viable start */
/* Efforts are in questions. They double with each attempt. */
#define FIRST_EFFORT 40
#define MOST_DOUBLINGS 5
#define FAILURES_PER_HALVING 16
#define KEYWORD_DOUBLINGS 4     /* that a keyword with no valid input starts with */
#define QUESTIONS_PER_ENDING 16 /* of the effort, for each that is tried from one list */
#define GROWTH_PER_ROUND 1.25   /* of the runs so far, before a lead that has failed comes back */
#define FAILURES_TO_POOL 16     /* in a row with one response, after which most leads are put off */
#define MAX_ATTEMPTS 40
#define ATTEMPTS_IF_REJECTED 4
/* These are for the agendas. */
#define CHARGE_FOR_SUCCESS 8 /* to the token, which has less need of further leads */
#define RUNS_PER_CORNER_CHARGE 256   /* to the first token, so that no corner of the language takes all */
#define LEVEL_OF_NAME 6      /* of a lead whose word may be a mere name */
#define LEVEL_OF_REJECTED 3
#define LEVEL_OF_NO_KEYWORD 6
#define LEVEL_OF_MARK 4      /* of one whose token is a known mark, name or number */

/* What a lead is charged to. */
enum {
	KEY_RESPONSE,           /* failures in a row */
	KEY_TOKEN,              /* successes */
	KEY_TOKEN_AND_RESPONSE, /* the effort since the last success */
	KEY_PAIR,               /* successes of the last two tokens */
	KEY_FIRST_TOKEN,
};

struct completing {
	struct hash_map charges;
	struct agenda fresh, due, put_off; /* the last two are of leads that have failed */
	double balance;    /* runs spent on fresh leads, less those spent on others */
	double next_round; /* when those that were put off become due */
	struct hash_map tries; /* as for a walk */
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

static uint64_t sibling_key(const struct lexicon *lexicon, struct bytes lead)
{
	return bytes_hash(bytes_slice(lead, 0, last_lexeme(lexicon, lead).start), 0);
}

static void learn(const struct stage_context *context, const struct task *task, struct slot solution, struct bytes rest,
                  struct stage_results *results)
{
	results_add(results, (struct stage_result){ RESULT_PREFIX, solution.before, solution.after,
	                                            .key = task->signature });
	struct bytes ending = own_part(solution.after, rest);
	/* The second half of a word finishes nothing else. */
	if (ending.size == 0 || (solution.before.size > 0 && is_word_byte(ending.data[0]) &&
	                         is_word_byte(solution.before.data[solution.before.size - 1])))
		return;
	add_ending(results, ENDING_AFTER_TOKEN, task->token, ending);
	uint64_t siblings = sibling_key(context->lexicon, solution.before);
	add_ending(results, ENDING_AFTER_SIBLING, siblings, ending);
	/* One state's leads must not crowd out the endings of all others. */
	if (!endings_have(context->endings, ending_key(ENDING_AFTER_SIBLING, siblings), ending))
		add_ending(results, ENDING_ANYWHERE, 0, ending);
	if (task->signature)
		add_ending(results, ENDING_AFTER_RESPONSE, task->signature, ending);
}

/* An ending finishes one construct, and what ended the input before has to follow. The new token
 * may also have taken the place of the first one or two tokens of that. */
static void write_ended(const struct lexicon *lexicon, struct slot slot, struct bytes ending,
                        size_t rests, bool is_borrowed, struct batch *batch)
{
	for (struct bytes rest = slot.after; rests-- > 0;) {
		batch_write(batch, slot.before);
		lexicon_join(lexicon, &batch->text, batch->open, ending);
		lexicon_join(lexicon, &batch->text, batch->open, rest);
		batch_end(batch, 0);
		if (rest.size == 0)
			return;
		size_t start = rest.data[0] == ' ' && rest.size > 1;
		rest = bytes_slice(rest, is_borrowed ? rest.size : lex_one(lexicon, rest, start).end, rest.size);
	}
}

/* Tries up to `count` known endings from each list, the likeliest first. */
static bool try_endings(const struct stage_context *context, const struct task *task,
                        struct slot slot, size_t count, struct batch *batch,
                        struct buffer *completion)
{
	const uint64_t keys[] = {
		ending_key(ENDING_AFTER_TOKEN, task->token),
		ending_key(ENDING_AFTER_SIBLING, sibling_key(context->lexicon, slot.before)),
		ending_key(ENDING_AFTER_RESPONSE, task->signature),
		ending_key(ENDING_ANYWHERE, 0),
	};
	for (size_t done = 0, end = 1; done < count; done = end, end = size_min(4 * end, count)) {
		batch_clear(batch);
		batch_add(batch, slot.before, NO_BYTES, NO_BYTES, 0);
		write_ended(context->lexicon, slot, NO_BYTES, done ? 0 : MAX_RESTS, task->slot.after.size == 0, batch);
		for (size_t k = 0; k < (done ? COUNT_OF(keys) : 2); k++) {
			struct ending_list list = endings_find(context->endings, keys[k]);
			for (size_t i = k < 2 || done > 1 ? done : 0; i < size_min(list.count, end); i++)
				write_ended(context->lexicon, slot, snippet_view(&list.items[i]), 2, task->slot.after.size == 0, batch);
		}
		query_explore(context->query, batch);
		for (size_t i = 0; i < batch->count; i++) {
			struct bytes text = batch_text(batch, i);
			if (batch_is_valid(batch, i)) {
				buffer_append(completion, bytes_slice(text, slot.before.size, text.size));
				return true;
			}
		}
	}
	return false;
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
	if (start && start > donor.data && !is_word_byte(start[-1]) && rng_one_in(context->rng, 2)) {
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
	struct slot slot = task->slot;
	/* What the empty input lacks, as a section that is required, this one may lack too. */
	if (slot.after.size == 0 && context->states->count > 0)
		slot.after = buffer_view(&context->states->items[0]->completion);
	if (task->is_strong && task->attempts > 1)
		seek_declaration(completing, context, slot.before, effort / 2, results);
	/* A rejection may also be the target's way to say that a token is unfinished. */
	if (task->is_strong && rng_one_in(context->rng, 2))
		slot = cut_back(completing, context, slot);
	struct buffer prefix = { 0 }, rest = { 0 }, completion = { 0 };
	if (task->attempts > 0 && task->attempts % 2 == 0)
		buffer_append(&prefix, endings_pick(context->endings,
		                                    ending_key(ENDING_IN_FRONT, 0), context->rng));
	buffer_append(&prefix, slot.before);
	buffer_append(&rest, slot.after);
	slot.after = buffer_view(&rest);
	slot.before = buffer_view(&prefix);
	bool has_ended = try_endings(context, task, slot, 1 + size_min(effort, task->attempts ? SIZE_MAX : 4 * FIRST_EFFORT) / QUESTIONS_PER_ENDING,
	                             &completing->batch, &completion) ||
	                 (task->attempts > 0 && walk(context, slot, effort, task->attempts > 1, &completing->tries, &completion, results));
	if (has_ended)
		learn(context, task,
		      (struct slot){ buffer_view(&prefix), buffer_view(&completion) }, buffer_view(&rest), results);
	buffer_finish(&prefix);
	buffer_finish(&rest);
	buffer_finish(&completion);
	return has_ended;
}

static uint64_t *charge_of(struct completing *completing, const struct task *task, size_t key)
{
	return agenda_charge(&completing->charges, task->keys[key]);
}

static bool is_worth_another_attempt(const struct stage_context *context, const struct task *task)
{
	const struct token *token = &context->lexicon->tokens[task->token];
	if (task->attempts >= MAX_ATTEMPTS || token->is_comment || (task->attempts > 1 && token->opens) ||
	    (token_is_blank(context->lexicon, task->token) && task->token != TOKEN_NONE && task->attempts > 1))
		return false;
	return task->attempts < ATTEMPTS_IF_REJECTED || task->is_strong ||
	       (token->kind == TOKEN_IS_WORD && !token->is_used) ||
	       is_viable(query_ask_one(context->query, task->slot.before, NO_BYTES, NO_BYTES));
}

static void charge(struct completing *completing, const struct task *task, size_t key, double amount,
                   struct rng *rng)
{
	*charge_of(completing, task, key) += (uint64_t)(amount + (double)rng_below(rng, 256) / 256);
}

static void work_on(struct completing *completing, const struct stage_context *context,
                    struct task *task, struct stage_results *results)
{
	const struct token *token = &context->lexicon->tokens[task->token];
	size_t doublings = task->attempts - (task->attempts > 0);
	bool is_keyword = token->kind == TOKEN_IS_WORD && !token->is_used && !task->is_like_name;
	if (is_keyword)
		doublings += KEYWORD_DOUBLINGS - size_min(KEYWORD_DOUBLINGS, bit_length(*charge_of(completing, task, KEY_RESPONSE) / FAILURES_PER_HALVING));
	double start = tracing_spent(context->tracing);
	size_t known_states = context->states->count;
	bool has_ended = attempt(completing, context, task,
	                         (size_t)FIRST_EFFORT << size_min(doublings, MOST_DOUBLINGS), results);
	double cost = tracing_spent(context->tracing) - start + 1;
	charge(completing, task, KEY_FIRST_TOKEN, cost / RUNS_PER_CORNER_CHARGE, context->rng);
	if (has_ended) {
		*charge_of(completing, task, KEY_RESPONSE) /= 4;
		*charge_of(completing, task, KEY_TOKEN_AND_RESPONSE) = 0;
		*charge_of(completing, task, KEY_PAIR) += 1;
		*charge_of(completing, task, KEY_TOKEN) += CHARGE_FOR_SUCCESS;
		return;
	}
	/* A keyword that has led to new states is likely to be near the end of its construct. */
	bool is_worth_going_on = task->attempts == 0 || (is_keyword && context->states->count > known_states + 1);
	if (task->attempts++ == 0) {
		task->level += is_keyword ? 0 : LEVEL_OF_NO_KEYWORD;
		if (!is_viable(query_ask_one(context->query, task->slot.before, NO_BYTES, NO_BYTES)))
			task->level += LEVEL_OF_REJECTED;
	} else {
		task->level += !is_worth_going_on;
		*charge_of(completing, task, KEY_RESPONSE) += 1;
		charge(completing, task, KEY_TOKEN, cost / FIRST_EFFORT, context->rng);
		charge(completing, task, KEY_TOKEN_AND_RESPONSE, cost / FIRST_EFFORT, context->rng);
	}
	if (is_worth_another_attempt(context, task))
		agenda_add(is_worth_going_on ? &completing->due : &completing->put_off,
		           &completing->charges, *task);
}

/* What is learned meanwhile may be just what a lead has lacked. */
static void start_round(struct completing *completing)
{
	for (struct task *task; (task = agenda_take(&completing->put_off, &completing->charges));
	     free(task))
		agenda_add(&completing->due, &completing->charges, *task);
}

/* Fresh leads and others get equal shares, and a kind with nothing to do saves none up. */
static bool complete_run(void *opaque, const struct stage_context *context,
                         struct stage_results *results)
{
	struct completing *completing = opaque;
	double spent = tracing_spent(context->tracing);
	if (spent >= completing->next_round) {
		completing->next_round = spent * GROWTH_PER_ROUND + QUERY_ROUND;
		start_round(completing);
	}
	bool has_choice = completing->fresh.count > 0 && completing->due.count > 0;
	bool is_fresh = has_choice ? completing->balance <= 0 : completing->fresh.count > 0;
	struct task *task =
		agenda_take(is_fresh ? &completing->fresh : &completing->due, &completing->charges);
	if (!task)
		return false;
	work_on(completing, context, task, results);
	free(task);
	if (has_choice)
		completing->balance += (tracing_spent(context->tracing) - spent + 1) * (is_fresh ? 2 : -1);
	return true;
}

static bool complete_hear(void *opaque, const struct stage_context *context,
                          const struct stage_result *result)
{
	struct completing *completing = opaque;
	struct bytes text = result->text;
	if (result->kind != RESULT_LEAD || text.size > MAX_LEAD_BYTES / (result->is_strong ? 2 : 1) )
		return false;
	struct text_ends tokens = lex_ends(context->lexicon, text);
	if ((*agenda_charge(&completing->charges, bytes_hash(text, hash_of_four(tokens.last, result->is_strong, result->rest.size > 0, 0))))++ > 0)
		return false;
	const struct token *last = &context->lexicon->tokens[tokens.last];
	bool is_word = last->kind == TOKEN_IS_WORD;
	/* A lead that has shown something new is not like the others that end as it does. */
	uint64_t kind = result->is_strong ? bytes_hash(text, 0) : result->is_like_name;
	struct task task = {
		.signature = (uint32_t)result->key,
		.token = (uint16_t)tokens.last,
		.level = (uint8_t)(2 * bit_length(tokens.count / 2) + 2 * result->is_strong +
		                   (is_word || (!last->is_seen && !token_is_blank(context->lexicon, tokens.last)) ? 0 : LEVEL_OF_MARK) +
		                   (result->is_like_name ? LEVEL_OF_NAME : 0)),
		.is_strong = result->is_strong,
.is_like_name = result->is_like_name,
		.slot = { text, result->rest },
	};
	task.keys[KEY_RESPONSE] = hash_of_four(0, result->is_strong ? 1 : result->key, 0, 0);
	task.keys[KEY_TOKEN] = hash_of_four(1, tokens.last, kind, is_word ? 0 : result->key);
	task.keys[KEY_TOKEN_AND_RESPONSE] =
		hash_of_four(2, tokens.last, result->is_like_name, result->key);
	task.keys[KEY_PAIR] = hash_of_four(3, tokens.last, kind, tokens.previous);
	task.keys[KEY_FIRST_TOKEN] = hash_of_four(4, tokens.first, 0, 0);
	agenda_add(&completing->fresh, &completing->charges, task);
	return false;
}

static void complete_finish(void *opaque)
{
	struct completing *completing = opaque;
	agenda_finish(&completing->fresh);
	agenda_finish(&completing->due);
	agenda_finish(&completing->put_off);
	hash_map_finish(&completing->charges);
	hash_map_finish(&completing->tries);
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
