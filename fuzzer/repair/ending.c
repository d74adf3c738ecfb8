/* A best-first search over endings. What guides it is that a token which closes something cannot be
 * repeated for ever, while one that opens something, or that a string swallows, can. */
#include "repair/ending.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash_map.h"
#include "base/rng.h"
#include "base/word.h"
#include "repair/pieces.h"

/* Questions, for each unit of effort. */
#define QUESTIONS_FOR_ALL 3000
#define QUESTIONS_FOR_A_CUT 100
#define THOROUGH_CUTS 2 /* that get a quarter of what the whole text does */

#define MAX_ENDING_BYTES 8192
#define LEAST_REPEATS 40
#define MAX_ALIKE 2 /* repeatable tokens that are followed up, of those with one response */
#define MAX_ALIKE_UNREPEATABLE 12
#define MAX_NAMED_CLOSERS 48
#define MAX_GUESSED_NAMES 12
#define MAX_CLOSING_WORDS 12
#define COMMON_WORDS 24
#define ALL_WORDS 512
#define TOKEN_CUTS 10

/* Each ending is tried with one tier of tokens after another, at a rising cost. */
enum tier {
	TIER_CLOSERS,
	TIER_LIKELY_CLOSERS,
	TIER_COMMON,
	TIER_LONG_CLOSERS,
	TIER_GUESSED_CLOSERS,
	TIER_RARE,
	TIERS
};
static const int tier_costs[TIERS] = { 0, 1, 2, 3, 4, 10 };

enum step_cost {
	COST_CLOSING = -1,  /* so that the search does not go back over what it has closed */
	COST_PROMISING = 1, /* a quote, or a response that is new to the search */
	COST_UNREPEATABLE = 2,
	COST_OTHER_RESPONSE = 3,
	COST_IDLE = 5,
};

struct node {
	struct buffer ending;
	struct bytes_list expected;
	uint64_t signature;
	int cost;
	enum tier tier; /* the next to try */
};

struct ending_search {
	struct prober *prober;
	struct bytes stem;
	struct buffer text; /* the stem, and the ending of the node in hand */
	struct bytes_list closing_words;
	struct node **nodes;
	size_t count;
	size_t capacity;
	struct hash_map seen; /* responses, and endings */
	uint64_t last_question;
	bool is_found; /* and then the text is valid */
};

/* One tier of tokens after one node. */
struct expansion {
	struct ending_search *search;
	const struct node *parent;
	enum tier tier;
	struct bytes_list tokens;
	struct hash_map alike;
};

static struct node *create_node(struct bytes ending, struct bytes token, struct verdict verdict)
{
	struct node *node = alloc_zeroed(1, sizeof *node);
	buffer_append(&node->ending, ending);
	buffer_append(&node->ending, token);
	pieces_add_expected(&node->expected, verdict);
	node->signature = verdict.signature;
	return node;
}

static void destroy_node(struct node *node)
{
	buffer_finish(&node->ending);
	bytes_list_finish(&node->expected);
	free(node);
}

static void add_node(struct ending_search *search, struct node *node)
{
	search->nodes = alloc_reserve(search->nodes, &search->capacity, search->count + 1,
	                              sizeof(struct node *));
	search->nodes[search->count++] = node;
}

/* Words are kept apart from what is before them. */
static void add_spaced(struct bytes_list *tokens, const struct bytes_list *words)
{
	struct buffer token = { 0 };
	for (size_t i = 0; i < words->count; i++) {
		token.size = 0;
		if (is_word_byte(words->items[i].data[0]))
			buffer_append_byte(&token, ' ');
		buffer_append(&token, words->items[i]);
		pieces_add(tokens, buffer_view(&token));
	}
	buffer_finish(&token);
}

static void add_words(struct bytes_list *tokens, struct bytes text, size_t most)
{
	struct bytes_list words = { 0 };
	pieces_add_words(&words, text, most);
	add_spaced(tokens, &words);
	bytes_list_finish(&words);
}

