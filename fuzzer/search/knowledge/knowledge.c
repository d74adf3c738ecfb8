#include "search/knowledge/knowledge.h"

#include "base/alloc.h"
#include "base/ascii.h"
#include <stdlib.h>

#define MAX_SIGNATURES 4096
#define MAX_HINTS 4
#define MAX_BLAMES 4096
#define HANGS_TO_SHUN_A_KEYWORD 3
#define MAX_GIVEN_SYMBOLS 300
#define STRAY_HANDICAP 4
#define SPACE_TRIALS 6
#define LATE_ONE_IN 4

void knowledge_report(struct knowledge *knowledge, struct bytes token)
{
	const struct search_listener *listener = &knowledge->setup->listener;
	if (hash_map_add(&knowledge->reported, bytes_hash(token, 0)))
		listener->token(listener->context, token);
}

uint16_t knowledge_learn_token(struct knowledge *knowledge, struct bytes text, bool certain)
{
	size_t known = knowledge->vocabulary.count;
	uint16_t symbol = vocabulary_add(&knowledge->vocabulary, text);
	if (knowledge->vocabulary.count > known)
		knowledge->gain += certain ? GAIN_TOKEN : GAIN_NAME;
	if (certain && symbol)
		knowledge_report(knowledge, text);
	return symbol;
}

void knowledge_learn_name(struct knowledge *knowledge, struct bytes name)
{
	if (vocabulary_add_name(&knowledge->vocabulary, name))
		knowledge->gain += GAIN_NAME;
}

void knowledge_offer_prefix(struct knowledge *knowledge, struct bytes text, struct answer answer,
                            unsigned handicap)
{
	if (answer.kind != VERDICT_INCOMPLETE || text.size > MAX_PLACE_BYTES)
		return;
	struct arrival arrival = { context_after(&knowledge->vocabulary, text), answer, 0,
		                   handicap };
	frontier_offer(&knowledge->frontier, &knowledge->vocabulary, text, &arrival);
}

void knowledge_offer_stray_prefix(struct knowledge *knowledge, struct bytes text,
                                  struct answer answer)
{
	if (answer.kind != VERDICT_INCOMPLETE || text.size > MAX_PLACE_BYTES)
		return;
	struct arrival arrival = { context_after(&knowledge->vocabulary, text), answer, 0,
		                   STRAY_HANDICAP };
	size_t rank =
		frontier_rank(&knowledge->frontier, &knowledge->vocabulary, text.size, &arrival);
	if (rank != NOT_NEW && !is_viable(asker_ask_one(&knowledge->asker, text, JUNK, NO_BYTES)))
		frontier_offer(&knowledge->frontier, &knowledge->vocabulary, text, &arrival);
}

static bool is_judged_late(const struct symbol *symbol)
{
	return symbol->space_failures * LATE_ONE_IN >= symbol->space_trials;
}

static bool needs_confirming(const struct vocabulary *vocabulary, size_t symbol)
{
	const struct symbol *entry = &vocabulary->symbols[symbol];
	const struct symbol *name = &vocabulary->symbols[SYMBOL_NAME];
	if (!vocabulary->has_spaces || !is_graphic(entry->text.data[0]) || entry->region ||
	    entry->opens)
		return false;
	if (symbol == SYMBOL_NAME)
		return entry->space_trials < 4 * SPACE_TRIALS || is_judged_late(entry);
	return name->space_failures > 0 && is_judged_late(name) &&
	       (entry->space_trials < SPACE_TRIALS || is_judged_late(entry));
}

void knowledge_confirm_viable(struct knowledge *knowledge, struct slate *slate)
{
	struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct slate spaced = { 0 };
	for (size_t i = 0; i < slate->count; i++) {
		if (slate_answer(slate, i).kind != VERDICT_INCOMPLETE ||
		    !needs_confirming(vocabulary, slate->items[i].tag))
			continue;
		/* Punctuation may rightly insist on a word straight after it. */
		struct bytes text = slate_text(slate, i);
		slate_add(&spaced, text, bytes_of_string(" "), NO_BYTES, i);
		slate_add(&spaced, text,
		          bytes_of_string(is_word_byte(text.data[text.size - 1]) ? " " : "a "),
		          NO_BYTES, i);
	}
	asker_ask(&knowledge->asker, &spaced);
	for (size_t i = 0; i < spaced.count; i += 2) {
		struct candidate *candidate = &slate->items[spaced.items[i].tag];
		struct symbol *symbol = &vocabulary->symbols[candidate->tag];
		bool failed = !is_viable(slate_answer(&spaced, i)) &&
		              !is_viable(slate_answer(&spaced, i + 1));
		symbol->space_trials++;
		symbol->space_failures += failed;
		/* A rare failure is more likely the fault of the space than of the symbol. */
		if (failed && is_judged_late(symbol))
			candidate->answer.kind = VERDICT_INCORRECT;
	}
	slate_finish(&spaced);
}

/* Hints may name a class of tokens rather than spell one, so they are only guesses at first. */
static uint64_t read_hints(struct knowledge *knowledge, const struct verdict *verdict)
{
	uint64_t symbols = 0;
	for (size_t i = 0; i < verdict->expected_count; i++) {
		uint16_t symbol =
			vocabulary_find(&knowledge->vocabulary, verdict->expected[i]).symbol;
		if (!symbol)
			sites_add_lead(&knowledge->sites, verdict->expected[i]);
		else if (i < MAX_HINTS)
			symbols = symbols << 16 | symbol;
	}
	return symbols;
}

