/* expand.c: find which state a prefix is in and, if that is new, which tokens may follow there.
 * This is the paper's step, over tokens and once for each state. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/bits.h"
#include "base/shrinker.h"
#include "base/word.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "search/agenda.h"
#include "search/plain.h"
#include "search/stage.h"
#include "search/states.h"

#define TOKENS_PER_TURN 160
#define STRAYS_PER_VISIT 32 /* tokens that no state has taken yet */
#define OTHERS_PER_VISIT 6
#define MAX_CELLS (TOKENS_PER_TURN + MAX_PROBES + STRAYS_PER_VISIT + OTHERS_PER_VISIT + 1)
#define SAMPLED_WORDS 6
#define TERMINATOR_SEARCHES 8
#define OPENER_TESTS 4 /* for each token */

enum work {
	WORK_VISITING,
	WORK_GLANCING,
	WORK_CATCHING_UP,
	WORKS
};

struct expanding {
	struct states states;
	struct agenda prefixes, glances;
	uint8_t times_live[MAX_TOKENS]; /* otherwise than as a name; these two stop at their limit
	                                 */
	uint8_t opener_tests[MAX_TOKENS];
	struct bytes
		terminator; /* what must follow a word before the target judges it, if anything */
	size_t terminator_searches;
	size_t next_stray;
	bool has_start; /* the first state has a completion */
	double due[WORKS];
	struct batch batch;
};

/* The asking of some tokens after one prefix. */
struct visit {
	struct expanding *expanding;
	const struct stage_context *context;
	struct stage_results *results;
	struct slot slot;
	struct answer own, junk, name,
		stray; /* the responses to the prefix alone, and with those after it */
	struct cell cells[MAX_CELLS];
	size_t count;
	size_t answered;
	bool has_verdicts; /* something here is viable */
};

static void add_after_prefix(struct visit *visit, struct bytes piece, struct bytes after,
                             size_t tag)
{
	struct batch *batch = &visit->expanding->batch;
	batch_write(batch, visit->slot.before);
	lexicon_join(visit->context->lexicon, &batch->text, batch->open, piece);
	batch_add(batch, after, NO_BYTES, NO_BYTES, tag);
}

static void ask_controls(struct visit *visit)
{
	struct batch *batch = &visit->expanding->batch;
	batch_clear(batch);
	add_after_prefix(visit, NO_BYTES, NO_BYTES, 0);
	add_after_prefix(visit, NO_BYTES, JUNK, 0);
	add_after_prefix(visit, NONSENSE, NO_BYTES, 0);
	query_ask(visit->context->query, batch);
	visit->own = batch_answer(batch, 0);
	visit->junk = batch_answer(batch, 1);
	visit->name = batch_answer(batch, 2);
	visit->stray = is_viable(visit->junk)
	                       ? visit->junk
	                       : test_stray_token(visit->context->query, visit->slot.before);
	visit->has_verdicts = is_viable(visit->own);
}

static void want_token(struct visit *visit, size_t token)
{
	for (size_t i = 0; i < visit->count; i++)
		if (visit->cells[i].token == token)
			return;
	/* In free text, words are just more text. */
	struct bytes text = token_text(visit->context->lexicon, token);
	if (token != TOKEN_NONE &&
	    !(is_viable(visit->junk) && token > TOKEN_NUMBER && is_word_byte(text.data[0])))
		visit->cells[visit->count++] = (struct cell){ .token = (uint16_t)token };
}

/* By its verdict alone, or else by all of the response, where that differs from a control's. */
static void judge(struct cell *cell, struct answer answer, const struct answer *control)
{
	bool stands_out = control && !answers_alike(answer, *control);
	cell->signature = answer.signature;
	cell->is_live =
		control ? stands_out && answer.kind <= VERDICT_INCORRECT : is_viable(answer);
	cell->value =
		(uint8_t)(1 + answer.kind + (stands_out ? 8 * (1 + answer.signature % 30) : 0));
}

