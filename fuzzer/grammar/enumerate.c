/* enumerate.c: a depth-first walk that takes a batch of texts at each level. */
#include "grammar/enumerate.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/ascii.h"
#include "query/query.h"

#define BATCH 256
#define NOT_REJECTED SIZE_MAX

/* How a text stands with one target. */
struct prefix_status {
	bool given_up;
	/* Where the symbol starts since which every verdict has been `incorrect`. */
	size_t rejected_from;
};

struct walk_node {
	struct bytes text;
	struct prefix_status standings[ENUMERATE_MAX_TARGETS];
	double share;
};

struct level {
	struct walk_node nodes[BATCH];
	size_t last_symbol_sizes[BATCH];
	unsigned accepted[BATCH]; /* a bit for each target */
	size_t count;
	uint8_t *texts;
};

struct enumeration {
	const struct enumerate_options *options;
	struct enumerate_counts *counts;
	struct hash_map token_starts; /* every proper prefix of a token */
	size_t longest_token;
	struct bytes_list symbols; /* each once */
	size_t shortest_symbol;
	bool symbols_overlap;
	size_t least_new; /* shorter texts have been reported by an earlier walk */
	bool has_longer;  /* a text was left out for its length */
	struct query queries[ENUMERATE_MAX_TARGETS];
	struct batch batch;
};

static bool continues_word(uint8_t byte)
{
	return is_word_byte(byte) || byte >= 0x80;
}

/* Whether the text may end in the first part of a token that holds the byte at `from`. */
static bool may_be_half_typed(const struct enumeration *walk, struct bytes text, size_t from)
{
	size_t at = from + !is_space(text.data[from]);
	while (at < text.size && continues_word(text.data[at]))
		at++;
	if (at == text.size)
		return true;
	for (size_t size = text.size - from; size <= size_min(text.size, walk->longest_token);
	     size++)
		if (hash_map_find(&walk->token_starts,
		                  bytes_hash(bytes_slice(text, text.size - size, text.size), 0)))
			return true;
	return false;
}

static void update(const struct enumeration *walk, struct prefix_status *standing,
                   struct bytes text, size_t last_symbol_size, enum verdict_kind kind)
{
	if (kind != VERDICT_INCORRECT || walk->options->pruning == PRUNE_NOTHING ||
	    last_symbol_size == 0) {
		standing->rejected_from = NOT_REJECTED;
		return;
	}
	/* Of a symbol of several bytes, the last may still be the start of a token. */
	if (standing->rejected_from == NOT_REJECTED)
		standing->rejected_from = text.size - 1;
	standing->given_up = walk->options->pruning == PRUNE_EAGERLY ||
	                     !may_be_half_typed(walk, text, standing->rejected_from);
}

static void note_verdict(struct enumeration *walk, struct level *level, size_t i, size_t target,
                         enum verdict_kind kind)
{
	struct walk_node *node = &level->nodes[i];
	level->accepted[i] |= (unsigned)(kind == VERDICT_COMPLETE) << target;
	if (node->text.size >= walk->least_new)
		walk->counts->undecided += kind == VERDICT_CRASH || kind == VERDICT_HANG;
	update(walk, &node->standings[target], node->text, level->last_symbol_sizes[i], kind);
}

static bool ask_target(struct enumeration *walk, struct level *level, size_t target)
{
	struct query *query = &walk->queries[target];
	struct batch *batch = &walk->batch;
	batch_clear(batch);
	query->skips_look_ups = true;
	for (size_t i = 0; i < level->count; i++) {
		query->skips_look_ups &= level->nodes[i].text.size >= walk->least_new;
		if (!level->nodes[i].standings[target].given_up)
			batch_add(batch, level->nodes[i].text, NO_BYTES, NO_BYTES, i);
	}
	query_ask(query, batch);
	for (size_t k = 0; k < batch->count && !query->stopped; k++)
		note_verdict(walk, level, batch->items[k].tag, target, batch_answer(batch, k).kind);
	return !query->stopped;
}

static bool judge_level(struct enumeration *walk, struct level *level)
{
	const struct enumerate_options *options = walk->options;
	memset(level->accepted, 0, sizeof level->accepted);
	for (size_t target = 0; target < options->target_count; target++)
		if (!ask_target(walk, level, target))
			return false;
	for (size_t i = 0; i < level->count; i++) {
		if (level->nodes[i].text.size < walk->least_new)
			continue;
		walk->counts->tried++;
		if (level->accepted[i])
			options->accepted(options->context, level->nodes[i].text,
			                  level->accepted[i]);
	}
	return true;
}

static bool ends_with(struct bytes text, struct bytes end)
{
	return end.size <= text.size &&
	       bytes_equal(bytes_slice(text, text.size - end.size, text.size), end);
}

/* Symbols such as "a", "b" and "ab" spell one text in several ways. Only the way that ends in the
 * earliest symbol is walked, so no text comes twice and none need be remembered. */
