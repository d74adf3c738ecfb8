#include "search/guided/feedback.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/bits.h"
#include "search/guided/shorten.h"
#include "search/knowledge/knowledge.h"

#define MAX_CONSTANTS 4096
#define BYTES_PER_RUN 200    /* that a parser reads in about the time of a short run */
#define GAIN_VALID_BLOCKS 50 /* for each doubling of their number */
#define GAIN_PROMISING 30
/* The moves that do not know what a run costs are not led to an input slower than this. */
#define GREATEST_FAVOURED_SLOWNESS 20

void feedback_finish(struct feedback *feedback)
{
	tracing_finish(&feedback->tracing);
	seeds_finish(&feedback->seeds);
	slate_finish(&feedback->considered);
	bytes_list_finish(&feedback->constants);
	hash_map_finish(&feedback->constant_set);
}

static const struct observer *observer_of(const struct knowledge *knowledge)
{
	return &knowledge->setup->options.observer;
}

bool feedback_sees_blocks(const struct knowledge *knowledge)
{
	const struct observer *observer = observer_of(knowledge);
	return observer->sees_blocks && observer->sees_blocks(observer->context);
}

double feedback_spent(const struct knowledge *knowledge)
{
	const struct feedback *feedback = &knowledge->feedback;
	const struct observer *observer = observer_of(knowledge);
	uint64_t overhead = observer->overhead ? observer->overhead(observer->context) : 0;
	return (double)(knowledge->asker.runs + feedback->reach_runs + overhead) +
	       feedback->tracing.cost + (double)knowledge->asker.long_bytes / BYTES_PER_RUN;
}

void feedback_consider(struct knowledge *knowledge, struct bytes text)
{
	if (observer_of(knowledge)->trace && text.size <= SEARCH_SHORT_BYTES)
		slate_add(&knowledge->feedback.considered, text, NO_BYTES, NO_BYTES, 0);
}

void feedback_add_constant(struct knowledge *knowledge, struct bytes constant)
{
	struct feedback *feedback = &knowledge->feedback;
	if (feedback->constants.count < MAX_CONSTANTS &&
	    hash_map_add(&feedback->constant_set, bytes_hash(constant, 0)))
		bytes_list_add(&feedback->constants, constant);
}

/* A parser of text also matches pieces of tokens, and runs of several. There a match is only a
 * lead, and reaches the listener once the screening has shown it to be a token. */
static void report_match(struct knowledge *knowledge, struct bytes match)
{
	const struct seeds *seeds = &knowledge->feedback.seeds;
	if (seeds->binary_valid_count * 2 >= seeds->valid.count)
		knowledge_report(knowledge, match);
}

void feedback_add_token(struct knowledge *knowledge, struct bytes token)
{
	feedback_add_constant(knowledge, token);
	sites_add_lead(&knowledge->sites, token);
	report_match(knowledge, token);
}

void feedback_add_words(struct knowledge *knowledge, struct bytes_list *words)
{
	for (size_t i = 0; i < words->count; i++) {
		feedback_add_constant(knowledge, words->items[i]);
		sites_add_lead(&knowledge->sites, words->items[i]);
		if (is_word(words->items[i]))
			report_match(knowledge, words->items[i]);
	}
	bytes_list_finish(words);
}

static struct answer ask(struct knowledge *knowledge, struct bytes text)
{
	return asker_ask_one(&knowledge->asker, text, NO_BYTES, NO_BYTES);
}

/* What is viable of a rejected seed is a prefix for the moves that extend and close prefixes. */
static void offer_as_prefix(struct knowledge *knowledge, struct bytes text, struct answer answer)
{
	if (answer.kind == VERDICT_INCORRECT && answer.index < text.size) {
		text.size = answer.index;
		answer = ask(knowledge, text);
	}
	if (answer.kind != VERDICT_INCOMPLETE || text.size > MAX_PLACE_BYTES)
		return;
	struct arrival arrival = { context_after(&knowledge->vocabulary, text), answer,
		                   .worst_rank = RANK_CONSTRUCT };
	frontier_offer(&knowledge->frontier, &knowledge->vocabulary, text, &arrival);
}

/* Fills in the seed's text and adds it. A rejected one is trimmed first if it may lead somewhere.
 */