/* The first of the usual endings after which the target tells most of a few words from nonsense. */
static void seek_terminator(struct visit *visit)
{
	struct expanding *expanding = visit->expanding;
	struct batch *batch = &expanding->batch;
	for (size_t k = 0; k < prior_count(PRIOR_ENDINGS) && expanding->terminator.size == 0; k++) {
		batch_clear(batch);
		add_after_prefix(visit, NONSENSE, prior_at(PRIOR_ENDINGS, k), 0);
		for (size_t i = visit->answered; i < visit->count && batch->count <= SAMPLED_WORDS;
		     i++)
			if (visit->cells[i].is_like_name)
				add_after_prefix(
					visit,
					token_text(visit->context->lexicon, visit->cells[i].token),
					prior_at(PRIOR_ENDINGS, k), i);
		query_ask(visit->context->query, batch);
		size_t told = 0;
		for (size_t i = 1; i < batch->count; i++)
			told += !answers_alike(batch_answer(batch, i), batch_answer(batch, 0));
		if (told > SAMPLED_WORDS / 2)
			expanding->terminator = prior_at(PRIOR_ENDINGS, k);
	}
}

/* Many targets judge a word only once it has ended, or once its statement has. */
static void judge_words_again(struct visit *visit, bool are_most_alike)
{
	struct expanding *expanding = visit->expanding;
	struct batch *batch = &expanding->batch;
	batch_clear(batch);
	add_after_prefix(visit, NONSENSE, bytes_of_string(" "), 0);
	query_ask(visit->context->query, batch);
	bool needs_space = is_viable(visit->name) && !is_viable(batch_answer(batch, 0)) &&
	                   batch_answer(batch, 0).signature !=
	                           (visit->name.signature ? visit->name.signature : 1);
	if (!needs_space && are_most_alike &&
	    expanding->terminator_searches++ < TERMINATOR_SEARCHES)
		seek_terminator(visit);
	struct bytes after = needs_space      ? bytes_of_string(" ")
	                     : are_most_alike ? expanding->terminator
	                                      : NO_BYTES;
	if (after.size == 0)
		return;
	batch_clear(batch);
	add_after_prefix(visit, NONSENSE, after, 0);
	for (size_t i = visit->answered; i < visit->count; i++)
		if (visit->cells[i].is_like_name)
			add_after_prefix(visit,
			                 token_text(visit->context->lexicon, visit->cells[i].token),
			                 after, i);
	query_explore(visit->context->query, batch);
	for (size_t i = 1; i < batch->count; i++) {
		struct cell *cell = &visit->cells[batch->items[i].tag];
		judge(cell, batch_answer(batch, i), needs_space ? NULL : &batch->items[0].answer);
		cell->is_like_name = false;
	}
}

/* Marks the words that fare as a name does. Returns whether nearly all do, as their responses'
 * wording shows: a verdict may rest on the junk that the judge has added. */
static bool mark_name_like_words(struct visit *visit)
{
	const struct batch *batch = &visit->expanding->batch;
	const struct token *tokens = visit->context->lexicon->tokens;
	size_t words = 0, alike = 0;
	for (size_t i = 0; i < batch->count; i++) {
		struct answer answer = batch_answer(batch, i);
		bool is_word =
			tokens[visit->cells[batch->items[i].tag].token].kind == TOKEN_IS_WORD;
		words += is_word;
		alike += is_word && answer.signature == visit->name.signature &&
		         (is_viable(answer) || !visit->has_verdicts);
	}
	bool are_most_alike = words >= SAMPLED_WORDS && alike * 8 >= words * 7;
	for (size_t i = 0; i < batch->count; i++) {
		struct cell *cell = &visit->cells[batch->items[i].tag];
		struct answer answer = batch_answer(batch, i);
		cell->is_like_name =
			tokens[cell->token].kind == TOKEN_IS_WORD &&
			(are_most_alike ? answer.signature == visit->name.signature
		                        : is_viable(answer) && answers_alike(answer, visit->name));
	}
	return are_most_alike;
}

