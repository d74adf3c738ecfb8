#include "search/knowledge/curator.h"

#include "search/knowledge/endings.h"
#include "search/knowledge/inspect.h"
#include "search/knowledge/knowledge.h"

#define MAX_PENDING 512
#define MAX_TOLD_SIGNATURES 100 /* a target that echoes its input has no end of them */
#define HOLLOW_RETRY_ONE_IN 32
#define RUNS_PER_DETAIL_KEPT 400
#define FREE_HOLLOW_KEPT 10
#define MAX_HOLLOW_KEPT 500
#define LONGEST_HOLLOW_KEPT 40
#define PROOF_PATIENCE 8
#define RUNS_PER_RECORDING 10 /* for each sample */
#define FIRST_EXEMPLARS 8

/* The queue holds 10,000 and cannot forget. Each kind of trait stops counting at its own level, so
 * that there is always room for something more important. */
static const struct {
	const char *reason;
	size_t queue_limit;
	size_t own_limit;
	unsigned gain;
} policies[TRAIT_KINDS] = {
	[TRAIT_TOKEN] = { "token", 10000, SIZE_MAX, GAIN_TOKEN },
	[TRAIT_LITERAL] = { "literal", 9000, 1000, GAIN_CONTEXT },
	[TRAIT_NAME] = { "name", 9000, 2000, GAIN_NAME },
	[TRAIT_RESPONSE] = { "response", 9000, SIZE_MAX, GAIN_CONTEXT },
	[TRAIT_SIZE] = { "size", 9000, 36, GAIN_DETAIL },
	[TRAIT_NESTING] = { "nesting", 8500, 1000, GAIN_CONTEXT },
	[TRAIT_CALL] = { "call", 8500, 2500, GAIN_CONTEXT },
	[TRAIT_CONTEXT] = { "context", 8000, SIZE_MAX, GAIN_CONTEXT },
	[TRAIT_DETAIL] = { "detail", 6500, 4500, GAIN_DETAIL },
};

void curator_finish(struct curator *curator)
{
	slate_finish(&curator->pending);
	hash_map_finish(&curator->kept);
	hash_map_finish(&curator->queued);
	hash_map_finish(&curator->signatures);
}

static uint32_t told_signature(struct curator *curator, uint32_t signature)
{
	if (signature && curator->signatures.count < MAX_TOLD_SIGNATURES)
		hash_map_add(&curator->signatures, mix_bits(signature));
	return hash_map_find(&curator->signatures, mix_bits(signature)) ? signature : 0;
}

static bool is_kept(const struct curator *curator, struct bytes text)
{
	return hash_map_find(&curator->kept, bytes_hash(text, 0));
}

static bool may_keep(const struct knowledge *knowledge, enum trait_kind kind)
{
	const struct curator *curator = &knowledge->curator;
	if (kind == TRAIT_DETAIL && feedback_sees_blocks(knowledge))
		return false;
	/* Details are paced, or the first few symbols' would use up the room for all. */
	if (kind == TRAIT_DETAIL &&
	    curator->kept_for[kind] >= knowledge->asker.runs / RUNS_PER_DETAIL_KEPT)
		return false;
	return curator->kept.count < policies[kind].queue_limit &&
	       curator->kept_for[kind] < policies[kind].own_limit;
}

static bool is_wanted(const struct knowledge *knowledge, struct trait trait)
{
	return !trait_set_has(&knowledge->curator.seen, trait.key) &&
	       may_keep(knowledge, trait.kind);
}

static bool wants_proof(struct knowledge *knowledge, const struct sample *sample)
{
	for (size_t i = 0; i < sample->count; i++) {
		const struct symbol *symbol =
			&knowledge->vocabulary.symbols[sample->tokens[i].symbol];
		if (symbol->kind == KIND_KEYWORD && !symbol->proven &&
		    rng_one_in(&knowledge->rng, 1 + symbol->proof_attempts / PROOF_PATIENCE))
			return true;
	}
	return false;
}

/* Some formats are mostly free text, and what is in it still matters a little. The more syntax a
 * language shows, the less of that is kept. */
