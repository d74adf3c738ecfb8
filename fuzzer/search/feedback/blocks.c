#include "search/feedback/blocks.h"

#include "base/bits.h"
#include "base/word.h"
#include "search/feedback/text.h"
#include "search/feedback/trimming.h"

#define SHARE_OF_REJECTIONS 0.03 /* of the budget, for tracing those of a text format */
#define GAIN_VALID_BLOCKS 50     /* for each doubling of their number */

static struct answer ask(struct feedback *feedback, struct bytes text)
{
	return query_ask_text(&feedback->query, text);
}

/* Fills in the seed's text and adds it. A rejected one is trimmed first if it may lead somewhere.
 */
static void add_seed(struct feedback *feedback, struct bytes whole, struct seed seed)
{
	/* In a text format, most new rejections lead nowhere. */
	if (seed.rank == SEED_MAJOR)
		feedback->block_gain +=
			is_valid(seed.answer) || is_binary(whole) ? GAIN_MAJOR : GAIN_MAJOR / 6;
	buffer_append(&seed.text, whole);
	if (!is_valid(seed.answer) && seed.novelty.rank >= NOVELTY_QUIET_EDGE) {
		trim_for_features(feedback, &seed.text, &seed.novelty);
		if (!bytes_equal(buffer_view(&seed.text), whole))
			seed.answer = ask(feedback, buffer_view(&seed.text));
		if (!is_binary(buffer_view(&seed.text)))
			ADD_RESULT(&feedback->results, RESULT_LEAD, buffer_view(&seed.text),
			           .key = seed.answer.signature, .is_strong = true);
	}
	corpus_add(&feedback->corpus, seed, whole);
}

/* A valid input's features are recorded at once, or the next to show them would pass for new. */
static void record_valid(struct feedback *feedback, struct bytes text, struct seed *seed)
{
	if (text.size <= SHORT_INPUT_BYTES) {
		seed->novelty = tracing_record(&feedback->tracing, text);
		return;
	}
	seed->rank = SEED_MINOR;
	seed->novelty.slowness =
		(float)text.size / BYTES_PER_RUN + tracing_slowness(&feedback->tracing, text);
}

static void add_valid(struct feedback *feedback, struct bytes text,
                      const struct discovery *discovery)
{
	if (discovery->is_first)
		feedback_keep(feedback, text, "block");
	struct seed seed = { .answer = ask(feedback, text),
		             .rank = SEED_MAJOR,
		             .worth = bit_length(discovery->block_count) };
	if (!is_valid(seed.answer))
		return;
	record_valid(feedback, text, &seed);
	if (!corpus_has(&feedback->corpus, text))
		add_seed(feedback, text, seed);
	text_learn(feedback, text);
}

void blocks_add_sample(struct feedback *feedback, struct bytes text, struct answer answer)
{
	if (feedback->corpus.samples.count == SEARCH_MAX_WHOLE_SAMPLES)
		return;
	feedback_keep(feedback, text, SEARCH_SAMPLE_REASON);
	struct seed seed = { .answer = answer, .rank = SEED_MAJOR, .is_sample = true };
	if (tracing_sees_blocks(&feedback->tracing))
		record_valid(feedback, text, &seed);
	buffer_append(&seed.text, text);
	corpus_add(&feedback->corpus, seed, NO_BYTES);
}

static void take_valid(struct feedback *feedback, struct bytes text,
                       const struct discovery *discovery)
{
	for (size_t i = 0; i < discovery->block_count; i++)
		corpus_note_valid_block(&feedback->corpus, discovery->blocks[i]);
	feedback->block_gain += GAIN_VALID_BLOCKS * bit_length(discovery->block_count);

	struct buffer shorter = buffer_of(text);
	bool suffices = !discovery->is_first || feedback_has_kept(feedback, text) ||
	                trim_for_blocks(feedback, &shorter, discovery);
	add_valid(feedback, buffer_view(&shorter), discovery);
	if (suffices)
		corpus_pass_over(&feedback->corpus, text);
	else
		add_valid(feedback, text, discovery);
	buffer_finish(&shorter);
}