static void add_seed(struct knowledge *knowledge, struct bytes whole, struct seed seed)
{
	buffer_append(&seed.text, whole);
	if (!is_valid(seed.answer) && seed.novelty.rank >= NOVELTY_QUIET_EDGE) {
		shorten_for_features(knowledge, &seed.text, &seed.novelty);
		if (!bytes_equal(buffer_view(&seed.text), whole))
			seed.answer = ask(knowledge, buffer_view(&seed.text));
		offer_as_prefix(knowledge, buffer_view(&seed.text), seed.answer);
	}
	seeds_add(&knowledge->feedback.seeds, seed, whole);
}

/* A valid input's features are recorded at once, or the next to show them would pass for new. */
static void record_valid(struct feedback *feedback, struct bytes text, struct seed *seed)
{
	if (text.size <= SEARCH_SHORT_BYTES) {
		seed->novelty = tracing_record(&feedback->tracing, text);
		return;
	}
	seed->rank = SEED_MINOR;
	seed->novelty.slowness =
		(float)text.size / BYTES_PER_RUN + tracing_slowness(&feedback->tracing, text);
}

static void add_valid(struct knowledge *knowledge, struct bytes text,
                      const struct discovery *discovery)
{
	struct feedback *feedback = &knowledge->feedback;
	if (discovery->is_first)
		curator_keep(knowledge, text, "block");
	struct seed seed = { .answer = ask(knowledge, text),
		             .rank = SEED_PROMISING,
		             .worth = bit_length(discovery->block_count) };
	if (!is_valid(seed.answer))
		return;
	record_valid(feedback, text, &seed);
	if (!seeds_know(&feedback->seeds, text))
		add_seed(knowledge, text, seed);
	if (seed.novelty.slowness < GREATEST_FAVOURED_SLOWNESS)
		curator_favour(knowledge, text, seed.answer.signature);
}

void feedback_add_sample(struct knowledge *knowledge, struct bytes text, struct answer answer)
{
	struct feedback *feedback = &knowledge->feedback;
	if (feedback->seeds.samples.count == SEARCH_MAX_WHOLE_SAMPLES)
		return;
	curator_keep(knowledge, text, SEARCH_SAMPLE_REASON);
	struct seed seed = { .answer = answer, .rank = SEED_PROMISING, .is_sample = true };
	if (feedback_sees_blocks(knowledge))
		record_valid(feedback, text, &seed);
	buffer_append(&seed.text, text);
	seeds_add(&feedback->seeds, seed, NO_BYTES);
}

static void take_valid(struct knowledge *knowledge, struct bytes text,
                       const struct discovery *discovery)
{
	struct feedback *feedback = &knowledge->feedback;
	for (size_t i = 0; i < discovery->block_count; i++)
		seeds_note_valid_block(&feedback->seeds, discovery->blocks[i]);
	feedback->gain += GAIN_VALID_BLOCKS * bit_length(discovery->block_count);

	struct buffer shorter = { 0 };
	buffer_append(&shorter, text);
	bool suffices = !discovery->is_first || curator_has_kept(&knowledge->curator, text) ||
	                shorten_for_blocks(knowledge, &shorter, discovery);
	add_valid(knowledge, buffer_view(&shorter), discovery);
	if (suffices)
		seeds_pass_over(&feedback->seeds, text);
	else
		add_valid(knowledge, text, discovery);
	buffer_finish(&shorter);
}

/* If the input is valid, asking makes it a valid discovery too, unless it has been one. */
static void take_other(struct knowledge *knowledge, struct bytes text,
                       const struct discovery *discovery)
{
	struct feedback *feedback = &knowledge->feedback;
	struct seed seed = { .answer = ask(knowledge, text), .block = discovery->blocks[0] + 1 };
	if (knowledge->asker.stopped || is_valid(seed.answer) ||
	    seed.answer.kind > VERDICT_INCORRECT)
		return;
	const struct search_listener *listener = &knowledge->setup->listener;
	if (discovery->is_first)
		listener->keep_rejected(listener->context, discovery->input);
	if (text.size > SEARCH_SHORT_BYTES || seeds_know(&feedback->seeds, text))
		return;
	/* Blocks that come after the complaint are of no use to a valid input. With no new feature,
	 * the block is in a table of jumps. */
	seed.novelty = tracing_record(&feedback->tracing, text);
	seed.rank = seed.novelty.rank == NOVELTY_EDGE ? SEED_MINOR : SEED_PROMISING;
	feedback->gain += seed.rank == SEED_PROMISING ? GAIN_PROMISING : 0;
	add_seed(knowledge, text, seed);
}