static bool may_keep_hollow(const struct knowledge *knowledge)
{
	const struct curator *curator = &knowledge->curator;
	size_t solid = curator->kept.count - curator->kept_hollow;
	size_t allowance = FREE_HOLLOW_KEPT + knowledge->asker.runs / (500 + 50 * solid);
	return curator->kept_hollow < size_min(allowance, MAX_HOLLOW_KEPT) &&
	       may_keep(knowledge, TRAIT_CONTEXT);
}

static bool wants_free_text(const struct knowledge *knowledge, const struct sample *sample)
{
	if (!may_keep_hollow(knowledge))
		return false;
	uint64_t keys[MAX_TEXT_TRAITS];
	for (size_t left = traits_list_for_free_text(sample, keys); left > 0; left--)
		if (!trait_set_has(&knowledge->curator.seen, keys[left - 1]))
			return true;
	return false;
}

static void record_free_text(struct curator *curator, const struct sample *sample)
{
	uint64_t keys[MAX_TEXT_TRAITS];
	for (size_t left = traits_list_for_free_text(sample, keys); left > 0; left--)
		trait_set_add(&curator->seen, keys[left - 1]);
}

static bool looks_new(struct knowledge *knowledge, const struct sample *sample)
{
	struct trait traits[MAX_TRAITS];
	size_t count = traits_list(&knowledge->vocabulary, sample, traits);
	bool wanted[TRAIT_KINDS];
	for (enum trait_kind kind = 0; kind < TRAIT_KINDS; kind++)
		wanted[kind] = may_keep(knowledge, kind);
	bool is_new = false;
	bool was_hollow = false;
	for (size_t i = 0; i < count; i++) {
		if (!wanted[traits[i].kind] ||
		    trait_set_has(&knowledge->curator.seen, traits[i].key))
			continue;
		if (trait_set_has(&knowledge->curator.hollow, traits[i].key))
			was_hollow = true;
		else if (traits[i].kind < TRAIT_DETAIL)
			return true;
		else
			is_new = true;
	}
	/* This time it may be syntax, but the more often it was not, the less that is worth. */
	size_t odds = HOLLOW_RETRY_ONE_IN + knowledge->curator.hollow_reviews / HOLLOW_RETRY_ONE_IN;
	if (was_hollow)
		is_new = rng_one_in(&knowledge->rng, odds);
	return is_new || wants_proof(knowledge, sample);
}

void curator_notice(struct knowledge *knowledge, struct bytes text, uint32_t signature)
{
	struct curator *curator = &knowledge->curator;
	if (curator->pending.count >= MAX_PENDING)
		return;
	/* A review takes many runs of the whole input, and blocks already show what is new in it.
	 */
	if (text.size > SEARCH_SHORT_BYTES && feedback_sees_blocks(knowledge))
		return;
	struct reading reading;
	reading_init(&reading, &knowledge->vocabulary, text, told_signature(curator, signature));
	if (looks_new(knowledge, &reading.sample) || wants_free_text(knowledge, &reading.sample))
		slate_add(&curator->pending, text, NO_BYTES, NO_BYTES, reading.sample.signature);
}

static void record_traits(struct knowledge *knowledge, const struct sample *sample)
{
	struct trait traits[MAX_TRAITS];
	size_t count = traits_list(&knowledge->vocabulary, sample, traits);
	for (size_t i = 0; i < count; i++)
		trait_set_add(&knowledge->curator.seen, traits[i].key);
	record_free_text(&knowledge->curator, sample);
	for (size_t i = 0; i < sample->count; i++) {
		struct symbol *symbol = &knowledge->vocabulary.symbols[sample->tokens[i].symbol];
		symbol->seen = true;
		symbol->proven |= symbol->kind != KIND_KEYWORD;
		if (symbol->proven &&
		    (symbol->kind == KIND_KEYWORD || symbol->kind == KIND_OPERATOR))
			knowledge_report(knowledge, snippet_view(&symbol->text));
	}
}

