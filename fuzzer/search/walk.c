#include "search/walk.h"

#include <math.h>

#include "base/shrinker.h"
#include "base/word.h"
#include "lexicon/lexer.h"
#include "lexicon/priors.h"

#define MAX_NODES 1024
#define MAX_PAIRS 200000
#define MAX_RESTS 3
#define MAX_GROWTH_BYTES 120
#define TOKENS_PER_STEP 200
#define QUESTIONS_PER_ENDING 12 /* of the effort, for each that is tried from one list */
#define MOST_WAYS_CHECKED 16
#define EARLIER_NAMES 2
#define STRAYS_PER_STEP 12
#define PRIOR_LEADS 4 /* that a prior counts for */
#define FEW_WAYS_ON 3

/* Costs are in bits: a way that costs one more is taken to be half as likely. */
#define COST_OF_ENDING 2.0F
#define COST_OF_REJECTION 4.0F
#define COST_OF_REPEAT 2.0F
#define COST_OF_GROWTH 1.5F
#define COST_OF_BYTE 2.0F
#define NOISE 1.0F
#define COST_OF_DEPTH 0.2F
#define MOST_FADING 2.0F
#define LEAST_MAX_DEPTH ((size_t)6)

enum step {
	STEP_REST,
	STEP_ENDINGS,
	STEP_CLOSERS,
	STEP_OPENERS,
	STEP_TOKENS,
	STEP_BYTES,
	STEPS
};

static const float step_costs[STEPS] = { 0, 0.5F, 0.5F, 1.5F, 3, 9 };

struct walker {
	struct walk_statistics *statistics;
	const struct stage_context *context;
	struct walk_plan plan;
	struct stage_results *results;
	struct bytes rests[MAX_RESTS];
	size_t rest_count;
	struct batch texts; /* of the nodes, each tagged with its last token */
	struct node {
		float cost;
		enum step step; /* the next to take */
		size_t parent;
		size_t depth;
		uint64_t rows[STEPS]; /* hashes of the tokens that were viable: its parent's, then
		                         its own */
		size_t last_touched;  /* in steps of the walk */
		size_t ways_on;
		bool takes_blank;
		bool is_stuck; /* it has no way on so far, but is not dead, as white space may
		                  follow */
		bool is_in_text, follows_text; /* junk is viable here, or was one step before */
	} nodes[MAX_NODES];
	struct batch batch; /* a candidate is tagged with its last token, if it may become a node */
	bool needs_space;   /* after the text that is being extended */
	size_t max_depth;
	size_t steps;
	float fading;         /* what a node costs more for each step that was taken elsewhere */
	float least_cost;     /* of the ways on that the last step has found */
	uint64_t row;         /* a hash of the tokens that were viable in the last step */
	struct hash_map seen; /* how often the walk has met a response, or a set of viable tokens */
};

bool walk_note_viable(struct walk_statistics *statistics, size_t previous, size_t token)
{
	bool is_new = statistics->pairs.count < MAX_PAIRS &&
	              hash_map_add(&statistics->pairs, hash_of_four(previous, token, 0, 0));
	statistics->viable[token] += is_new;
	return is_new;
}

void walk_note_needed(struct walk_statistics *statistics, size_t previous, size_t token)
{
	if (statistics->pairs.count >= MAX_PAIRS ||
	    !hash_map_add(&statistics->pairs, hash_of_four(previous, token, 1, 0)))
		return;
	statistics->needed[token]++;
	uint16_t *closers = statistics->closers, *least = &closers[MAX_CLOSERS - 1];
	for (size_t i = 0; i < statistics->closer_count; i++) {
		if (closers[i] == token)
			return;
		least = i >= statistics->prior_count &&
		                        statistics->needed[closers[i]] < statistics->needed[*least]
		                ? &closers[i]
		                : least;
	}
	if (statistics->closer_count < MAX_CLOSERS)
		closers[statistics->closer_count++] = (uint16_t)token;
	else if (statistics->needed[*least] < statistics->needed[token])
		*least = (uint16_t)token;
}

