/* complete.c: make valid inputs of leads, the least familiar first, and learn their endings. A new
 * lead gets only the known endings. If those fail it comes back for walks, with more effort each
 * time. */
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/bits.h"
#include "base/word.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "search/agenda.h"
#include "search/declarations.h"
#include "search/walk.h"

#define MAX_LEAD_BYTES 120
#define MAX_RESTS 3
#define CUTS_BACK 6 /* tokens that are taken off a rejected lead, to find a viable start */
/* Efforts are in questions. They double with each walk. */
#define FIRST_EFFORT 80
#define EFFORT_IF_REJECTED 20
#define MOST_DOUBLINGS 4
#define KEYWORD_DOUBLINGS 2     /* that a keyword with no valid input starts with */
#define QUESTIONS_PER_ENDING 32 /* of the effort, for each that is tried from one list */

#define FIRST_ENDINGS 10      /* from one list, at most */
#define GROWTH_PER_ROUND 1.25 /* of the runs so far, before a lead that has failed comes back */
#define MAX_ATTEMPTS 40
#define ATTEMPTS_IF_REJECTED 4
/* These are for the agendas. */
#define CHARGE_FOR_SUCCESS 8       /* to the token, which has less need of further leads */
#define RUNS_PER_CORNER_CHARGE 256 /* so that no corner of the language takes all */
#define LEVEL_OF_NAME 6            /* of a lead whose word may be a mere name */
#define LEVEL_OF_MARK 4            /* of one whose token is a known mark or a number */
#define LEVEL_OF_REJECTED 6

/* What a lead is charged to. */
enum {
	KEY_RESPONSE,           /* failures in a row */
	KEY_TOKEN,              /* successes, and effort in vain */
	KEY_TOKEN_AND_RESPONSE, /* the effort since the last success */
	KEY_PAIR,               /* successes of the last two tokens */
	KEY_CORNER, /* all effort on the first token, or for a keyword, on what precedes it */
};

/* Kinds of lead. The last gets half the share of each other. */
enum lane {
	LANE_NEW,
	LANE_KEYWORD,
	LANE_OTHER,
	LANES,
};

struct completing {
	struct hash_map charges;
	struct agenda lanes[LANES];
	double spent[LANES];
	struct agenda put_off;
	double next_round;     /* when those that were put off are due */
	struct hash_map tries; /* as for a walk */
	struct batch batch;
};

/* Whether the lead ends in a word that no valid input has needed yet. */
static bool is_for_keyword(const struct lexicon *lexicon, const struct task *task)
{
	const struct token *token = &lexicon->tokens[task->token];
	return token->kind == TOKEN_IS_WORD && !token->is_used && !task->is_like_name;
}