static void add_site_at_name(struct knowledge *knowledge, const struct sample *sample, size_t name,
                             size_t last)
{
	struct site_plan plan = {
		.key = fact_key(1, symbol_kin(&knowledge->vocabulary, last),
		                name + 1 == sample->count, 0),
		.before = text_before(sample, name),
		.after = sample_rest(sample, name + 1),
		.promise = 1,
	};
	sites_add(&knowledge->sites, SITE_IN_SAMPLE, &plan);
}

/* Every prefix of a valid input is viable, and the rest of the input completes it. */
static void learn_from_prefixes(struct knowledge *knowledge, const struct sample *sample,
                                bool is_exemplary)
{
	struct arrival arrival = { .handicap = is_exemplary ? 0 : 4,
		                   .worst_rank = is_exemplary ? RANK_EXAMPLE : 0 };
	if (sample->text.size > SEARCH_SHORT_BYTES)
		return;
	for (size_t i = 0; i < sample->count && sample->tokens[i].end <= MAX_PLACE_BYTES; i++) {
		size_t symbol = sample->tokens[i].symbol;
		if (symbol == SYMBOL_FILLER)
			return;
		if (is_name(symbol))
			add_site_at_name(knowledge, sample, i, arrival.context.last);
		context_advance(&arrival.context, &knowledge->vocabulary, symbol);
		frontier_offer(&knowledge->frontier, &knowledge->vocabulary,
		               sample_span(sample, 0, i + 1), &arrival);
		struct model_view view = model_view(&knowledge->model, &arrival.context, 0);
		endings_learn(knowledge, &view, sample, i + 1);
	}
}

bool curator_has_kept(const struct curator *curator, struct bytes text)
{
	return hash_map_find(&curator->queued, bytes_hash(text, 0));
}

void curator_keep(struct knowledge *knowledge, struct bytes text, const char *reason)
{
	if (!hash_map_add(&knowledge->curator.queued, bytes_hash(text, 0)))
		return;
	const struct search_setup *setup = knowledge->setup;
	struct buffer input = { 0 };
	buffer_append(&input, setup->options.prefix);
	buffer_append(&input, text);
	setup->listener.keep(setup->listener.context, buffer_view(&input), reason);
	buffer_finish(&input);
}

/* Traits only stand in for coverage. Where that is seen, they still make an input worth building
 * on, but only a token earns it a place in the queue. */
static void keep(struct knowledge *knowledge, struct bytes text, const char *reason, bool is_token)
{
	hash_map_add(&knowledge->curator.kept, bytes_hash(text, 0));
	if (is_token || !feedback_sees_blocks(knowledge))
		curator_keep(knowledge, text, reason);
	if (feedback_sees_blocks(knowledge))
		feedback_consider(knowledge, text);
}

/* The first use of a keyword or a bracket is the plainest example of its construct. */
static bool is_exemplar(const struct knowledge *knowledge, const struct reading *reading)
{
	bool is_early = knowledge->corpus.exemplar_count < FIRST_EXEMPLARS;
	for (size_t i = 0; i < reading->sample.count; i++) {
		const struct symbol *symbol =
			&knowledge->vocabulary.symbols[reading->tokens[i].symbol];
		if ((reading->proofs[i] && !symbol->proven) ||
		    (!symbol->seen && (is_early || symbol->bracket_step)))
			return true;
	}
	return false;
}

static void record_proofs(struct knowledge *knowledge, const struct reading *reading)
{
	for (size_t i = 0; i < reading->sample.count; i++) {
		struct token token = reading->tokens[i];
		struct symbol *symbol = &knowledge->vocabulary.symbols[token.symbol];
		if (reading->proofs[i] == NO_PROOF)
			continue;
		if (token.name)
			knowledge_report(knowledge, token_text(reading->sample.text, token));
		symbol->proven = true;
		symbol->is_essential |= reading->proofs[i] == ESSENTIAL && !symbol->is_operand;
	}
}

static void accept(struct knowledge *knowledge, const struct reading *reading, enum trait_kind kind)
{
	bool is_exemplary = is_exemplar(knowledge, reading);
	knowledge->gain += policies[kind].gain;
	knowledge->curator.kept_for[kind]++;
	record_proofs(knowledge, reading);
	record_traits(knowledge, &reading->sample);
	corpus_add(&knowledge->corpus, &reading->sample, is_exemplary, &knowledge->rng);
	if (kind != TRAIT_DETAIL)
		learn_from_prefixes(knowledge, &reading->sample, is_exemplary);
	keep(knowledge, reading->sample.text, policies[kind].reason, kind == TRAIT_TOKEN);
}