void walk_statistics_init(struct walk_statistics *statistics, const struct lexicon *lexicon)
{
	for (enum prior prior = PRIOR_CLOSING; prior <= PRIOR_OPENING; prior++) {
		for (size_t i = 0; i < prior_count(prior); i++) {
			size_t token = lex_one(lexicon, prior_at(prior, i), 0).token;
			walk_note_needed(statistics, TOKEN_NONE, token);
			statistics->leads[token] += PRIOR_LEADS;
			statistics->growth[token] +=
				prior == PRIOR_CLOSING ? -PRIOR_LEADS : PRIOR_LEADS;
		}
	}
	statistics->prior_count = statistics->closer_count;
}

/* A token with no record is the likelier to be a way out, the fewer places it is viable in. */
static float cost_of_token(const struct walk_statistics *statistics, size_t token)
{
	float rarity = log2f((float)statistics->viable[token] + 1);
	if (statistics->leads[token] == 0)
		return statistics->needed[token] > 0 ? rarity / 4 : rarity;
	float growth = (float)statistics->growth[token] / (float)statistics->leads[token];
	return fmaxf(COST_OF_GROWTH * (growth + 1), 0) +
	       (statistics->needed[token] > 0 ? 0 : rarity / 2);
}

static size_t last_token(const struct lexicon *lexicon, struct bytes text)
{
	struct lexeme lexemes[MAX_LEXEMES];
	size_t count = lex(lexicon, text, lexemes);
	return count > 0 ? lexemes[count - 1].token : TOKEN_NONE;
}

static void propose(struct walker *walker, struct bytes text, struct bytes piece, struct bytes rest,
                    size_t tag)
{
	struct batch *batch = &walker->batch;
	batch_write(batch, text);
	if (walker->needs_space && piece.size + rest.size > 0 &&
	    !is_space((piece.size ? piece : rest).data[0]))
		buffer_append_byte(&batch->text, ' ');
	lexicon_join(walker->context->lexicon, &batch->text, batch->open, piece);
	lexicon_join(walker->context->lexicon, &batch->text, batch->open, rest);
	batch_end(batch, tag);
}

/* An ending finishes one construct, and the rest of the input may have to follow. */
static void propose_endings(struct walker *walker, struct bytes text, uint64_t key, size_t count)
{
	struct ending_list list = endings_find(walker->context->endings, key);
	for (size_t i = 0; i < size_min(list.count, count); i++) {
		struct bytes ending = snippet_view(&list.items[i]);
		if (ending.size > 0)
			propose(walker, text, ending, NO_BYTES,
			        last_token(walker->context->lexicon, ending));
		for (size_t k = 0; k < walker->rest_count; k++)
			propose(walker, text, ending, walker->rests[k], TOKEN_NONE);
	}
}

static void propose_mirrors(struct walker *walker, struct bytes text)
{
	struct bytes_list mirrors = { 0 };
	list_closers(text, &mirrors);
	for (size_t i = 0; i < mirrors.count; i++)
		if (mirrors.items[i].size > 1)
			batch_add(&walker->batch, text, mirrors.items[i], NO_BYTES,
			          last_token(walker->context->lexicon, mirrors.items[i]));
	bytes_list_finish(&mirrors);
}

/* A name often has to match an earlier one, as in an end tag. */
static void propose_earlier_names(struct walker *walker, struct bytes text)
{
	struct lexeme lexemes[MAX_LEXEMES];
	for (size_t i = lex(walker->context->lexicon, text, lexemes), left = EARLIER_NAMES;
	     i-- > 0 && left > 0;) {
		struct bytes name = lexeme_text(text, lexemes[i]);
		name = bytes_slice(name, word_boundary(name, name.size - 1), name.size);
		if (is_letter(name.data[0]) &&
		    !bytes_equal(name, token_text(walker->context->lexicon, TOKEN_NAME)) &&
		    (is_name(lexemes[i].token) ||
		     !walker->context->lexicon->tokens[lexemes[i].token].is_used)) {
			propose(walker, text, name, NO_BYTES, TOKEN_NAME);
			left--;
		}
	}
}