/* Each mark, so many times, and then one of `lasts`. */
static void add_marks(struct bytes_list *tokens, size_t times, const char *lasts)
{
	for (uint8_t mark = '!'; is_graphic(mark); mark++)
		for (const char *last = lasts; *last && is_punctuation(mark); last++) {
			const uint8_t token[] = { mark, mark, (uint8_t)*last };
			bytes_list_add(tokens, (struct bytes){ token + 2 - times, times + 1 });
		}
}

static void list_tokens(struct expansion *expansion)
{
	static const char marks[] = PIECES_MARKS "([{<" PIECES_BRACKETS PIECES_QUOTES;
	struct bytes_list *tokens = &expansion->tokens;
	struct bytes text = buffer_view(&expansion->search->text);
	switch (expansion->tier) {
	case TIER_CLOSERS:
		add_spaced(tokens, &expansion->parent->expected);
		add_spaced(tokens, &expansion->search->closing_words);
		pieces_add_named_closers(tokens, text, NULL, MAX_NAMED_CLOSERS);
		pieces_add_bytes(tokens, PIECES_BRACKETS PIECES_QUOTES);
		break;
	case TIER_LIKELY_CLOSERS:
		pieces_add_named_closers(tokens, text, (char[]){ PIECES_MARKS[0], 0 },
		                         MAX_GUESSED_NAMES);
		break;
	case TIER_COMMON:
		if (expansion->parent->ending.size == 0)
			pieces_add_word_endings(tokens, text, COMMON_WORDS);
		add_spaced(tokens, &expansion->search->prober->expected);
		pieces_add_bytes(tokens, "0a\n ");
		pieces_add(tokens, bytes_of_string(" 0"));
		pieces_add(tokens, bytes_of_string(" a"));
		pieces_add_bytes(tokens, marks);
		add_words(tokens, expansion->search->stem, COMMON_WORDS);
		break;
	case TIER_LONG_CLOSERS:
		add_marks(tokens, 1, PIECES_BRACKETS);
		add_marks(tokens, 2, PIECES_BRACKETS);
		break;
	case TIER_GUESSED_CLOSERS:
		pieces_add_named_closers(tokens, text, &PIECES_MARKS[1], MAX_GUESSED_NAMES);
		break;
	default:
		for (size_t byte = 0; byte <= UINT8_MAX; byte++)
			bytes_list_add(tokens, (struct bytes){ &(uint8_t){ (uint8_t)byte }, 1 });
		add_words(tokens, expansion->search->stem, ALL_WORDS);
		add_marks(tokens, 1, marks);
	}
}

/* More often than the text can have opened anything that the token closes, if it is a bracket. */
static void write_repeated(struct buffer *out, struct bytes token, struct bytes text)
{
	for (size_t times = LEAST_REPEATS + pieces_count_openers(text, token); times > 0; times--)
		buffer_append(out, token);
}

static bool is_for_closers(enum tier tier)
{
	return tier == TIER_CLOSERS || tier == TIER_LIKELY_CLOSERS || tier == TIER_GUESSED_CLOSERS;
}

/* An error in the very last token passes for "incomplete", until something follows it. */
static bool is_dead_end(struct ending_search *search, const struct node *node)
{
	struct buffer spaced = { 0 };
	buffer_append(&spaced, search->stem);
	buffer_append(&spaced, buffer_view(&node->ending));
	buffer_append_byte(&spaced, ' ');
	struct verdict verdict = prober_ask_one(search->prober, buffer_view(&spaced));
	buffer_finish(&spaced);
	return !verdict_is_viable(verdict);
}

