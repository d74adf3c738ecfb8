/* fill.c: binary formats. Pads a prefix with a run of one byte, doubling it until the target
 * objects, so that a long field costs a few runs rather than one a byte. Then it sweeps the bytes
 * just before the objection, one at a time and at last two, until the target reads on. */
#include "base/bits.h"
#include "search/moves/move.h"

#define MAX_BASES 256
#define SWEPT_POSITIONS 8
#define MAX_FIELDS 24 /* objections overcome in one attempt */
#define PAIR_SWEEP (SWEPT_POSITIONS + 256)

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
};

static struct answer ask_padded(struct knowledge *knowledge, struct filling *filling, size_t size)
{
	struct buffer *text = &filling->text;
	text->size = filling->fixed;
	buffer_reserve(text, size - text->size + 1);
	memset(text->data + text->size, filling->padding, size - text->size);
	text->size = size;
	return asker_ask_one(&knowledge->asker, buffer_view(text), NO_BYTES, NO_BYTES);
}

/* Pads the text to the least size at which it is no longer incomplete. False if there is none. */
static bool pad_to_objection(struct knowledge *knowledge, struct filling *filling)
{
	size_t room = knowledge->asker.room;
	size_t low = filling->fixed = filling->text.size;
	size_t high = low;
	for (size_t run = 1;; run *= 2) {
		if (high >= room)
			return false;
		low = high;
		high = size_min(filling->fixed + run, room);
		if (ask_padded(knowledge, filling, high).kind != VERDICT_INCOMPLETE)
			break;
	}
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		*(ask_padded(knowledge, filling, middle).kind == VERDICT_INCOMPLETE ? &low
		                                                                    : &high) =
			middle;
	}
	filling->objection = ask_padded(knowledge, filling, high);
	filling->sweep = 0;
	return filling->objection.kind == VERDICT_INCORRECT;
}

static void start_attempt(struct knowledge *knowledge, struct filling *filling)
{
	struct rng *rng = &knowledge->rng;
	size_t count = filling->bases.count;
	filling->text.size = 0;
	if (count > 0 && !rng_one_in(rng, 16))
		buffer_append(&filling->text,
		              filling->bases.items[count - 1 -
		                                   rng_below(rng, 1 + rng_below(rng, count))]);
	filling->padding = rng_one_in(rng, 4) ? 1 : 0;
	filling->fields = 0;
	if (!pad_to_objection(knowledge, filling))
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

/* False if this sweep does not apply. */
static bool write_sweep(const struct filling *filling, struct slate *slate)
{
	struct bytes text = buffer_view(&filling->text);
	bool is_pair = filling->sweep >= SWEPT_POSITIONS;
	size_t back = is_pair ? 1 : 1 + filling->sweep;
	if (text.size < back + is_pair)
		return false;
	uint8_t first = is_pair ? first_of_pair(filling, filling->sweep - SWEPT_POSITIONS) : 0;
	for (size_t value = 0; value < 256; value++) {
		slate_write(slate, text);
		slate->text.data[slate->text.size - back] = (uint8_t)value;
		if (is_pair)
			slate->text.data[slate->text.size - 2] = first;
		slate_end(slate, value);
	}
	return true;
}

static void add_base(struct knowledge *knowledge, struct filling *filling, struct bytes text,
                     uint64_t key)
{
	if (filling->bases.count < MAX_BASES && hash_map_add(&filling->responses, key)) {
		bytes_list_add(&filling->bases, text);
		/* Text has moves of its own, which this one must not starve. */
		knowledge->gain += knowledge->corpus.count < 16 ? GAIN_CONTEXT : 0;
	}
}

/* One that overcame the objection, favouring small values, which make short fields; or the count.
 */
static size_t pick_survivor(struct knowledge *knowledge, const struct filling *filling,
                            const struct slate *slate)
{
	size_t chosen = slate->count;
	size_t choices = 0;
	bool favour_small = rng_one_in(&knowledge->rng, 2);
	for (size_t i = 0; i < slate->count; i++) {
		struct answer answer = slate_answer(slate, i);
		bool is_new =
			answer.kind == VERDICT_INCORRECT &&
			answer.signature != filling->objection.signature &&
			!hash_map_find(&filling->responses, fact_key(2, answer.signature, 0, 0));
		if (answer.kind != VERDICT_INCOMPLETE && !is_new)
			continue;
		choices++;
		if (rng_one_in(&knowledge->rng,
		               favour_small ? (choices + 1) * (choices + 1) / 4 : choices))
			chosen = i;
	}
	return chosen;
}

static void follow_survivor(struct knowledge *knowledge, struct filling *filling, struct bytes text,
                            struct answer answer)
{
	filling->text.size = 0;
	buffer_append(&filling->text, text);
	if (answer.kind == VERDICT_INCORRECT) {
		/* Another objection to the same bytes: one field among them is right now. */
		hash_map_add(&filling->responses, fact_key(2, answer.signature, 0, 0));
		filling->objection = answer;
		filling->sweep = 0;
		return;
	}
	uint32_t overcome = filling->objection.signature;
	add_base(knowledge, filling, text,
	         fact_key(1, overcome, overcome ? 0 : bit_length(text.size), 0));
	if (++filling->fields == MAX_FIELDS || !pad_to_objection(knowledge, filling))
		filling->text.size = 0;
}

static bool fill_play(struct knowledge *knowledge, void *state, struct slate *slate)
{
	struct filling *filling = state;
	if (filling->text.size == 0) {
		start_attempt(knowledge, filling);
		return true;
	}
	while (filling->sweep < PAIR_SWEEP && !write_sweep(filling, slate))
		filling->sweep++;
	asker_ask(&knowledge->asker, slate);
	size_t survivor = pick_survivor(knowledge, filling, slate);
	if (survivor < slate->count)
		follow_survivor(knowledge, filling, slate_text(slate, survivor),
		                slate_answer(slate, survivor));
	else if (++filling->sweep >= PAIR_SWEEP ||
	         (filling->fields > 0 && filling->sweep > SWEPT_POSITIONS &&
	          rng_one_in(&knowledge->rng, 8)))
		filling->text.size = 0;
	return true;
}

static void fill_finish(void *state)
{
	struct filling *filling = state;
	bytes_list_finish(&filling->bases);
	hash_map_finish(&filling->responses);
	buffer_finish(&filling->text);
}

const struct move fill_move = { "fill", 2, 3000, sizeof(struct filling), fill_play, fill_finish };