/* Some marks join a keyword and make a mere name of it, which would look like success. */
static bool is_parted(struct walker *walker, size_t node)
{
	struct bytes text = batch_text(&walker->texts, node);
	const struct token *last = &walker->context->lexicon->tokens[walker->texts.items[node].tag];
	return last->kind == TOKEN_IS_WORD && !last->is_used &&
	       is_word_byte(text.data[text.size - 1]) &&
	       answers_alike(
		       batch_answer(&walker->texts, node),
		       query_ask_one(walker->context->query, text, bytes_of_string(" "), NO_BYTES));
}

/* A keyword that has hardly been viable anywhere may belong in the midst of a construct. */
static void propose_strays(struct walker *walker, struct bytes text)
{
	const struct lexicon *lexicon = walker->context->lexicon;
	for (size_t token = 0, left = STRAYS_PER_STEP;
	     token < size_min(lexicon->count, TOKENS_PER_STEP) && left > 0; token++) {
		if (lexicon->tokens[token].kind == TOKEN_IS_WORD &&
		    !lexicon->tokens[token].is_used && !walker->statistics->starts_input[token] &&
		    walker->statistics->viable[token] <= STRAYS_PER_STEP) {
			propose(walker, text, token_text(lexicon, token), NO_BYTES, token);
			left--;
		}
	}
}

static void propose_step(struct walker *walker, size_t node)
{
	const struct lexicon *lexicon = walker->context->lexicon;
	struct bytes text = batch_text(&walker->texts, node);
	uint64_t after_token = ending_key(ENDING_AFTER_TOKEN, walker->texts.items[node].tag);
	uint32_t signature =
		node ? batch_answer(&walker->texts, node).signature : walker->plan.signature;
	size_t depth = 1 + (node ? 0 : 1 + walker->plan.effort / QUESTIONS_PER_ENDING);
	walker->needs_space = is_parted(walker, node);
	switch (walker->nodes[node].step) {
	case STEP_REST:
		for (size_t k = 0; k < walker->rest_count; k++)
			propose(walker, text, NO_BYTES, walker->rests[k], TOKEN_NONE);
		propose_endings(walker, text, after_token, 1);
		break;
	case STEP_ENDINGS:
		propose_endings(walker, text, after_token, depth);
		propose_endings(walker, text, ending_key(ENDING_AFTER_RESPONSE, signature), depth);
		propose_endings(walker, text, ending_key(ENDING_ANYWHERE, 0), node ? 0 : depth);
		break;
	case STEP_CLOSERS:
		propose_earlier_names(walker, text);
		propose_strays(walker, text);
		/* fall through */
	case STEP_OPENERS:
		for (size_t i = 0; i < walker->statistics->closer_count; i++) {
			size_t token = walker->statistics->closers[i];
			if ((token_is_blank(lexicon, token) ||
			     cost_of_token(walker->statistics, token) <= COST_OF_GROWTH) ==
			    (walker->nodes[node].step == STEP_CLOSERS))
				propose(walker, text, token_text(lexicon, token), NO_BYTES, token);
		}
		break;
	case STEP_TOKENS:
		/* The later a token was found, the less likely it is to be part of the syntax. */
		for (size_t token = TOKEN_NAME; token < lexicon->count; token++)
			if (token < TOKENS_PER_STEP ||
			    rng_below(walker->context->rng, token + lexicon->count) <
			            TOKENS_PER_STEP)
				propose(walker, text, token_text(lexicon, token), NO_BYTES, token);
		/* A name may have to differ from an earlier one. */
		struct snippet other_name = misspell(lexicon, token_text(lexicon, TOKEN_NAME), 0);
		propose(walker, text, snippet_view(&other_name), NO_BYTES, TOKEN_NAME);
		propose_mirrors(walker, text);
		break;
	default:
		for (uint8_t byte = '0'; byte <= 'z'; byte++)
			if (is_word_byte(byte))
				batch_add(&walker->batch, text, (struct bytes){ &byte, 1 },
				          NO_BYTES, TOKEN_NAME);
	}
}

static float meet(struct walker *walker, uint64_t key)
{
	return COST_OF_REPEAT * log2f((float)++*hash_map_at(&walker->seen, key));
}