/* Where junk is viable, a token matters only if it changes the response to junk. And where a stray
 * token is viable, or none at all, a token matters if it draws another response than a stray one.
 */
static void ask_wanted(struct visit *visit)
{
	const struct lexicon *lexicon = visit->context->lexicon;
	struct batch *batch = &visit->expanding->batch;
	bool is_free_text = is_viable(visit->junk);
	batch_clear(batch);
	for (size_t i = visit->answered; i < visit->count; i++)
		add_after_prefix(visit, token_text(lexicon, visit->cells[i].token),
		                 is_free_text ? JUNK : NO_BYTES, i);
	(is_free_text ? query_ask : query_explore)(visit->context->query, batch);
	for (size_t i = 0; i < batch->count; i++)
		visit->has_verdicts |= is_viable(batch_answer(batch, i));
	for (size_t i = 0; i < batch->count; i++) {
		struct cell *cell = &visit->cells[batch->items[i].tag];
		struct answer answer = batch_answer(batch, i);
		bool is_by_wording = is_free_text || !visit->has_verdicts ||
		                     (is_viable(visit->stray) && is_viable(answer));
		judge(cell, answer, is_by_wording ? &visit->stray : NULL);
		/* A mark that draws a complaint of its own may be the start of something. */
		cell->is_live |= answer.kind == VERDICT_INCORRECT &&
		                 batch->count > MAX_PROBES / 2 &&
		                 lexicon->tokens[cell->token].kind == TOKEN_IS_BASIC &&
		                 batch_is_unique(batch, i) && !lexicon->tokens[cell->token].opens &&
		                 (answer.index == NO_INDEX ||
		                  answer.index >= batch_text(batch, i).size -
		                                          (is_free_text ? JUNK.size : 0));
		/* An operand seldom changes the wording. */
		cell->is_live |= !is_free_text && is_viable(answer) && cell->token <= TOKEN_NUMBER;
	}
	bool are_most_alike = mark_name_like_words(visit);
	if (!is_valid(visit->name) && !is_free_text)
		judge_words_again(visit, are_most_alike);
	visit->answered = visit->count;
}

static void test_as_opener(struct visit *visit, struct bytes text, size_t token)
{
	const struct token *entry = &visit->context->lexicon->tokens[token];
	struct bytes opener = snippet_view(&entry->text);
	struct snippet closer;
	uint8_t escape;
	if (entry->opens || entry->kind == TOKEN_IS_QUOTED || is_viable(visit->junk) ||
	    !is_punctuation(opener.data[opener.size - 1]) ||
	    visit->expanding->opener_tests[token] == OPENER_TESTS)
		return;
	visit->expanding->opener_tests[token]++;
	/* A mark may also join the last token and make an opener of that. */
	struct bytes before = bytes_slice(text, 0, text.size - opener.size);
	/* Some comments are allowed only on the first line. */
	before = before.size ? before : token_text(visit->context->lexicon, TOKEN_NEWLINE);
	if (is_punctuation(before.data[before.size - 1]) ||
	    !test_opener(visit->context->query, before, opener, &closer, &escape))
		return;
	/* A comment may also stand at the very start, and twice. */
	struct snippet whole = snippet_of(opener);
	snippet_append_byte(&whole, ' ');
	snippet_append(&whole, snippet_view(&closer));
	bool is_comment = query_ask_one(visit->context->query, snippet_view(&whole),
	                                snippet_view(&whole), before)
	                          .kind ==
	                  query_ask_one(visit->context->query, before, NO_BYTES, NO_BYTES).kind;
	results_add(visit->results,
	            (struct stage_result){ RESULT_QUOTED, opener, snippet_view(&closer), escape,
	                                   .is_strong = is_comment });
}