static enum step_cost cost_of(struct expansion *expansion, struct bytes token, uint64_t signature,
                              bool repeats)
{
	bool is_new = hash_map_add(&expansion->search->seen, mix_bits(signature + 1));
	if (is_for_closers(expansion->tier) && !repeats)
		return is_quote(token.data[token.size - 1]) ? COST_PROMISING : COST_CLOSING;
	if (is_new)
		return COST_PROMISING;
	if (!repeats)
		return COST_UNREPEATABLE;
	return signature == expansion->parent->signature ? COST_IDLE : COST_OTHER_RESPONSE;
}

/* Takes over the node. */
static void review(struct expansion *expansion, struct node *node, struct bytes token, bool repeats)
{
	struct ending_search *search = expansion->search;
	enum step_cost cost = cost_of(expansion, token, node->signature, repeats);
	/* A target need not ask for a word each time that it is wanted. */
	if (cost <= COST_PROMISING && !repeats && token.data[0] == ' ' &&
	    search->closing_words.count < MAX_CLOSING_WORDS)
		pieces_add(&search->closing_words, bytes_slice(token, 1, token.size));
	/* It may have been swallowed by a comment that ends with the line. */
	if (cost == COST_IDLE && expansion->tier == TIER_CLOSERS && token.data[0] != '\n') {
		struct buffer on_new_line = { 0 };
		buffer_append_byte(&on_new_line, '\n');
		buffer_append(&on_new_line, bytes_slice(token, token.data[0] == ' ', token.size));
		bytes_list_add(&expansion->tokens, buffer_view(&on_new_line));
		buffer_finish(&on_new_line);
	}
	uint64_t *alike = hash_map_at(&expansion->alike, mix_bits(node->signature + 1 + repeats));
	bool is_wanted = cost == COST_CLOSING
	                         ? !is_dead_end(search, node)
	                         : ((cost != COST_IDLE || expansion->tier == TIER_COMMON) &&
	                            (*alike)++ < (repeats ? MAX_ALIKE : MAX_ALIKE_UNREPEATABLE));
	if (!is_wanted || node->ending.size > MAX_ENDING_BYTES ||
	    !hash_map_add(&search->seen, bytes_hash(buffer_view(&node->ending), 0))) {
		destroy_node(node);
		return;
	}
	node->cost = expansion->parent->cost + cost;
	add_node(search, node);
}

static void try_batch(struct expansion *expansion, size_t first, size_t count)
{
	struct ending_search *search = expansion->search;
	struct bytes text = buffer_view(&search->text), tokens[PROBER_BATCH];
	struct probe probes[PROBER_BATCH] = { 0 };
	struct verdict verdicts[PROBER_BATCH];
	for (size_t i = 0; i < count; i++)
		probes[i] = (struct probe){
			{ text.size, text.size, expansion->tokens.items[first + i] }, text.size
		};
	prober_ask(search->prober, text, probes, count, verdicts);
	for (size_t i = 0; i < count; i++)
		if (verdicts[i].kind == VERDICT_COMPLETE) {
			buffer_append(&search->text, probes[i].edit.text);
			search->is_found = true;
			return;
		}

	struct node *nodes[PROBER_BATCH];
	struct buffer repeated[PROBER_BATCH] = { 0 };
	size_t viable = 0;
	for (size_t i = 0; i < count; i++) {
		if (verdicts[i].kind != VERDICT_INCOMPLETE)
			continue;
		tokens[viable] = probes[i].edit.text;
		nodes[viable] = create_node(buffer_view(&expansion->parent->ending), tokens[viable],
		                            verdicts[i]);
		write_repeated(&repeated[viable], tokens[viable], text);
		probes[viable].edit.text = buffer_view(&repeated[viable]);
		viable++;
	}
	prober_ask(search->prober, text, probes, viable, verdicts);
	for (size_t i = 0; i < viable; i++) {
		review(expansion, nodes[i], tokens[i], verdict_is_viable(verdicts[i]));
		buffer_finish(&repeated[i]);
	}
}

