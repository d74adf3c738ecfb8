/* fill.c: binary formats. Pads a prefix with a run of one byte, doubling it until the target
 * objects, so that a long field costs a few runs rather than one a byte. Then it sweeps the bytes
 * just before the objection, one at a time and at last two, until the target reads on. */
#include "base/bits.h"
#include "search/stage.h"

#define MAX_BASES 256
#define MAX_RESPONSES 4096
#define LONGEST_REPORTED 64
#define SWEPT_POSITIONS 8
#define MAX_FIELDS 24 /* objections overcome in one attempt */
#define LAST_POSITIONS 2
#define LIKELY_PAIRS 4
#define LIKELY_SWEEPS (SWEPT_POSITIONS + LIKELY_PAIRS)
#define ALL_SWEEPS (SWEPT_POSITIONS + 256)

struct filling {
	/* Prefixes that once got past an objection, and drew a new response or went on further. */
	struct bytes_list bases;
	struct hash_map responses;
	struct buffer text; /* ends where the objection arose; empty between attempts */
	struct answer objection;
	size_t fixed; /* how much of it was known to be viable */
	size_t fields;
	size_t sweep; /* how many sweeps were made on this objection */
	uint8_t padding;
	struct batch batch, padded;
	struct stage_results *results; /* of the turn under way */
};

static struct answer ask_padded(const struct stage_context *context, struct filling *filling,
                                size_t size)
{
	struct buffer *text = &filling->text;
	text->size = filling->fixed;
	buffer_reserve(text, size - text->size + 1);
	memset(text->data + text->size, filling->padding, size - text->size);
	text->size = size;
	batch_clear(&filling->padded);
	batch_add_text(&filling->padded, buffer_view(text), 0);
	query_explore(context->query, &filling->padded);
	return batch_answer(&filling->padded, 0);
}

/* A field that any run will fill must end at some mark, which the sweeps look for. */
static bool pad_to_terminator(const struct stage_context *context, struct filling *filling)
{
	size_t size = filling->fixed + ((size_t)2 << rng_below(context->rng, 6));
	if (size > context->query->room)
		return false;
	filling->objection = ask_padded(context, filling, size);
	filling->sweep = 0;
	return true;
}

/* Pads the text to the least size at which it is no longer incomplete. False if there is none. */
static bool pad_to_objection(const struct stage_context *context, struct filling *filling)
{
	size_t room = context->query->room;
	size_t low = filling->fixed = filling->text.size;
	size_t high = low;
	for (size_t run = 1;; run *= 2) {
		if (high >= room)
			return pad_to_terminator(context, filling);
		low = high;
		high = size_min(filling->fixed + run, room);
		if (ask_padded(context, filling, high).kind != VERDICT_INCOMPLETE)
			break;
	}
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		*(ask_padded(context, filling, middle).kind == VERDICT_INCOMPLETE ? &low : &high) =
			middle;
	}
	filling->objection = ask_padded(context, filling, high);
	filling->sweep = 0;
	return filling->objection.kind == VERDICT_INCORRECT;
}

static void start_attempt(const struct stage_context *context, struct filling *filling)
{
	struct rng *rng = context->rng;
	size_t count = filling->bases.count;
	filling->text.size = 0;
	if (count > 0 && !rng_one_in(rng, 16))
		buffer_append(&filling->text,
		              filling->bases.items[count - 1 -
		                                   rng_below(rng, 1 + rng_below(rng, count))]);
	filling->padding = rng_one_in(rng, 4) ? 1 : 0;
	filling->fields = 0;
	if (!pad_to_objection(context, filling))
		filling->text.size = 0;
}

/* Pairs start with the bytes that have already been of use, as markers and lengths repeat. */
static uint8_t first_of_pair(const struct filling *filling, size_t rank)
{
	bool used[256] = { false };
	for (size_t i = 0; i < filling->fixed; i++)
		used[filling->text.data[i]] = true;
	for (int want_used = 1; want_used >= 0; want_used--)
		for (size_t i = 0; i < 256; i++) {
			uint8_t byte = (uint8_t)(i % 2 ? ~(i / 2) : i / 2);
			if (used[byte] == want_used && rank-- == 0)
				return byte;
		}
	return 0;
}

/* The sweeps go: the last two bytes singly, the likeliest pairs, the bytes before, all other pairs.
 * False if this one does not apply. Changing what was viable would only put the objection off. */