/* Whether the token leads into the text of a string or a comment, which has been seen often enough.
 */
static bool is_in_text(struct visit *visit, struct bytes text, size_t token)
{
	const struct token *entry = &visit->context->lexicon->tokens[token];
	if (entry->kind == TOKEN_IS_QUOTED)
		return is_viable(visit->junk);
	return entry->opens && !is_viable(visit->junk) && visit->expanding->times_live[token] > 1 &&
	       is_viable(query_ask_one(visit->context->query, text, JUNK, NO_BYTES));
}

/* At a known state, only the tokens that still need a valid input are worth following. */
static void offer_leads(struct visit *visit, bool is_new_state)
{
	const struct lexicon *lexicon = visit->context->lexicon;
	struct batch *batch = &visit->expanding->batch;
	for (const struct cell *cell = visit->cells; cell < visit->cells + visit->count; cell++) {
		const struct token *token = &lexicon->tokens[cell->token];
		uint8_t *times_live = &visit->expanding->times_live[cell->token];
		if (!cell->is_live || (!is_new_state && (token->is_used || cell->is_like_name)))
			continue;
		*times_live =
			(uint8_t)(*times_live + (!cell->is_like_name && *times_live < UINT8_MAX));
		batch_clear(batch);
		add_after_prefix(visit, snippet_view(&token->text), NO_BYTES, 0);
		if (is_in_text(visit, batch_text(batch, 0), cell->token))
			continue;
		results_add(visit->results,
		            (struct stage_result){ RESULT_LEAD, batch_text(batch, 0),
		                                   visit->slot.after, cell->signature,
		                                   .is_like_name = cell->is_like_name });
		test_as_opener(visit, batch_text(batch, 0), cell->token);
	}
}

/* Where a name stands in a valid input, a reserved word shows by spoiling it. */
static void offer_name(struct visit *visit)
{
	struct lexeme lexemes[MAX_LEXEMES];
	size_t count = lex(visit->context->lexicon, visit->slot.before, lexemes);
	if (count > 0 && is_name(lexemes[count - 1].token) &&
	    !is_valid(query_ask_one(visit->context->query, visit->slot.before, JUNK,
	                            visit->slot.after)))
		results_add(visit->results,
		            (struct stage_result){
				    RESULT_SLOT,
				    bytes_slice(visit->slot.before, 0, lexemes[count - 1].start),
				    visit->slot.after,
				    .key = hash_of_four(
					    count > 1 ? lexemes[count - 2].token : 0,
					    visit->slot.after.size ? visit->slot.after.data[0] : 0,
					    0, 0) });
}

static void want_probes(struct visit *visit)
{
	struct expanding *expanding = visit->expanding;
	const struct lexicon *lexicon = visit->context->lexicon;
	for (size_t i = 0; i < expanding->states.probe_count; i++)
		want_token(visit, expanding->states.probes[i]);
	struct lexeme lexemes[MAX_LEXEMES];
	if (lex(lexicon, visit->slot.after, lexemes) > 0)
		want_token(visit, lexemes[0].token);
	for (size_t i = 0, strays = 0; i < lexicon->count && strays < STRAYS_PER_VISIT; i++) {
		size_t token = ++expanding->next_stray % lexicon->count;
		/* The fewer states have taken it, the more a place for it is needed. */
		size_t times_live = expanding->times_live[token];
		if (!lexicon->tokens[token].is_used &&
		    rng_one_in(visit->context->rng, 1 + times_live / 4)) {
			want_token(visit, token);
			strays++;
		}
	}
	for (size_t i = 0; i < OTHERS_PER_VISIT; i++)
		want_token(visit, rng_below(visit->context->rng, lexicon->count));
}

/* Returns how many tokens, from the first on, have now been asked. */
static size_t ask_next_tokens(struct visit *visit, size_t first)
{
	size_t end = size_min(first + TOKENS_PER_TURN, visit->context->lexicon->count);
	for (size_t token = first; token < end; token++)
		want_token(visit, token);
	ask_wanted(visit);
	return end;
}