static void accept_hollow(struct knowledge *knowledge, const struct reading *reading)
{
	struct curator *curator = &knowledge->curator;
	if (!may_keep_hollow(knowledge) || is_kept(curator, reading->sample.text))
		return;
	curator->kept_hollow++;
	record_free_text(curator, &reading->sample);
	knowledge->gain += GAIN_DETAIL;
	corpus_add(&knowledge->corpus, &reading->sample, false, &knowledge->rng);
	keep(knowledge, reading->sample.text, "text", false);
}

static bool is_first_proof(const struct knowledge *knowledge, const struct reading *reading,
                           struct trait trait)
{
	return trait.kind == TRAIT_TOKEN && reading->proofs[trait.token] != NO_PROOF &&
	       !knowledge->vocabulary.symbols[reading->tokens[trait.token].symbol].proven;
}

/* The most important trait that is wanted; of kind TRAIT_KINDS if there is none. Marks the tokens
 * of all that are wanted. */
static struct trait best_trait(const struct knowledge *knowledge, const struct reading *reading,
                               bool *marks)
{
	struct trait traits[MAX_TRAITS];
	size_t count = traits_list(&knowledge->vocabulary, &reading->sample, traits);
	struct trait best = { .kind = TRAIT_KINDS };
	memset(marks, 0, MAX_TOKENS);
	for (size_t i = 0; i < count; i++) {
		size_t token = traits[i].token;
		if (!is_wanted(knowledge, traits[i]) &&
		    !is_first_proof(knowledge, reading, traits[i]))
			continue;
		if (token != WHOLE_INPUT)
			marks[token] = marks[token > 0 ? token - 1 : 0] = true;
		if (traits[i].kind < best.kind)
			best = traits[i];
	}
	return best;
}

/* Remembers the traits that the inspection took away. Returns whether an important one is new. */
static bool note_hollow_traits(struct knowledge *knowledge, const struct reading *inspected)
{
	struct reading plain;
	reading_init(&plain, &knowledge->vocabulary, inspected->sample.text,
	             inspected->sample.signature);
	struct trait traits[MAX_TRAITS];
	size_t count = traits_list(&knowledge->vocabulary, &plain.sample, traits);
	bool is_new = false;
	for (size_t i = 0; i < count; i++) {
		if (!is_wanted(knowledge, traits[i]))
			continue;
		is_new |= traits[i].kind < TRAIT_DETAIL &&
		          !trait_set_has(&knowledge->curator.hollow, traits[i].key);
		trait_set_add(&knowledge->curator.hollow, traits[i].key);
	}
	return is_new;
}

/* Reads the text, asks the target about whatever in it looks new, and returns the best that is. */
static struct trait appraise(struct knowledge *knowledge, struct reading *reading,
                             struct bytes text, uint32_t signature)
{
	bool marks[MAX_TOKENS];
	reading_init(reading, &knowledge->vocabulary, text, signature);
	best_trait(knowledge, reading, marks);
	inspect_tokens(knowledge, reading, marks);
	return best_trait(knowledge, reading, marks);
}

static void review_input(struct knowledge *knowledge, struct bytes text, uint32_t signature)
{
	struct reading whole;
	struct trait best = appraise(knowledge, &whole, text, signature);
	if (best.kind == TRAIT_KINDS) {
		knowledge->curator.hollow_reviews++;
		if ((note_hollow_traits(knowledge, &whole) && text.size <= LONGEST_HOLLOW_KEPT) ||
		    wants_free_text(knowledge, &whole.sample))
			accept_hollow(knowledge, &whole);
		return;
	}
	struct buffer shorter = { 0 };
	struct reading part;
	bool is_shorter = !is_kept(&knowledge->curator, text) &&
	                  inspect_shorten(knowledge, &whole, best, &shorter);
	struct trait best_of_part =
		is_shorter ? appraise(knowledge, &part, buffer_view(&shorter), signature) : best;
	if (is_shorter && best_of_part.kind <= best.kind) {
		accept(knowledge, &part, best_of_part.kind);
		/* What was cut away may have been new as well. */
		if (best.kind != TRAIT_DETAIL)
			slate_add(&knowledge->curator.pending, text, NO_BYTES, NO_BYTES, signature);
	} else {
		accept(knowledge, &whole, best.kind);
	}
	buffer_finish(&shorter);
}