static void add_node(struct walker *walker, struct bytes text, size_t token, struct answer answer,
                     struct node added)
{
	size_t node = walker->texts.count;
	if (node == MAX_NODES || added.depth > walker->max_depth ||
	    text.size > walker->plan.slot.before.size + MAX_GROWTH_BYTES)
		return;
	uint64_t *known = hash_map_at(&walker->seen, bytes_hash(text, 0));
	if (*known) {
		struct node *twin = &walker->nodes[*known - 1];
		twin->last_touched =
			twin->step == STEP_REST ? added.last_touched : twin->last_touched;
		twin->cost = fminf(twin->cost, added.cost);
		return;
	}
	*known = node + 1;
	added.cost += meet(walker, hash_of_four(answer.signature, token, 0, 0));
	added.cost += NOISE * (float)rng_below(walker->context->rng, 256) / 256;
	walker->nodes[node] = added;
	batch_add(&walker->texts, text, NO_BYTES, NO_BYTES, token);
	walker->texts.items[node].answer = answer;
}

/* Where junk is viable, so is nearly everything, and only what changes the response to junk is a
 * step. Returns whether a stray token is viable too, and if so sets the response to that. */
static bool study_leniency(struct walker *walker, size_t node, struct answer *stray)
{
	struct batch *batch = &walker->batch, with_junk = { 0 };
	struct query *query = walker->context->query;
	struct bytes text = batch_text(&walker->texts, node);
	size_t viable = 0;
	for (size_t i = 0; i < batch->count; i++)
		viable += is_viable(batch_answer(batch, i));
	if (viable * 2 <= batch->count)
		return false;
	struct answer junk = query_ask_one(query, text, JUNK, NO_BYTES);
	if (!is_viable(junk))
		return is_viable(*stray = test_stray_token(query, text));
	walker->nodes[node].is_in_text = true;
	for (size_t i = 0; i < batch->count; i++)
		if (batch->items[i].tag && is_viable(batch_answer(batch, i)))
			batch_add(&with_junk, batch_text(batch, i), JUNK, NO_BYTES, i);
	query_ask(query, &with_junk);
	for (size_t i = 0; i < with_junk.count; i++)
		if (answers_alike(batch_answer(&with_junk, i), junk))
			batch->items[with_junk.items[i].tag].tag = TOKEN_NONE;
	batch_finish(&with_junk);
	return false;
}

/* A whole string is a step, and a comment never; their openers and white space are no ways on. */
static bool is_way_on(const struct lexicon *lexicon, size_t token)
{
	const struct token *entry = &lexicon->tokens[token];
	return token && !token_is_blank(lexicon, token) && !entry->opens && !entry->is_comment;
}

/* Leaves the tags only of the candidates that are steps. Where the target judges late, a token that
 * fares as a stray one does is none, unless it is an operand. */
static void drop_false_steps(struct walker *walker, size_t node)
{
	struct batch *batch = &walker->batch;
	const struct token *tokens = walker->context->lexicon->tokens;
	size_t words = 0, viable_words = 0;
	for (size_t i = 0; i < batch->count; i++) {
		words += tokens[batch->items[i].tag].kind == TOKEN_IS_WORD;
		viable_words += tokens[batch->items[i].tag].kind == TOKEN_IS_WORD &&
		                is_viable(batch_answer(batch, i)) && !batch_is_unique(batch, i);
	}
	/* Where nearly every keyword will do, it does so as a name. */
	for (size_t i = 0; i < batch->count && viable_words > 2 && viable_words * 4 > words * 3;
	     i++)
		if (tokens[batch->items[i].tag].kind == TOKEN_IS_WORD && !batch_is_unique(batch, i))
			batch->items[i].tag = TOKEN_NONE;
	struct answer stray;
	if (!study_leniency(walker, node, &stray))
		return;
	for (struct candidate *candidate = walker->batch.items;
	     candidate < walker->batch.items + walker->batch.count; candidate++)
		if (answers_alike(candidate->answer, stray) && candidate->tag > TOKEN_SPACE)
			candidate->tag = TOKEN_NONE;
}

/* Some marks are viable only as the start of a longer token, so that no space may follow. */
static bool may_be_unfinished(struct walker *walker, size_t parent, size_t candidate)
{
	size_t token = walker->batch.items[candidate].tag;
	const struct node *node = &walker->nodes[parent];
	return node->step == STEP_TOKENS && node->ways_on <= MOST_WAYS_CHECKED &&
	       walker->statistics->needed[token] == 0 &&
	       !is_viable(query_ask_one(walker->context->query,
	                                batch_text(&walker->batch, candidate), bytes_of_string(" "),
	                                NO_BYTES));
}