static void expand(struct ending_search *search, struct node *node)
{
	struct expansion expansion = { search, node, .tier = node->tier++ };
	uint64_t questions = search->prober->questions;
	size_t old_count = search->count;
	search->text.size = search->stem.size;
	buffer_append(&search->text, buffer_view(&node->ending));
	list_tokens(&expansion);
	for (size_t at = 0, count;
	     at < expansion.tokens.count && !search->is_found && !search->prober->stopped;
	     at += count) {
		count = size_min(PROBER_BATCH, expansion.tokens.count - at);
		try_batch(&expansion, at, count);
	}
	/* Closing is free, however deep the text is. */
	if (search->count == old_count + 1 && search->nodes[old_count]->cost < node->cost)
		search->last_question += search->prober->questions - questions;
	bytes_list_finish(&expansion.tokens);
	hash_map_finish(&expansion.alike);
}

/* Of equals the longest, which goes on from the last step. NULL if there is none. */
static struct node *cheapest_node(const struct ending_search *search)
{
	struct node *best = NULL;
	int least = 0;
	for (size_t i = 0; i < search->count; i++) {
		struct node *node = search->nodes[i];
		if (node->tier == TIERS)
			continue;
		int cost = node->cost + tier_costs[node->tier];
		if (!best || cost < least ||
		    (cost == least && node->ending.size > best->ending.size)) {
			best = node;
			least = cost;
		}
	}
	return best;
}

static bool supply_at(struct prober *prober, struct draft *draft, size_t size, size_t questions)
{
	struct ending_search search = { prober, bytes_slice(draft_view(draft), 0, size),
		                        .last_question = prober->questions + questions };
	struct verdict verdict = prober_ask_one(prober, search.stem);
	buffer_append(&search.text, search.stem);
	pieces_add_closing_words(&search.closing_words, draft_view(draft));
	search.is_found = verdict.kind == VERDICT_COMPLETE;
	hash_map_add(&search.seen, mix_bits(verdict.signature + 1));
	add_node(&search, create_node((struct bytes){ 0 }, (struct bytes){ 0 }, verdict));
	for (struct node *node; !search.is_found && !prober->stopped &&
	                        prober->questions < search.last_question &&
	                        (node = cheapest_node(&search));)
		expand(&search, node);
	if (search.is_found)
		draft_apply(draft, (struct edit){ size, draft->text.size,
		                                  bytes_slice(buffer_view(&search.text), size,
		                                              search.text.size) });
	for (size_t i = 0; i < search.count; i++)
		destroy_node(search.nodes[i]);
	free(search.nodes);
	bytes_list_finish(&search.closing_words);
	hash_map_finish(&search.seen);
	buffer_finish(&search.text);
	return search.is_found;
}

/* The cut after `cuts` others: at first a token further back, then a growing share of the way. */
static size_t next_cut(struct bytes text, size_t cut, size_t cuts)
{
	if (cuts >= TOKEN_CUTS) {
		cut -= size_min(cut - 1, (text.size - cut) / 4);
		for (size_t at = cut - 1; at > 0 && cut - at < text.size - cut; at--)
			if (text.data[at - 1] == '\n')
				return at;
	}
	cut = word_boundary(text, cut - 1);
	while (cut > 0 && is_space(text.data[cut - 1]))
		cut--;
	return cut;
}

bool ending_supply(struct prober *prober, struct draft *draft, size_t size, size_t least_size,
                   size_t effort)
{
	struct bytes text = bytes_slice(draft_view(draft), 0, size);
	for (size_t cuts = 0; size >= least_size && !prober->stopped; cuts++) {
		size_t questions = cuts == 0               ? QUESTIONS_FOR_ALL
		                   : cuts <= THOROUGH_CUTS ? QUESTIONS_FOR_ALL / 4
		                                           : QUESTIONS_FOR_A_CUT;
		if (supply_at(prober, draft, size, questions * effort))
			return true;
		if (size == 0)
			break;
		size = next_cut(text, size, cuts);
	}
	return false;
}