static bool write_sweep(const struct filling *filling, struct batch *batch)
{
	struct bytes text = buffer_view(&filling->text);
	size_t sweep = filling->sweep;
	bool is_early = sweep < LAST_POSITIONS + LIKELY_PAIRS;
	bool is_pair = is_early ? sweep >= LAST_POSITIONS : sweep >= LIKELY_SWEEPS;
	size_t back = is_pair ? 2 : 1 + (is_early ? sweep : sweep - LIKELY_PAIRS);
	if (text.size < filling->fixed + back)
		return false;
	uint8_t first = is_pair ? first_of_pair(filling, sweep - (is_early ? LAST_POSITIONS
	                                                                   : SWEPT_POSITIONS))
	                        : 0;
	for (size_t value = 0; value < 256; value++) {
		batch_write(batch, text);
		uint8_t *field = &batch->text.data[batch->text.size - back];
		field[0] = first;
		field[is_pair] = (uint8_t)value;
		batch_end(batch, value);
	}
	return true;
}

static bool is_ascii(struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] >= 0x80)
			return false;
	return true;
}

static void add_base(const struct stage_context *context, struct filling *filling,
                     struct bytes text, uint64_t key)
{
	if (filling->bases.count < MAX_BASES && hash_map_add(&filling->responses, key)) {
		bytes_list_add(&filling->bases, text);
		/* Where nothing is valid yet, how far the target reads is all there is to show. */
		if (context->corpus->valid.count == 0 && text.size > 1 &&
		    text.size <= LONGEST_REPORTED && !is_ascii(text))
			ADD_RESULT(filling->results, RESULT_MATCH, .text = text);
	}
}

/* One that overcame the objection, favouring small values, which make short fields; or the count.
 */
static size_t pick_survivor(const struct stage_context *context, const struct filling *filling,
                            const struct batch *batch)
{
	size_t chosen = batch->count;
	size_t choices = 0;
	bool favour_small = rng_one_in(context->rng, 2);
	for (size_t i = 0; i < batch->count; i++) {
		struct answer answer = batch_answer(batch, i);
		bool is_new = answer.kind <= VERDICT_INCORRECT && !is_valid(answer) &&
		              answer.signature != filling->objection.signature &&
		              !hash_map_find(&filling->responses,
		                             hash_of_four(2, answer.signature, 0, 0));
		if (!is_new && (answer.kind != VERDICT_INCOMPLETE ||
		                filling->objection.kind == VERDICT_INCOMPLETE))
			continue;
		choices++;
		if (rng_one_in(context->rng,
		               favour_small ? (choices + 1) * (choices + 1) / 4 : choices))
			chosen = i;
	}
	return chosen;
}

static void follow_survivor(const struct stage_context *context, struct filling *filling,
                            struct bytes text, struct answer answer)
{
	buffer_set(&filling->text, text);
	if (filling->responses.count < MAX_RESPONSES)
		hash_map_add(&filling->responses, hash_of_four(2, answer.signature, 0, 0));
	if (answer.kind == VERDICT_INCORRECT) {
		/* Another objection to the same bytes: one field among them is right now. */
		filling->objection = answer;
		filling->sweep = 0;
		return;
	}
	add_base(context, filling, text,
	         hash_of_four(1, filling->objection.signature ^ (uint64_t)answer.signature << 32,
	                      bit_length(text.size), 0));
	if (++filling->fields == MAX_FIELDS || !pad_to_objection(context, filling))
		filling->text.size = 0;
}

static bool fill_run(void *opaque, const struct stage_context *context,
                     struct stage_results *results)
{
	struct filling *filling = opaque;
	struct batch *batch = &filling->batch;
	filling->results = results;
	batch_clear(batch);
	if (filling->text.size == 0) {
		start_attempt(context, filling);
		return true;
	}
	while (filling->sweep < ALL_SWEEPS && !write_sweep(filling, batch))
		filling->sweep++;
	query_explore(context->query, batch);
	size_t survivor = pick_survivor(context, filling, batch);
	if (survivor < batch->count)
		follow_survivor(context, filling, batch_text(batch, survivor),
		                batch_answer(batch, survivor));
	else if (++filling->sweep >= ALL_SWEEPS ||
	         ((filling->fields > 0 || filling->objection.kind == VERDICT_INCOMPLETE) &&
	          filling->sweep > LIKELY_SWEEPS && rng_one_in(context->rng, 8)))
		filling->text.size = 0;
	return true;
}

static void fill_finish(void *state)
{
	struct filling *filling = state;
	bytes_list_finish(&filling->bases);
	hash_map_finish(&filling->responses);
	buffer_finish(&filling->text);
	batch_finish(&filling->batch);
	batch_finish(&filling->padded);
}

const struct stage fill_stage = {
	.name = "fill",
	.shares = { 1, 0 },
	.share_when_lost = 250,
	.state_size = sizeof(struct filling),
	.run = fill_run,
	.finish = fill_finish,
};