/* Sums up the step that the node has just taken. False if the node leads nowhere that others do
 * not. */
static bool study_ways_on(struct walker *walker, size_t index)
{
	const struct lexicon *lexicon = walker->context->lexicon;
	struct node *node = &walker->nodes[index];
	node->ways_on = 0;
	node->takes_blank &= node->step == STEP_OPENERS;
	node->last_touched = ++walker->steps;
	walker->row = node->step;
	walker->least_cost = INFINITY;
	for (size_t i = 0; i < walker->batch.count; i++) {
		size_t token = walker->batch.items[i].tag;
		if (!is_viable(batch_answer(&walker->batch, i)))
			continue;
		node->takes_blank |= token_is_blank(lexicon, token);
		if (is_way_on(lexicon, token)) {
			walker->row += token < TOKENS_PER_STEP ? mix_bits(token) : 0;
			walker->least_cost =
				fminf(walker->least_cost, cost_of_token(walker->statistics, token));
			node->ways_on++;
		}
	}
	if (node->step < STEP_CLOSERS || node->ways_on == 0)
		return true;
	/* A token that has changed nothing, and seldom helps, is a detour. And one that has done
	 * just what a sibling has is needless. */
	size_t token = walker->texts.items[index].tag;
	bool is_detour = walker->row == node->rows[node->step] &&
	                 (token_is_blank(lexicon, token) ||
	                  cost_of_token(walker->statistics, token) > COST_OF_GROWTH);
	node->rows[node->step] = walker->row;
	/* Marks that are followed alike may still differ, as those that open a tag and an end tag
	 * do. */
	bool is_mark = token > TOKEN_NEWLINE && lexicon->tokens[token].kind == TOKEN_IS_BASIC &&
	               !lexicon->name_bytes[token_text(lexicon, token).data[0]];
	return !is_detour &&
	       hash_map_add(&walker->seen,
	                    hash_of_four(walker->row, node->parent, is_mark ? token : node->depth,
	                                 batch_answer(&walker->texts, index).signature));
}

/* Against the best of its siblings, since one of them has to be taken. */
static float cost_of_child(struct walker *walker, size_t parent, size_t candidate)
{
	const struct lexicon *lexicon = walker->context->lexicon;
	const struct node *node = &walker->nodes[parent];
	size_t token = walker->batch.items[candidate].tag;
	struct answer answer = batch_answer(&walker->batch, candidate);
	if (token_is_blank(lexicon, token))
		return node->ways_on == 0 && node->step > STEP_CLOSERS ? 0
		       : token == TOKEN_NEWLINE                        ? COST_OF_GROWTH
		                                                       : COST_OF_REJECTION;
	if (node->step < STEP_CLOSERS)
		return COST_OF_ENDING;
	if (node->step == STEP_BYTES)
		return COST_OF_BYTE * log2f((float)node->ways_on + 1);
	if (!is_viable(answer) ||
	    (node->takes_blank && !node->is_in_text &&
	     (!is_way_on(lexicon, token) || may_be_unfinished(walker, parent, candidate))))
		return COST_OF_REJECTION + cost_of_token(walker->statistics, token) / 2;
	/* A keyword in the midst of a construct is a lead of its own, so a long one is built in
	 * steps. */
	if (walk_note_viable(walker->statistics, walker->texts.items[parent].tag, token) &&
	    walker->statistics->viable[token] == 1 &&
	    lexicon->tokens[token].kind != TOKEN_IS_BASIC && !lexicon->tokens[token].is_seen)
		results_add(
			walker->results,
			(struct stage_result){ RESULT_LEAD, batch_text(&walker->batch, candidate),
		                               walker->plan.slot.after, .key = answer.signature });
	if (lexicon->tokens[token].kind == TOKEN_IS_WORD && !lexicon->tokens[token].is_used &&
	    !walker->statistics->starts_input[token] && answer.signature &&
	    batch_is_unique(&walker->batch, candidate) && walker->batch.count > STRAYS_PER_STEP)
		return -1;
	return cost_of_token(walker->statistics, token) -
	       (node->ways_on > 0
	                ? fminf(walker->least_cost, cost_of_token(walker->statistics, token))
	                : 0);
}