/* If the input is valid, asking makes it a valid discovery too, unless it has been one. */
static void take_other(struct feedback *feedback, struct bytes text,
                       const struct discovery *discovery)
{
	struct seed seed = { .answer = ask(feedback, text), .block = discovery->blocks[0] + 1 };
	if (feedback->query.stopped || is_valid(seed.answer) ||
	    seed.answer.kind > VERDICT_INCORRECT)
		return;
	const struct search_listener *listener = &feedback->listener;
	if (discovery->is_first)
		listener->keep_rejected(listener->context, discovery->input);
	if (text.size > SHORT_INPUT_BYTES || corpus_has(&feedback->corpus, text))
		return;
	/* Blocks that come after the complaint are of no use to a valid input. With no new feature,
	 * the block is in a table of jumps. */
	double spent = tracing_spent(&feedback->tracing);
	seed.rank = SEED_MIDDLE;
	if (is_binary(text) || feedback->corpus.valid.count == 0 ||
	    feedback->rejection_cost < SHARE_OF_REJECTIONS * spent) {
		seed.novelty = tracing_record(&feedback->tracing, text);
		seed.rank = seed.novelty.rank == NOVELTY_EDGE ? SEED_MINOR : SEED_MAJOR;
		feedback->rejection_cost += tracing_spent(&feedback->tracing) - spent;
	}
	add_seed(feedback, text, seed);
}

static void take_discoveries(struct feedback *feedback)
{
	const struct observer *observer = &feedback->tracing.observer;
	struct bytes prefix = feedback->query.prefix;
	for (struct discovery discovery; observer->take_discovery(observer->context, &discovery);) {
		/* The validator has inputs of its own, which may break the user's limits. */
		if (bytes_common_start(discovery.input, prefix) < prefix.size)
			continue;
		struct bytes text = bytes_from(discovery.input, prefix.size);
		if (query_allows(&feedback->query, text))
			(discovery.is_valid ? take_valid : take_other)(feedback, text, &discovery);
	}
}

static void take_find(struct feedback *feedback, struct traced_find *find, struct answer answer)
{
	enum novelty_rank rank = find->novelty.rank;
	if (rank == NOVELTY_VALID_EDGE && is_valid(answer) &&
	    tracing_sees_blocks(&feedback->tracing) &&
	    !feedback_has_kept(feedback, buffer_view(&find->text))) {
		trim_for_features(feedback, &find->text, &find->novelty);
		answer = ask(feedback, buffer_view(&find->text));
		if (is_valid(answer))
			feedback_keep(feedback, buffer_view(&find->text), "branch");
	}
	struct seed seed = { .novelty = find->novelty,
		             .answer = answer,
		             .rank = rank >= NOVELTY_QUIET_EDGE ? SEED_MAJOR
		                     : rank == NOVELTY_SHORTER  ? SEED_MIDDLE
		                                                : SEED_MINOR };
	add_seed(feedback, buffer_view(&find->text), seed);
}

/* A rejected input is best known by its features, which say whether they came before the complaint,
 * and a valid one by its blocks. So the discoveries come between the two. */
static void take_finds(struct feedback *feedback)
{
	struct traced_finds finds = feedback->tracing.finds;
	feedback->tracing.finds = (struct traced_finds){ 0 };
	struct batch batch = { 0 };
	for (size_t i = 0; i < finds.count; i++)
		batch_add_text(&batch, buffer_view(&finds.items[i].text), 0);
	query_explore(&feedback->query, &batch);
	for (int takes_valid = 0; takes_valid <= 1; takes_valid++) {
		for (size_t i = 0; i < finds.count && !feedback->query.stopped; i++) {
			struct answer answer = batch_answer(&batch, i);
			if (is_valid(answer) == takes_valid && answer.kind <= VERDICT_INCORRECT &&
			    finds.items[i].novelty.rank != NOVELTY_NONE &&
			    finds.items[i].text.size <= SHORT_INPUT_BYTES &&
			    !corpus_has(&feedback->corpus, batch_text(&batch, i)))
				take_find(feedback, &finds.items[i], answer);
		}
		take_discoveries(feedback);
	}
	batch_finish(&batch);
	traced_finds_finish(&finds);
}

void blocks_review(struct feedback *feedback)
{
	if (!feedback->tracing.observer.trace)
		return;
	take_discoveries(feedback);
	while (feedback->tracing.finds.count > 0)
		take_finds(feedback);
}