struct tidying {
	struct visit *visit;
	struct buffer *prefix, *completion;
	bool is_on_prefix;
};

/* A shorter prefix must end in the same way, and draw the same response. */
static void test_tidier(void *context, struct buffer *candidates, size_t count, bool *passes)
{
	const struct tidying *tidying = context;
	struct batch *batch = &tidying->visit->expanding->batch;
	struct bytes prefix = buffer_view(tidying->prefix);
	batch_clear(batch);
	for (size_t i = 0; i < count; i++) {
		struct bytes shorter = buffer_view(&candidates[i]);
		bool is_on_prefix = tidying->is_on_prefix;
		if (is_on_prefix && (shorter.size == 0 || shorter.data[shorter.size - 1] !=
		                                                  prefix.data[prefix.size - 1]))
			continue;
		batch_write(batch, is_on_prefix ? shorter : prefix);
		lexicon_join(tidying->visit->context->lexicon, &batch->text, batch->open,
		             is_on_prefix ? buffer_view(tidying->completion) : shorter);
		batch_end(batch, i);
	}
	struct query *query = tidying->visit->context->query;
	query_ask(query, batch);
	for (size_t i = 0; i < batch->count; i++) {
		size_t candidate = batch->items[i].tag;
		passes[candidate] =
			is_valid(batch_answer(batch, i)) &&
			(!tidying->is_on_prefix ||
		         answers_alike(tidying->visit->own,
		                       query_ask_one(query, buffer_view(&candidates[candidate]),
		                                     NO_BYTES, NO_BYTES)));
	}
}

/* Whatever is built on a state inherits its clutter. The shorter prefix replaces the visit's,
 * unless a probe tells them apart. */
static void tidy(struct visit *visit, struct buffer *prefix, struct buffer *completion)
{
	struct tidying tidying = { visit, prefix, completion, false };
	buffer_append(prefix, visit->slot.before);
	buffer_append(completion, visit->slot.after);
	shrink_fully(completion, (struct shrink_test){ test_tidier, &tidying });
	tidying.is_on_prefix = true;
	shrink_fully(prefix, (struct shrink_test){ test_tidier, &tidying });
	make_plain(visit->context->query, visit->context->lexicon, prefix, completion, true);
	if (bytes_equal(buffer_view(prefix), visit->slot.before)) {
		visit->slot.after = buffer_view(completion);
		return;
	}
	struct visit shorter = *visit;
	shorter.slot = (struct slot){ buffer_view(prefix), buffer_view(completion) };
	shorter.answered = 0;
	ask_controls(&shorter);
	ask_wanted(&shorter);
	for (size_t i = 0; i < visit->count; i++)
		if (shorter.cells[i].value != visit->cells[i].value)
			return;
	*visit = shorter;
}

static void visit_prefix(struct visit *visit, const struct task *task)
{
	struct expanding *expanding = visit->expanding;
	ask_controls(visit);
	if (visit->own.kind > VERDICT_INCORRECT)
		return;
	want_probes(visit);
	ask_wanted(visit);
	uint32_t signature = is_valid(visit->own) ? 0 : visit->own.signature;
	/* White space often changes the wording of a message, and nothing else. */
	struct bytes prefix = visit->slot.before;
	bool ends_blank = prefix.size > 0 && is_space(prefix.data[prefix.size - 1]);
	struct state *state = states_find(&expanding->states, ends_blank ? 0 : signature,
	                                  visit->cells, visit->count);
	bool is_new = !state && expanding->states.count < MAX_STATES;
	struct buffer shorter_prefix = { 0 }, shorter_completion = { 0 };
	if (is_new) {
		tidy(visit, &shorter_prefix, &shorter_completion);
		size_t asked = ask_next_tokens(visit, 0);
		states_add(&expanding->states, visit->slot, signature, visit->cells, visit->count)
			->asked = asked;
		results_add(
			visit->results,
			(struct stage_result){ RESULT_SLOT, visit->slot.before,
		                               .rest = is_viable(visit->junk) ? JUNK : NO_BYTES });
	}
	offer_leads(visit, is_new);
	offer_name(visit);
	if (signature && visit->slot.after.size > 0)
		results_add(visit->results,
		            (struct stage_result){
				    RESULT_ENDING, visit->slot.after,
				    .key = ending_key(ENDING_AFTER_RESPONSE, signature) });
	if (is_new)
		*agenda_charge(&expanding->prefixes, task->keys[0]) /= 2;
	buffer_finish(&shorter_prefix);
	buffer_finish(&shorter_completion);
}