/* A rejection is followed too if it is a new one, as it may be about what is still missing. */
static bool is_child(struct walker *walker, size_t parent, size_t candidate)
{
	size_t token = walker->batch.items[candidate].tag;
	struct answer answer = batch_answer(&walker->batch, candidate);
	struct bytes text = batch_text(&walker->texts, parent);
	/* White space after white space leads nowhere new, unless it indents a line. */
	if (token_is_blank(walker->context->lexicon, token))
		return is_viable(answer) && (token == TOKEN_NEWLINE ||
		                             (token == TOKEN_SPACE &&
		                              (text.size == 0 || text.data[text.size - 1] != ' ')));
	return token &&
	       (is_viable(answer) || (answer.kind == VERDICT_INCORRECT && answer.signature &&
	                              walker->nodes[parent].step >= STEP_CLOSERS &&
	                              (!is_viable(batch_answer(&walker->texts, parent)) ||
	                               batch_is_unique(&walker->batch, candidate)) &&
	                              hash_map_add(&walker->seen, mix_bits(answer.signature))));
}

static void add_children(struct walker *walker, size_t parent)
{
	struct node *node = &walker->nodes[parent];
	if (!study_ways_on(walker, parent)) {
		node->step = STEPS - 1;
		return;
	}
	node->is_stuck = node->ways_on == 0 &&
	                 (node->takes_blank || parent == 0 || node->step < STEP_CLOSERS ||
	                  node->is_in_text || node->follows_text);
	float repetition =
		node->step >= STEP_CLOSERS && node->ways_on > 0 ? meet(walker, walker->row) : 0;
	for (size_t i = 0; i < walker->batch.count; i++) {
		if (!is_child(walker, parent, i))
			continue;
		struct node child = { repetition + cost_of_child(walker, parent, i),
			              .parent = parent, .depth = node->depth + 1,
			              .last_touched = walker->steps,
			              .follows_text = node->is_in_text };
		memcpy(child.rows, node->rows, sizeof child.rows);
		add_node(walker, batch_text(&walker->batch, i), walker->batch.items[i].tag,
		         batch_answer(&walker->batch, i), child);
	}
}

/* The node whose next step is cheapest, or the count. */
static size_t pick_node(const struct walker *walker)
{
	size_t best = walker->texts.count;
	float least = INFINITY;
	for (size_t i = 0; i < walker->texts.count; i++) {
		const struct node *node = &walker->nodes[i];
		if (node->step == STEPS)
			continue;
		/* Its own cost has been paid once it has been entered. */
		float cost = node->step == STEP_REST
		                     ? node->cost
		                     : step_costs[node->step] / (node->is_stuck ? 4 : 1);
		cost += COST_OF_DEPTH * (float)node->depth +
		        walker->fading * (float)(walker->steps - node->last_touched);
		if (cost < least) {
			best = i;
			least = cost;
		}
	}
	return best;
}

static void test_completions(void *context, struct buffer *candidates, size_t count, bool *passes)
{
	struct walker *walker = context;
	batch_clear(&walker->batch);
	for (size_t i = 0; i < count; i++)
		propose(walker, walker->plan.slot.before, buffer_view(&candidates[i]), NO_BYTES, 0);
	query_explore(walker->context->query, &walker->batch);
	for (size_t i = 0; i < count; i++)
		passes[i] = is_valid(batch_answer(&walker->batch, i));
}

/* Sets the completion from the first valid candidate, or from a clearly shorter one. */
static bool take_valid(const struct walker *walker, struct buffer *completion)
{
	bool has_valid = false;
	for (size_t i = 0; i < walker->batch.count; i++) {
		struct bytes text = batch_text(&walker->batch, i);
		text = bytes_slice(text, walker->plan.slot.before.size, text.size);
		if (is_valid(batch_answer(&walker->batch, i)) &&
		    (!has_valid || text.size + 1 < completion->size)) {
			completion->size = 0;
			buffer_append(completion, text);
			has_valid = true;
		}
	}
	return has_valid;
}

