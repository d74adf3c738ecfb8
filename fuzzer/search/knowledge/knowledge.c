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
#define STUCK_OPERATOR_BOOST 4
#define OTHER_KEYWORDS 5
#define KEYWORD_DRAWS 100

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

void knowledge_learn_callee(struct knowledge *knowledge, struct bytes input, size_t name_size)
{
	size_t start = input.size - name_size;
	struct bytes identity = start > 0 && input.data[start - 1] == '.'
	                                ? input
	                                : bytes_slice(input, start, input.size);
	if (knowledge->callees.count == MAX_NAMES || input.size >= SNIPPET_MAX ||
	    !hash_map_add(&knowledge->reported, bytes_hash(identity, 1)))
		return;
	bool stands_alone =
		is_valid(asker_ask_one(&knowledge->asker, identity, NO_BYTES, NO_BYTES));
	bytes_list_add(&knowledge->callees, stands_alone ? identity : input);
}

void knowledge_add_sites_after(struct knowledge *knowledge, struct bytes prefix,
                               struct site_plan plan)
{
	struct slate slate = { 0 };
	slate_write(&slate, prefix);
	vocabulary_join(&knowledge->vocabulary, &slate, bytes_of_string("a"));
	plan.before = bytes_slice(buffer_view(&slate.text), 0, slate.text.size - 1);
	sites_add(&knowledge->sites, SITE_WORDS, &plan);
	/* Operators are few, so where a token is surely missing they are soon ruled out. */
	if (plan.is_stuck)
		plan.promise *= STUCK_OPERATOR_BOOST;
	else
		plan.promise = plan.promise > 1 ? 1 : plan.promise / 2;
	if (plan.after.size == 0)
		sites_add(&knowledge->sites, SITE_OPERATORS, &plan);
	slate_finish(&slate);
}

void knowledge_offer_prefix(struct knowledge *knowledge, struct bytes text, struct answer answer,
                            unsigned handicap)
{
	if (answer.kind != VERDICT_INCOMPLETE || text.size > MAX_PLACE_BYTES)
		return;
	struct arrival arrival = { context_after(&knowledge->vocabulary, text), answer,
		                   .handicap = handicap, .doubt = 1 };
	frontier_offer(&knowledge->frontier, &knowledge->vocabulary, text, &arrival);
}

/* Whether the text is inside a string, say, or ends where any keyword would do as a name. */
static bool takes_anything(struct knowledge *knowledge, struct bytes text,
                           const struct context *context)
{
	const struct vocabulary *vocabulary = &knowledge->vocabulary;
	struct slate slate = { 0 };
	slate_add(&slate, text, JUNK, NO_BYTES, 0);
	struct bytes last = symbol_text(vocabulary, context->last);
	size_t keywords = 0;
	for (size_t draw = 0; draw < KEYWORD_DRAWS && keywords < OTHER_KEYWORDS &&
	                      context->last == context->keyword && !context->spaced;
	     draw++) {
		size_t other = rng_below(&knowledge->rng, vocabulary->count);
		if (vocabulary->symbols[other].is_reserved &&
		    !vocabulary->symbols[other].is_operand) {
			slate_add(&slate, bytes_slice(text, 0, text.size - last.size),
			          symbol_text(vocabulary, other), bytes_of_string(" "), 0);
			keywords++;
		}
	}
	asker_ask(&knowledge->asker, &slate);
	size_t viable = 0;
	for (size_t i = 1; i < slate.count; i++)
		viable += is_viable(slate_answer(&slate, i));
	bool takes = is_viable(slate_answer(&slate, 0)) || viable == OTHER_KEYWORDS;
	slate_finish(&slate);
	return takes;
}

void knowledge_offer_stray_prefix(struct knowledge *knowledge, struct bytes text,
                                  struct answer answer, bool is_near_alive)
{
	if (answer.kind != VERDICT_INCOMPLETE || text.size > MAX_PLACE_BYTES)
		return;
	struct arrival arrival = { context_after(&knowledge->vocabulary, text), answer,
		                   .handicap = STRAY_HANDICAP, .doubt = is_near_alive ? 0 : 1 };
	size_t rank =
		frontier_rank(&knowledge->frontier, &knowledge->vocabulary, text.size, &arrival);
	if (rank != NOT_NEW && !takes_anything(knowledge, text, &arrival.context))
		frontier_offer(&knowledge->frontier, &knowledge->vocabulary, text, &arrival);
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
		if (answer.kind <= VERDICT_INCORRECT)
			feedback_consider(knowledge, text);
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
	if (answer.kind == VERDICT_COMPLETE && !bytes_contain(text, JUNK_MARK))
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
	knowledge->feedback.tracing.asker = &knowledge->asker;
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
	feedback_finish(&knowledge->feedback);
	bytes_list_finish(&knowledge->callees);
	hash_map_finish(&knowledge->reported);
	hash_map_finish(&knowledge->hints);
	hash_map_finish(&knowledge->blames);
	free(knowledge);
}