static bool is_first_spelling(const struct enumeration *walk, struct bytes text, size_t last_symbol)
{
	text = bytes_slice(text, walk->options->prefix.size, text.size);
	bool spelled[ENUMERATE_MAX_LEN + 1] = { true };
	for (size_t end = 1; end <= text.size; end++) {
		size_t limit = end == text.size ? last_symbol : walk->symbols.count;
		for (size_t i = 0; i < limit && !spelled[end]; i++) {
			struct bytes symbol = walk->symbols.items[i];
			spelled[end] = ends_with(bytes_slice(text, 0, end), symbol) &&
			               spelled[end - symbol.size];
		}
	}
	return !spelled[text.size];
}

static bool add_child(struct enumeration *walk, struct level *level, const struct walk_node *parent,
                      size_t symbol_number)
{
	struct bytes symbol = walk->symbols.items[symbol_number];
	struct walk_node child = *parent;
	uint8_t *text = level->texts + level->count * walk->options->max_len;
	child.text = (struct bytes){ text, parent->text.size + symbol.size };
	child.share /= (double)walk->symbols.count;
	walk->has_longer |= child.text.size > walk->counts->length;
	if (child.text.size > walk->counts->length)
		return false;
	if (parent->text.size > 0)
		memcpy(text, parent->text.data, parent->text.size);
	memcpy(text + parent->text.size, symbol.data, symbol.size);
	if (walk->symbols_overlap && !is_first_spelling(walk, child.text, symbol_number))
		return false;
	level->last_symbol_sizes[level->count] = symbol.size;
	level->nodes[level->count++] = child;
	return true;
}

static bool is_leaf(struct enumeration *walk, const struct walk_node *node)
{
	size_t next_size = node->text.size + walk->shortest_symbol;
	bool is_dead = true;
	for (size_t target = 0; target < walk->options->target_count; target++)
		is_dead &= node->standings[target].given_up;
	if (next_size > walk->counts->length) {
		walk->has_longer |= !is_dead;
		return true;
	}
	walk->counts->pruned += is_dead && next_size >= walk->least_new;
	return is_dead;
}

/* Judges the level's texts, walks everything below them, and leaves the level empty. */
static bool walk_level(struct enumeration *walk, struct level *level)
{
	if (level->count == 0)
		return true;
	struct level *below = alloc_zeroed(1, sizeof *below);
	below->texts = alloc_resize(NULL, BATCH, walk->options->max_len + 1);
	bool going = judge_level(walk, level);
	for (size_t i = 0; going && i < level->count; i++) {
		const struct walk_node *node = &level->nodes[i];
		if (is_leaf(walk, node)) {
			walk->counts->share_done += node->share;
			continue;
		}
		for (size_t symbol = 0; going && symbol < walk->symbols.count; symbol++) {
			if (!add_child(walk, below, node, symbol))
				walk->counts->share_done +=
					node->share / (double)walk->symbols.count;
			else if (below->count == BATCH)
				going = walk_level(walk, below);
		}
	}
	going = going && walk_level(walk, below);
	free(below->texts);
	free(below);
	level->count = 0;
	return going;
}

static void index_symbols(struct enumeration *walk)
{
	struct hash_map seen = { 0 };
	walk->shortest_symbol = ENUMERATE_MAX_LEN + 1;
	for (size_t i = 0; i < walk->options->symbols.count; i++) {
		struct bytes symbol = walk->options->symbols.items[i];
		if (!hash_map_add(&seen, bytes_hash(symbol, 0)))
			continue;
		bytes_list_add(&walk->symbols, symbol);
		walk->shortest_symbol = size_min(walk->shortest_symbol, symbol.size);
		walk->symbols_overlap |= symbol.size > 1;
	}
	hash_map_finish(&seen);
}

static void index_tokens(struct enumeration *walk)
{
	for (size_t i = 0; i < walk->options->tokens.count; i++) {
		struct bytes token = walk->options->tokens.items[i];
		walk->longest_token = size_max(walk->longest_token, token.size);
		for (size_t size = 1; size < token.size; size++)
			hash_map_add(&walk->token_starts,
			             bytes_hash(bytes_slice(token, 0, size), 0));
	}
}

bool enumerate(const struct enumerate_options *options, struct enumerate_counts *counts)
{
	*counts = (struct enumerate_counts){ 0 };
	struct enumeration walk = { .options = options, .counts = counts };
	index_symbols(&walk);
	index_tokens(&walk);
	for (size_t i = 0; i < options->target_count; i++)
		query_init(&walk.queries[i], options->targets[i],
		           &(struct query_limits){ .max_len = SIZE_MAX });
	struct level *top = alloc_zeroed(1, sizeof *top);
	bool whole = true;
	counts->length = options->shortest_first ? size_min(options->prefix.size, options->max_len)
	                                         : options->max_len;
	for (;; walk.least_new = ++counts->length) {
		top->nodes[0] = (struct walk_node){ .text = options->prefix, .share = 1 };
		top->count = options->prefix.size <= options->max_len;
		counts->share_done = 0;
		walk.has_longer = false;
		whole = walk_level(&walk, top);
		if (!whole || !walk.has_longer || counts->length == options->max_len)
			break;
	}
	for (size_t i = 0; i < options->target_count; i++)
		query_finish(&walk.queries[i]);
	batch_finish(&walk.batch);
	free(top);
	bytes_list_finish(&walk.symbols);
	hash_map_finish(&walk.token_starts);
	return whole;
}