/* A new complaint may be about a name, such as that it is not defined. Others may be. */
static void suspect_last_name(struct knowledge *knowledge, struct bytes text, struct answer answer)
{
	struct token tokens[MAX_TOKENS];
	size_t count = lex(&knowledge->vocabulary, text, tokens);
	for (size_t i = count; i-- > 0 && i + 4 >= count;) {
		if (is_name(tokens[i].symbol)) {
			struct site_plan plan = { mix_bits(answer.signature),
				                  bytes_slice(text, 0, tokens[i].start),
				                  bytes_slice(text, tokens[i].end, text.size),
				                  .promise = 1 };
			plan.goal =
				i > 0 && !knowledge->vocabulary.symbols[tokens[i - 1].symbol].proven
					? tokens[i - 1].symbol
					: SYMBOL_EDGE;
			sites_add(&knowledge->sites, SITE_IN_COMPLAINT, &plan);
			return;
		}
	}
}

static void observe_response(struct knowledge *knowledge, struct bytes text, struct answer answer,
                             const struct verdict *verdict)
{
	uint64_t key = mix_bits(answer.signature);
	uint64_t *hints = hash_map_find(&knowledge->hints, key);
	if (!hints && knowledge->hints.count < MAX_SIGNATURES) {
		hints = hash_map_at(&knowledge->hints, key);
		suspect_last_name(knowledge, text, answer);
	}
	if (hints && verdict->expected_count > 0 && (!*hints || answer.kind == VERDICT_INCOMPLETE))
		*hints = read_hints(knowledge, verdict);
}

static uint64_t add_blame(struct knowledge *knowledge, struct bytes text)
{
	if (knowledge->blames.count >= MAX_BLAMES)
		hash_map_finish(&knowledge->blames);
	return ++*hash_map_at(&knowledge->blames, bytes_hash(text, 0));
}

/* Loops start with keywords. Shuns the most often blamed one with what follows it, and, if the
 * hangs go on, by itself. */
static void observe_hang(struct knowledge *knowledge, struct bytes text)
{
	struct token tokens[MAX_TOKENS];
	size_t count = lex(&knowledge->vocabulary, text, tokens);
	size_t culprit = 0;
	uint64_t most = 0;
	for (size_t i = 0; i < count; i++) {
		enum symbol_kind kind = knowledge->vocabulary.symbols[tokens[i].symbol].kind;
		if (kind != KIND_KEYWORD && !tokens[i].name)
			continue;
		uint64_t blames = add_blame(knowledge, token_text(text, tokens[i]));
		if (blames > most) {
			most = blames;
			culprit = i;
		}
	}
	if (count == 0)
		return;
	size_t end = most > HANGS_TO_SHUN_A_KEYWORD ? culprit : size_min(culprit + 2, count - 1);
	asker_shun(&knowledge->asker, bytes_slice(text, tokens[culprit].start, tokens[end].end));
}

static void observe(void *context, struct bytes text, struct answer answer,
                    const struct verdict *verdict)
{
	struct knowledge *knowledge = context;
	if (answer.signature)
		observe_response(knowledge, text, answer, verdict);
	if (answer.kind == VERDICT_COMPLETE)
		curator_notice(knowledge, text, answer.signature);
	else if (answer.kind == VERDICT_HANG)
		observe_hang(knowledge, text);
}

static void add_given_tokens(struct knowledge *knowledge)
{
	const struct search_options *options = &knowledge->setup->options;
	for (size_t i = 0; i < options->tokens.count; i++) {
		struct bytes token = options->tokens.items[i];
		/* Too many symbols would slow every survey. The rest must first show their worth.
		 */
		if (options->tokens.count <= MAX_GIVEN_SYMBOLS)
			vocabulary_add(&knowledge->vocabulary, token);
		sites_add_lead(&knowledge->sites, token);
	}
	size_t operators = 0;
	for (size_t i = 0; i < options->words.count && operators < MAX_GIVEN_SYMBOLS / 4; i++) {
		struct bytes word = options->words.items[i];
		if (word.size > 2 && is_punctuation(word.data[0]) &&
		    is_punctuation(word.data[word.size - 1])) {
			sites_add_lead(&knowledge->sites, word);
			operators++;
		}
	}
}

struct knowledge *knowledge_create(const struct search_setup *setup)
{
	struct knowledge *knowledge = alloc_zeroed(1, sizeof *knowledge);
	knowledge->setup = setup;
	knowledge->rng.state = setup->options.seed;
	asker_init(&knowledge->asker, setup, (struct run_observer){ observe, knowledge });
	vocabulary_init(&knowledge->vocabulary);
	add_given_tokens(knowledge);
	frontier_offer(&knowledge->frontier, &knowledge->vocabulary, NO_BYTES,
	               &(struct arrival){ 0 });
	return knowledge;
}

void knowledge_destroy(struct knowledge *knowledge)
{
	asker_finish(&knowledge->asker);
	vocabulary_finish(&knowledge->vocabulary);
	model_finish(&knowledge->model);
	frontier_finish(&knowledge->frontier);
	corpus_finish(&knowledge->corpus);
	sites_finish(&knowledge->sites);
	curator_finish(&knowledge->curator);
	hash_map_finish(&knowledge->reported);
	hash_map_finish(&knowledge->hints);
	hash_map_finish(&knowledge->blames);
	free(knowledge);
}
