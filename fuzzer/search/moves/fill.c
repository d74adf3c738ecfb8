/* fill.c: binary formats. Pads a prefix with a run of one byte, doubling it until the target
 * objects, so that a long field costs a few runs rather than one a byte. Then it sweeps the bytes
 * just before the objection, one at a time and at last two, until the target reads on. */
#include "base/bits.h"
#include "search/moves/move.h"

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

/* A field that any run will fill must end at some mark, which the sweeps look for. */
static bool pad_to_terminator(struct knowledge *knowledge, struct filling *filling)
{
	size_t size = filling->fixed + ((size_t)2 << rng_below(&knowledge->rng, 6));
	if (size > knowledge->asker.room)
		return false;
	filling->objection = ask_padded(knowledge, filling, size);
	filling->sweep = 0;
	return true;
}

/* Pads the text to the least size at which it is no longer incomplete. False if there is none. */
static bool pad_to_objection(struct knowledge *knowledge, struct filling *filling)
{
	size_t room = knowledge->asker.room;
	size_t low = filling->fixed = filling->text.size;
	size_t high = low;
	for (size_t run = 1;; run *= 2) {
		if (high >= room)
			return pad_to_terminator(knowledge, filling);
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

/* The sweeps go: the last two bytes singly, the likeliest pairs, the bytes before, all other pairs.
 * False if this one does not apply. Changing what was viable would only put the objection off. */
static bool write_sweep(const struct filling *filling, struct slate *slate)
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
		slate_write(slate, text);
		uint8_t *field = &slate->text.data[slate->text.size - back];
		field[0] = first;
		field[is_pair] = (uint8_t)value;
		slate_end(slate, value);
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

static void add_base(struct knowledge *knowledge, struct filling *filling, struct bytes text,
                     uint64_t key)
{
	if (filling->bases.count < MAX_BASES && hash_map_add(&filling->responses, key)) {
		bytes_list_add(&filling->bases, text);
		/* Where nothing is valid yet, how far the target reads is all there is to show. */
		if (knowledge->corpus.count == 0 && text.size > 1 &&
		    text.size <= LONGEST_REPORTED && !is_ascii(text)) {
			knowledge->gain += GAIN_TOKEN;
			knowledge_report(knowledge, text);
		}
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
			answer.kind <= VERDICT_INCORRECT && !is_valid(answer) &&
			answer.signature != filling->objection.signature &&
			!hash_map_find(&filling->responses, fact_key(2, answer.signature, 0, 0));
		if (!is_new && (answer.kind != VERDICT_INCOMPLETE ||
		                filling->objection.kind == VERDICT_INCOMPLETE))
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
	if (filling->responses.count < MAX_RESPONSES)
		hash_map_add(&filling->responses, fact_key(2, answer.signature, 0, 0));
	if (answer.kind == VERDICT_INCORRECT) {
		/* Another objection to the same bytes: one field among them is right now. */
		filling->objection = answer;
		filling->sweep = 0;
		return;
	}
	add_base(knowledge, filling, text,
	         fact_key(1, filling->objection.signature ^ (uint64_t)answer.signature << 32,
	                  bit_length(text.size), 0));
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
	while (filling->sweep < ALL_SWEEPS && !write_sweep(filling, slate))
		filling->sweep++;
	asker_ask(&knowledge->asker, slate);
	size_t survivor = pick_survivor(knowledge, filling, slate);
	if (survivor < slate->count)
		follow_survivor(knowledge, filling, slate_text(slate, survivor),
		                slate_answer(slate, survivor));
	else if (++filling->sweep >= ALL_SWEEPS ||
	         ((filling->fields > 0 || filling->objection.kind == VERDICT_INCOMPLETE) &&
	          filling->sweep > LIKELY_SWEEPS && rng_one_in(&knowledge->rng, 8)))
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

const struct move fill_move = {
	.name = "fill",
	.share = 1,
	.share_until_valid = 40,
	.delay = 3000,
	.state_size = sizeof(struct filling),
	.play = fill_play,
	.finish = fill_finish,
};