static void add_ending(struct stage_results *results, uint64_t key, struct bytes text)
{
	ADD_RESULT(results, RESULT_ENDING, text, .key = key);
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

static uint64_t sibling_key(const struct lexicon *lexicon, struct bytes text)
{
	return ending_key(ENDING_AFTER_SIBLING,
	                  bytes_hash(bytes_slice(text, 0, last_lexeme(lexicon, text).start), 0));
}

static void learn(const struct stage_context *context, const struct task *task, struct slot slot,
                  struct bytes completion, struct stage_results *results)
{
	ADD_RESULT(results, RESULT_PREFIX, slot.before, completion, .key = task->signature,
	           .is_like_name = task->is_like_name);
	struct bytes ending = own_part(completion, slot.after);
	/* The second half of a word finishes nothing else. */
	if (ending.size == 0 || (slot.before.size > 0 && is_word_byte(ending.data[0]) &&
	                         is_word_byte(slot.before.data[slot.before.size - 1])))
		return;
	uint64_t siblings = sibling_key(context->lexicon, slot.before);
	add_ending(results, siblings, ending);
	add_ending(results, ending_key(ENDING_AFTER_TOKEN, task->token), ending);
	/* One state's leads must not crowd out the endings of all others. */
	if (!endings_have(context->endings, siblings, ending))
		add_ending(results, ending_key(ENDING_ANYWHERE, 0), ending);
	if (task->signature)
		add_ending(results, ending_key(ENDING_AFTER_RESPONSE, task->signature), ending);
}

/* An ending finishes one construct, and what ended the input before has to follow. The new token
 * may also have taken the place of the first one or two tokens of that. A rest that is not the
 * lead's own is kept or left out as a whole. */
static void write_ended(const struct lexicon *lexicon, const struct task *task, struct slot slot,
                        struct bytes ending, size_t rests, struct batch *batch)
{
	for (struct bytes rest = slot.after; rests-- > 0;) {
		batch_join(batch, lexicon, slot.before, ending, rest);
		if (rest.size == 0)
			return;
		size_t start = rest.data[0] == ' ' && rest.size > 1;
		rest = task->slot.after.size == 0
		               ? NO_BYTES
		               : bytes_from(rest, lex_one(lexicon, rest, start).end);
	}
}

/* Tries up to `count` known endings from each list, the likeliest first. */
static bool try_endings(const struct stage_context *context, const struct task *task,
                        const struct lead *lead, size_t count, struct batch *batch,
                        struct buffer *completion)
{
	const struct lexicon *lexicon = context->lexicon;
	struct slot slot = lead->slot;
	const uint64_t keys[] = {
		ending_key(ENDING_AFTER_TOKEN, task->token),
		sibling_key(lexicon, slot.before),
		ending_key(ENDING_AFTER_RESPONSE, task->signature),
		ending_key(ENDING_ANYWHERE, 0),
	};
	size_t done[COUNT_OF(keys)] = { 0 };
	for (size_t end = 1; done[0] < count; end = size_min(4 * end, count)) {
		batch_clear(batch);
		if (end == 1) {
			batch_add_text(batch, slot.before, 0);
			write_ended(lexicon, task, slot, NO_BYTES, MAX_RESTS, batch);
		}
		for (size_t k = 0; k < (end == 1 ? 2 : COUNT_OF(keys)); done[k++] = end) {
			struct ending_list list = endings_find(context->endings, keys[k]);
			for (size_t i = done[k]; i < size_min(list.count, end); i++)
				write_ended(lexicon, task, slot, snippet_view(&list.items[i]), 2,
				            batch);
		}
		if (lead_try(context, lead, batch, completion))
			return true;
	}
	return false;
}

/* Where a keyword is judged only with its operands, no walk can feel its way to them. */
static bool try_operands(const struct stage_context *context, const struct lead *lead, size_t count,
                         struct batch *batch, struct buffer *completion)
{
	const struct lexicon *lexicon = context->lexicon;
	batch_clear(batch);
	for (size_t draw = 0; draw < lexicon->count && batch->count < count; draw++) {
		size_t token = rng_below(context->rng, lexicon->count);
		if (lexicon->tokens[token].kind != TOKEN_IS_WORD ||
		    states_start(context->states)->row[token] != CELL_DEAD)
			continue;
		struct bytes shape = prior_pick(PRIOR_OPERANDS, context->rng);
		batch_write(batch, lead->slot.before);
		for (size_t at = 0; at < shape.size; at++)
			batch_write(batch, shape.data[at] == 'T' ? token_text(lexicon, token)
			                                         : bytes_slice(shape, at, at + 1));
		batch_add_text(batch, rng_one_in(context->rng, 2) ? lead->slot.after : NO_BYTES, 0);
	}
	return lead_try(context, lead, batch, completion);
}

/* The longest start of a rejected text that is viable, or else all of it. */
static struct slot cut_back(const struct stage_context *context, struct slot slot,
                            struct batch *batch)
{
	struct answer own = query_ask_text(context->query, slot.before);
	if (is_viable(own))
		return slot;
	struct lexeme lexemes[MAX_LEXEMES];
	struct bytes text = slot.before;
	size_t count = lex(context->lexicon, text, lexemes);
	while (count > 0 && lexemes[count - 1].end > own.index)
		count--;
	batch_clear(batch);
	while (count > 0 && batch->count < CUTS_BACK)
		batch_add_text(batch, bytes_slice(text, 0, lexemes[--count].end), 0);
	query_ask(context->query, batch);
	for (size_t i = 0; i < batch->count; i++) {
		size_t size = batch_text(batch, i).size;
		if (is_viable(batch_answer(batch, i)))
			return slot_around(text, size, size);
	}
	return slot;
}

static bool attempt(struct completing *completing, const struct stage_context *context,
                    const struct task *task, size_t effort, struct stage_results *results)
{
	struct slot slot = task->slot;
	if (task->is_strong && task->attempts > 1)
		seek_declaration(context, slot.before, effort / 2, results);
	/* A rejection may also be the target's way to say that a token is unfinished. */
	if (task->is_strong && rng_one_in(context->rng, 2))
		slot = cut_back(context, slot, &completing->batch);
	struct buffer prefix = { 0 }, rest = { 0 }, completion = { 0 };
	if (task->attempts > 0 && task->attempts % 2 == 0)
		buffer_append(&prefix, endings_pick(context->endings,
		                                    ending_key(ENDING_IN_FRONT, 0), context->rng));
	buffer_append(&prefix, slot.before);
	/* What the empty input lacks, as a section that is required, this one may lack too. */
	buffer_append(&rest, slot.after.size > 0 || context->states->count == 0
	                             ? slot.after
	                             : buffer_view(&states_start(context->states)->completion));
	struct lead lead = { { buffer_view(&prefix), buffer_view(&rest) },
		             .needs_keyword = is_for_keyword(context->lexicon, task),
		             .is_retry = task->attempts > 1,
		             .effort = effort };
	size_t endings =
		size_min(effort / QUESTIONS_PER_ENDING, task->attempts ? SIZE_MAX : FIRST_ENDINGS);
	bool has_ended =
		try_endings(context, task, &lead, 1 + endings, &completing->batch, &completion) ||
		(lead.needs_keyword && context->states->count > 0 &&
	         try_operands(context, &lead, endings / 2, &completing->batch, &completion)) ||
		(task->attempts > 0 &&
	         walk(context, &lead, &completing->tries, &completion, results));
	if (has_ended)
		learn(context, task, lead.slot, buffer_view(&completion), results);
	buffer_finish(&prefix);
	buffer_finish(&rest);
	buffer_finish(&completion);
	return has_ended;
}

static uint64_t *charge_of(struct completing *completing, const struct task *task, size_t key)
{
	return agenda_charge(&completing->charges, task->keys[key]);
}

/* A mark may be viable only because the target takes it for the first half of another. */
static bool may_go_on(const struct stage_context *context, const struct task *task)
{
	struct bytes text = task->slot.before;
	return query_is_viable(context->query, text, NO_BYTES, NO_BYTES) &&
	       (text.size == 0 || !is_punctuation(text.data[text.size - 1]) ||
	        query_is_viable(context->query, text, bytes_of_string(" "), NO_BYTES) ||
	        query_is_viable(context->query, text, token_text(context->lexicon, TOKEN_NAME),
	                        NO_BYTES));
}

static size_t effort_for(const struct stage_context *context, const struct task *task)
{
	size_t doublings = task->attempts > 0 ? task->attempts - 1U : 0;
	if (!may_go_on(context, task))
		return (size_t)EFFORT_IF_REJECTED << size_min(doublings, MOST_DOUBLINGS);
	if (is_for_keyword(context->lexicon, task))
		doublings += KEYWORD_DOUBLINGS;
	return (size_t)FIRST_EFFORT << size_min(doublings, MOST_DOUBLINGS);
}

static void schedule(struct completing *completing, const struct lexicon *lexicon,
                     struct task *task)
{
	bool is_keyword = is_for_keyword(lexicon, task);
	if (is_keyword)
		task->keys[KEY_CORNER] = sibling_key(lexicon, task->slot.before);
	agenda_add(&completing->lanes[is_keyword ? LANE_KEYWORD : LANE_OTHER], &completing->charges,
	           *task);
}

/* `has_advanced` says that the walk has met new states, so it may have been near its end. */
static void note_failure(struct completing *completing, const struct stage_context *context,
                         struct task *task, size_t cost, bool has_advanced)
{
	const struct lexicon *lexicon = context->lexicon;
	const struct token *token = &lexicon->tokens[task->token];
	bool goes_on = may_go_on(context, task);
	if (token->is_comment)
		return;
	if (task->attempts++ == 0) {
		task->level += goes_on ? 0 : LEVEL_OF_REJECTED;
		task->level += token->kind == TOKEN_IS_WORD || token->is_seen ? 0 : LEVEL_OF_MARK;
		schedule(completing, lexicon, task);
		return;
	}
	*charge_of(completing, task, KEY_RESPONSE) += 1;
	/* Keywords take turns, so that a few hopeless ones cannot keep the others waiting. */
	uint64_t *charge = charge_of(completing, task, KEY_TOKEN);
	*charge += is_for_keyword(lexicon, task) ? size_min(3 * *charge + 3, UINT16_MAX)
	                                         : cost / (4 * FIRST_EFFORT);
	*charge_of(completing, task, KEY_TOKEN_AND_RESPONSE) += 1 + cost / FIRST_EFFORT;
	bool is_hopeful = goes_on || task->is_strong || is_for_keyword(lexicon, task);
	if (token->opens || (task->token && token_is_blank(lexicon, task->token)) ||
	    task->attempts >= (is_hopeful ? MAX_ATTEMPTS : ATTEMPTS_IF_REJECTED))
		return;
	task->level += !has_advanced;
	if (has_advanced && is_hopeful)
		schedule(completing, lexicon, task);
	else
		agenda_add(&completing->put_off, &completing->charges, *task);
}

static void work_on(struct completing *completing, const struct stage_context *context,
                    struct task *task, struct stage_results *results)
{
	double start = tracing_spent(context->tracing);
	size_t known_states = context->states->count;
	bool has_ended = attempt(completing, context, task, effort_for(context, task), results);
	size_t cost = (size_t)(tracing_spent(context->tracing) - start);
	*charge_of(completing, task, KEY_CORNER) +=
		(cost + 1 + rng_below(context->rng, RUNS_PER_CORNER_CHARGE)) /
		RUNS_PER_CORNER_CHARGE;
	if (!has_ended) {
		note_failure(completing, context, task, cost,
		             context->states->count > known_states + 1);
		return;
	}
	*charge_of(completing, task, KEY_RESPONSE) /= 4;
	*charge_of(completing, task, KEY_TOKEN_AND_RESPONSE) = 0;
	*charge_of(completing, task, KEY_PAIR) += 1;
	*charge_of(completing, task, KEY_TOKEN) += CHARGE_FOR_SUCCESS;
}

static bool complete_run(void *opaque, const struct stage_context *context,
                         struct stage_results *results)
{
	struct completing *completing = opaque;
	double spent = tracing_spent(context->tracing);
	/* What has been learned meanwhile may be just what a lead has lacked. */
	if (spent >= completing->next_round) {
		completing->next_round = spent * GROWTH_PER_ROUND + QUERY_ROUND;
		for (struct task *task;
		     (task = agenda_take(&completing->put_off, &completing->charges)); free(task))
			schedule(completing, context->lexicon, task);
	}
	enum lane next = LANES;
	for (enum lane lane = 0; lane < LANES; lane++)
		if (completing->lanes[lane].count > 0 &&
		    (next == LANES || completing->spent[lane] < completing->spent[next]))
			next = lane;
	if (next == LANES)
		return false;
	/* A lane with nothing to do saves nothing up. */
	for (enum lane lane = 0; lane < LANES; lane++)
		completing->spent[lane] = fmax(completing->spent[lane], completing->spent[next]);
	struct task *task = agenda_take(&completing->lanes[next], &completing->charges);
	work_on(completing, context, task, results);
	free(task);
	completing->spent[next] +=
		(tracing_spent(context->tracing) - spent + 1) / (next == LANE_OTHER ? 1 : 2);
	return true;
}

static bool complete_hear(void *opaque, const struct stage_context *context,
                          const struct stage_result *result)
{
	struct completing *completing = opaque;
	const struct lexicon *lexicon = context->lexicon;
	struct bytes text = result->text;
	if (result->kind != RESULT_LEAD || text.size > MAX_LEAD_BYTES / (result->is_strong ? 2 : 1))
		return false;
	struct text_ends tokens = lex_ends(lexicon, text);
	uint64_t manner = hash_of_four(tokens.last, result->is_strong, result->rest.size > 0, 0);
	if ((*agenda_charge(&completing->charges, bytes_hash(text, manner)))++ > 0)
		return false;
	const struct token *last = &lexicon->tokens[tokens.last];
	bool is_word = last->kind == TOKEN_IS_WORD;
	bool is_like_name = result->is_like_name || (is_word && tokens.is_in_text);
	bool is_known_mark = !is_word && tokens.last != TOKEN_NAME &&
	                     (last->is_seen || token_is_blank(lexicon, tokens.last));
	/* A lead that has shown something new is not like the others that end as it does. */
	uint64_t kind = result->is_strong ? bytes_hash(text, 0) : is_like_name;
	struct task task = {
		.signature = (uint32_t)result->key,
		.token = (uint16_t)tokens.last,
		.level = (uint8_t)(2 * bit_length(tokens.count / 2) + 2 * result->is_strong +
		                   (is_known_mark ? LEVEL_OF_MARK : 0) +
		                   (is_word && !last->is_reserved) +
		                   (is_like_name ? LEVEL_OF_NAME : 0)),
		.is_strong = result->is_strong,
		.is_like_name = is_like_name,
		.slot = { text, result->rest },
	};
	task.keys[KEY_RESPONSE] = hash_of_four(0, result->is_strong ? 1 : result->key, 0, 0);
	task.keys[KEY_TOKEN] = hash_of_four(1, tokens.last, kind, is_word ? 0 : result->key);
	task.keys[KEY_TOKEN_AND_RESPONSE] = hash_of_four(2, tokens.last, is_like_name, result->key);
	task.keys[KEY_PAIR] = hash_of_four(3, tokens.last, kind, tokens.previous);
	task.keys[KEY_CORNER] = hash_of_four(4, tokens.first, 0, 0);
	agenda_add(&completing->lanes[LANE_NEW], &completing->charges, task);
	return false;
}

static void complete_finish(void *opaque)
{
	struct completing *completing = opaque;
	for (enum lane lane = 0; lane < LANES; lane++)
		agenda_finish(&completing->lanes[lane]);
	agenda_finish(&completing->put_off);
	hash_map_finish(&completing->charges);
	hash_map_finish(&completing->tries);
	batch_finish(&completing->batch);
}

const struct stage complete_stage = {
	.name = "complete",
	.shares = { 100, 160 },
	.is_for_text = true,
	.state_size = sizeof(struct completing),
	.run = complete_run,
	.hear = complete_hear,
	.finish = complete_finish,
};