static void take_discoveries(struct knowledge *knowledge)
{
	const struct observer *observer = observer_of(knowledge);
	struct bytes prefix = knowledge->setup->options.prefix;
	for (struct discovery discovery; observer->take_discovery(observer->context, &discovery);) {
		/* The validator has inputs of its own, which may break the user's limits. */
		if (bytes_common_start(discovery.input, prefix) < prefix.size)
			continue;
		struct bytes text = bytes_slice(discovery.input, prefix.size, discovery.input.size);
		if (asker_allows(&knowledge->asker, text))
			(discovery.is_valid ? take_valid : take_other)(knowledge, text, &discovery);
	}
}

static void take_find(struct knowledge *knowledge, struct traced_find *find, struct answer answer)
{
	enum novelty_rank rank = find->novelty.rank;
	if (rank == NOVELTY_VALID_EDGE && is_valid(answer) && feedback_sees_blocks(knowledge) &&
	    !curator_has_kept(&knowledge->curator, buffer_view(&find->text))) {
		shorten_for_features(knowledge, &find->text, &find->novelty);
		answer = ask(knowledge, buffer_view(&find->text));
		if (is_valid(answer))
			curator_keep(knowledge, buffer_view(&find->text), "branch");
	}
	struct seed seed = { .novelty = find->novelty,
		             .answer = answer,
		             .rank = rank >= NOVELTY_QUIET_EDGE ? SEED_PROMISING
		                     : rank == NOVELTY_SHORTER  ? SEED_SHORTER
		                                                : SEED_MINOR };
	knowledge->feedback.gain += seed.rank == SEED_PROMISING ? GAIN_PROMISING : 0;
	add_seed(knowledge, buffer_view(&find->text), seed);
}

/* A rejected input is best known by its features, which say whether they came before the complaint,
 * and a valid one by its blocks. So the discoveries come between the two. */
static void take_finds(struct knowledge *knowledge)
{
	struct feedback *feedback = &knowledge->feedback;
	struct traced_finds finds = feedback->tracing.finds;
	feedback->tracing.finds = (struct traced_finds){ 0 };
	struct slate slate = { 0 };
	for (size_t i = 0; i < finds.count; i++)
		slate_add(&slate, buffer_view(&finds.items[i].text), NO_BYTES, NO_BYTES, 0);
	asker_ask(&knowledge->asker, &slate);
	for (int takes_valid = 0; takes_valid <= 1; takes_valid++) {
		for (size_t i = 0; i < finds.count && !knowledge->asker.stopped; i++) {
			struct answer answer = slate_answer(&slate, i);
			if (is_valid(answer) == takes_valid && answer.kind <= VERDICT_INCORRECT &&
			    finds.items[i].novelty.rank != NOVELTY_NONE &&
			    finds.items[i].text.size <= SEARCH_SHORT_BYTES &&
			    !seeds_know(&feedback->seeds, slate_text(&slate, i)))
				take_find(knowledge, &finds.items[i], answer);
		}
		take_discoveries(knowledge);
	}
	slate_finish(&slate);
	traced_finds_finish(&finds);
}

void feedback_review(struct knowledge *knowledge)
{
	struct feedback *feedback = &knowledge->feedback;
	if (!observer_of(knowledge)->trace)
		return;
	take_discoveries(knowledge);
	tracing_run(&feedback->tracing, &feedback->considered, NULL, (struct trace_listener){ 0 });
	slate_clear(&feedback->considered);
	while (feedback->tracing.finds.count > 0)
		take_finds(knowledge);
	for (size_t i = 0; i < feedback->tracing.words.count; i++)
		sites_add_lead(&knowledge->sites, feedback->tracing.words.items[i]);
	knowledge->sites.has_sure_leads |= feedback->tracing.words.count > 0;
	bytes_list_finish(&feedback->tracing.words);
}