/* A sample that holds a newly learned token now reads differently. */
static void reread_corpus(struct knowledge *knowledge)
{
	struct bytes_list *changes = &knowledge->vocabulary.changes;
	for (size_t i = 0; changes->count > 0 && i < knowledge->corpus.count; i++) {
		const struct sample *sample = &knowledge->corpus.samples[i];
		size_t change = 0;
		while (change < changes->count &&
		       !bytes_contain(sample->text, changes->items[change]))
			change++;
		if (change == changes->count)
			continue;
		struct reading reading;
		reading_init(&reading, &knowledge->vocabulary, sample->text, sample->signature);
		reading_copy_fillers(&reading, sample);
		corpus_reread(&knowledge->corpus, i, reading.tokens, reading.sample.count,
		              &knowledge->rng);
		if (!is_kept(&knowledge->curator, sample->text))
			continue;
		record_traits(knowledge, sample);
		/* It may be the proof of a keyword, which no other input should be kept for. */
		if (knowledge->curator.pending.count < MAX_PENDING &&
		    wants_proof(knowledge, sample))
			slate_add(&knowledge->curator.pending, sample->text, NO_BYTES, NO_BYTES,
			          sample->signature);
	}
	bytes_list_finish(changes);
}

/* Traits are in terms of kin. This is costly, so it waits for runs enough to hide it. */
static void record_traits_again(struct knowledge *knowledge)
{
	struct curator *curator = &knowledge->curator;
	if (curator->kin_version == knowledge->vocabulary.kin_version ||
	    knowledge->asker.runs <
	            curator->recorded_at + RUNS_PER_RECORDING * knowledge->corpus.count)
		return;
	curator->kin_version = knowledge->vocabulary.kin_version;
	curator->recorded_at = knowledge->asker.runs;
	for (size_t i = 0; i < knowledge->corpus.count; i++)
		if (is_kept(curator, knowledge->corpus.samples[i].text))
			record_traits(knowledge, &knowledge->corpus.samples[i]);
}

void curator_review(struct knowledge *knowledge)
{
	struct curator *curator = &knowledge->curator;
	reread_corpus(knowledge);
	record_traits_again(knowledge);
	struct slate pending = curator->pending;
	curator->pending = (struct slate){ 0 };
	for (size_t i = 0; i < pending.count; i++)
		review_input(knowledge, slate_text(&pending, i), (uint32_t)pending.items[i].tag);
	slate_finish(&pending);
}

void curator_adopt(struct knowledge *knowledge, struct bytes text, uint32_t signature,
                   bool already_kept)
{
	struct curator *curator = &knowledge->curator;
	struct reading reading;
	reading_init(&reading, &knowledge->vocabulary, text, told_signature(curator, signature));
	corpus_add(&knowledge->corpus, &reading.sample, false, &knowledge->rng);
	if (!already_kept)
		return;
	hash_map_add(&curator->kept, bytes_hash(text, 0));
	hash_map_add(&curator->queued, bytes_hash(text, 0));
	if (feedback_sees_blocks(knowledge))
		feedback_consider(knowledge, text);
	record_traits(knowledge, &reading.sample);
	learn_from_prefixes(knowledge, &reading.sample, false);
}

void curator_favour(struct knowledge *knowledge, struct bytes text, uint32_t signature)
{
	struct reading reading;
	reading_init(&reading, &knowledge->vocabulary, text,
	             told_signature(&knowledge->curator, signature));
	corpus_add_favourite(&knowledge->corpus, &reading.sample, &knowledge->rng);
	learn_from_prefixes(knowledge, &reading.sample, false);
}