/* A glance, which is quicker than a visit, for the place of a keyword that has none yet. It may fit
 * before the completion, as `break` does, or be a lead, as `else` is. */
static void try_strays(struct visit *visit)
{
	struct expanding *expanding = visit->expanding;
	const struct lexicon *lexicon = visit->context->lexicon;
	struct batch *batch = &expanding->batch;
	batch_clear(batch);
	for (size_t i = 0; i < lexicon->count && batch->count < STRAYS_PER_VISIT; i++) {
		size_t token = ++expanding->next_stray % lexicon->count;
		if (lexicon->tokens[token].kind == TOKEN_IS_WORD && !lexicon->tokens[token].is_used)
			add_after_prefix(visit, token_text(lexicon, token), NO_BYTES, token);
	}
	query_explore(visit->context->query, batch);
	size_t viable = 0;
	for (size_t i = 0; i < batch->count; i++)
		viable += is_viable(batch_answer(batch, i));
	for (size_t i = 0; i < batch->count && viable < size_max(batch->count, 3); i++)
		if (is_viable(batch_answer(batch, i)))
			results_add(visit->results,
			            (struct stage_result){
					    RESULT_LEAD, batch_text(batch, i), visit->slot.after,
					    .key = batch_answer(batch, i).signature });
}

/* Of the states that have not been asked the newest tokens, the older ones are asked more of them.
 */
static struct state *find_stale_state(const struct states *states, size_t token_count)
{
	struct state *best = NULL;
	size_t least = SIZE_MAX;
	for (size_t i = 0; i < states->count; i++) {
		size_t wear = states->items[i]->asked * (i + 1);
		if (states->items[i]->asked < token_count && wear < least) {
			best = states->items[i];
			least = wear;
		}
	}
	return best;
}

static void charge(struct agenda *agenda, const struct task *task)
{
	for (size_t i = 0; i < TASK_KEYS && task->keys[i]; i++)
		++*agenda_charge(agenda, task->keys[i]);
}

static void catch_up(struct visit *visit, struct state *state)
{
	visit->slot = (struct slot){ buffer_view(&state->prefix), buffer_view(&state->completion) };
	ask_controls(visit);
	state->asked = ask_next_tokens(visit, state->asked);
	state_fill(state, visit->cells, visit->count);
	offer_leads(visit, true);
}

/* False if there is none of that kind. */
static bool do_work(struct visit *visit, enum work work)
{
	struct expanding *expanding = visit->expanding;
	if (work == WORK_CATCHING_UP) {
		struct state *stale =
			find_stale_state(&expanding->states, visit->context->lexicon->count);
		if (stale)
			catch_up(visit, stale);
		return stale;
	}
	struct agenda *agenda = work == WORK_VISITING ? &expanding->prefixes : &expanding->glances;
	struct task *task = agenda_take(agenda);
	if (!task)
		return false;
	visit->slot = task->slot;
	charge(agenda, task);
	if (work == WORK_VISITING)
		visit_prefix(visit, task);
	else
		try_strays(visit);
	free(task);
	return true;
}