/* The new token may also take the place of the first one or two of the old ending. */
static void list_rests(struct walker *walker)
{
	for (struct bytes rest = walker->plan.slot.after;
	     rest.size > 0 && walker->rest_count < MAX_RESTS;) {
		walker->rests[walker->rest_count++] = rest;
		size_t start = rest.data[0] == ' ' && rest.size > 1;
		rest = bytes_slice(rest, lex_one(walker->context->lexicon, rest, start).end,
		                   rest.size);
	}
}

/* One for each goal and set of viable tokens will do, and none where any text may follow. */
static void offer_slot(struct walker *walker, size_t node)
{
	struct bytes text = batch_text(&walker->texts, node);
	size_t goal = walker->texts.items[0].tag, ways_on = walker->nodes[node].ways_on;
	if (is_viable(batch_answer(&walker->texts, node)) &&
	    (ways_on > 0 || is_viable(query_ask_one(walker->context->query, text,
	                                            bytes_of_string(" "), NO_BYTES))) &&
	    !is_viable(query_ask_one(walker->context->query, text, JUNK, NO_BYTES)))
		results_add(walker->results,
		            (struct stage_result){
				    RESULT_SLOT, text, .key = mix_bits(walker->row + goal),
				    .is_strong = ways_on <= FEW_WAYS_ON &&
		                                 !walker->nodes[node].follows_text,
				    .goal = walker->context->lexicon->tokens[goal].is_used
		                                    ? TOKEN_NONE
		                                    : (uint16_t)goal });
}

/* An answer from the cache counts too, since it is part of the search. */
static double effort_so_far(const struct stage_context *context)
{
	return tracing_spent(context->tracing) / 2 + (double)context->query->questions / 2;
}

bool walk(struct walk_statistics *statistics, const struct stage_context *context,
          struct walk_plan plan, struct buffer *completion, struct stage_results *results)
{
	struct walker walker = { statistics, context, plan, results, .rest_count = 0 };
	struct query *query = context->query;
	list_rests(&walker);
	walker.max_depth = LEAST_MAX_DEPTH << rng_below(context->rng, 3);
	walker.fading = MOST_FADING / (float)(1 << rng_below(context->rng, 4));
	propose(&walker, plan.slot.before, NO_BYTES, NO_BYTES, 0);
	query_explore(query, &walker.batch);
	bool has_ended = take_valid(&walker, completion);
	add_node(&walker, plan.slot.before, last_token(context->lexicon, plan.slot.before),
	         batch_answer(&walker.batch, 0), (struct node){ 0 });
	size_t node = 0;
	for (double end = effort_so_far(context) + (double)plan.effort;
	     !has_ended && effort_so_far(context) < end && !query->stopped &&
	     (node = pick_node(&walker)) < walker.texts.count;
	     walker.nodes[node].step++) {
		batch_clear(&walker.batch);
		propose_step(&walker, node);
		if (walker.batch.count > plan.effort + plan.effort / 2) {
			walker.nodes[node].step = STEPS - 1;
			continue;
		}
		query_explore(query, &walker.batch);
		has_ended = take_valid(&walker, completion);
		if (has_ended)
			continue;
		drop_false_steps(&walker, node);
		add_children(&walker, node);
		if (walker.nodes[node].step == STEP_TOKENS)
			offer_slot(&walker, node);
	}
	walker.needs_space = has_ended && completion->size > 0 && is_parted(&walker, 0);
	if (has_ended && (node > 0 || walker.nodes[0].step > STEP_ENDINGS))
		shrink_fully(completion, (struct shrink_test){ test_completions, &walker });
	/* The shrinker may have cut a space that each of its tests put back. */
	if (has_ended) {
		batch_clear(&walker.batch);
		propose(&walker, plan.slot.before, buffer_view(completion), NO_BYTES, 0);
		walker.batch.items[0].answer.kind = VERDICT_COMPLETE;
		take_valid(&walker, completion);
	}
	batch_finish(&walker.texts);
	batch_finish(&walker.batch);
	hash_map_finish(&walker.seen);
	return has_ended;
}