/* The kinds of work take turns by their cost, and one with nothing to do saves none up. */
static bool expand_run(void *opaque, const struct stage_context *context,
                       struct stage_results *results)
{
	static const double shares[WORKS] = {
		[WORK_VISITING] = 2, [WORK_GLANCING] = 1, [WORK_CATCHING_UP] = 1
	};
	struct expanding *expanding = opaque;
	struct visit visit = { expanding, context, results, .count = 0 };
	enum work next = WORK_VISITING;
	for (enum work work = 0; work < WORKS; work++)
		next = expanding->due[work] < expanding->due[next] ? work : next;
	uint64_t runs = context->query->runs;
	for (size_t i = 0; i < WORKS; i++) {
		if (do_work(&visit, (next + i) % WORKS)) {
			expanding->due[next] +=
				(double)(context->query->runs - runs + 1) / shares[next];
			return true;
		}
	}
	return false;
}

static bool expand_hear(void *opaque, const struct stage_context *context,
                        const struct stage_result *result)
{
	struct expanding *expanding = opaque;
	if (result->kind != RESULT_PREFIX)
		return false;
	struct bytes text = result->text;
	/* The start of an input is a state before anything is valid, so its completion comes later.
	 */
	struct state *start = expanding->states.items[0];
	if (start && text.size == 0) {
		if (!expanding->has_start || result->rest.size < start->completion.size) {
			start->asked =
				expanding->has_start || result->rest.size == 0 ? start->asked : 0;
			start->completion.size = 0;
			buffer_append(&start->completion, result->rest);
		}
		expanding->has_start = true;
		return false;
	}
	struct lexeme lexemes[MAX_LEXEMES];
	size_t last = TOKEN_NONE, previous = TOKEN_NONE, keyword = TOKEN_NONE, first = TOKEN_NONE;
	for (size_t i = 0, count = lex(context->lexicon, text, lexemes); i < count; i++) {
		keyword = context->lexicon->tokens[last].kind == TOKEN_IS_WORD ? last : keyword;
		previous = last;
		last = lexemes[i].token;
		first = first && !token_is_blank(context->lexicon, first) ? first : last;
	}
	if (text.size > 0 && text.data[text.size - 1] == ' ') {
		previous = last;
		last = TOKEN_SPACE;
	}
	struct task task = {
		.keys = { hash_of_four(bytes_hash(result->rest, 0), result->key,
		                       context->lexicon->tokens[last].kind, 1),
		          hash_of_four(1, last, 0, 0), hash_of_four(2, last, previous, 0),
		          hash_of_four(3, last, keyword, 0), hash_of_four(4, first, 0, 0) },
		.level = (uint8_t)(2 * bit_length(text.size / 8) +
		                   bit_length(result->rest.size / 8) +
		                   (token_is_blank(context->lexicon, last) ||
		                                    context->lexicon->tokens[last].opens
		                            ? 3
		                            : 0)),
		.slot = { text, result->rest },
	};
	if (keyword &&
	    (*agenda_charge(&expanding->glances, hash_of_four(5, last, keyword, 0)))++ == 0)
		agenda_add(&expanding->glances,
		           (struct task){ .keys = { task.keys[1], hash_of_four(6, keyword, 0, 0) },
		                          .slot = task.slot });
	uint64_t likeness = hash_of_four(bytes_hash(result->rest, 0), last, previous, keyword);
	if ((*agenda_charge(&expanding->prefixes, likeness))++ == 0)
		agenda_add(&expanding->prefixes, task);
	return false;
}

static void expand_finish(void *opaque)
{
	struct expanding *expanding = opaque;
	states_finish(&expanding->states);
	agenda_finish(&expanding->prefixes);
	agenda_finish(&expanding->glances);
	batch_finish(&expanding->batch);
}

const struct stage expand_stage = {
	.name = "expand",
	.shares = { 35, 50 },
	.is_for_text = true,
	.state_size = sizeof(struct expanding),
	.run = expand_run,
	.hear = expand_hear,
	.finish = expand_finish,
};
