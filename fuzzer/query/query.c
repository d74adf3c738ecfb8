#include "query/query.h"

#include "base/alloc.h"
#include "base/bits.h"
#include "base/rng.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CACHE_SLOTS ((size_t)1 << 20)
#define LARGEST_REMEMBERED_INDEX 0xfffe
#define LONG_INPUT_BYTES 1000
#define MAX_SIGNATURES 4096
#define RUNS_OF_FIRST_AGE 1000
#define FREE_HANGS 2
#define RUNS_PER_HANG 400000

/* A newer answer simply replaces an older one in its slot. */
struct cache_slot {
	uint32_t check; /* the half of the hash that did not choose the slot */
	uint32_t signature;
	uint16_t index;
	uint8_t kind;
	uint8_t age : 6; /* as age_of gave it then; 0 if the slot is free */
	bool is_slow : 1;
	bool is_rough : 1;
};

/* The candidates that must really run. */
struct pending_runs {
	size_t places[QUERY_ROUND];
	uint64_t hashes[QUERY_ROUND];
	size_t count;
};

static const struct answer refusal = { .kind = VERDICT_INCORRECT, .index = NO_INDEX };

static void allow_bytes(struct query *query, struct bytes allowed)
{
	for (size_t i = 0; i < allowed.size; i++)
		query->forbidden[allowed.data[i]] = false;
}

/* It is read at random, so with small pages most of its cost is in translating addresses. */
static struct cache_slot *allocate_cache(void)
{
	size_t size = CACHE_SLOTS * sizeof(struct cache_slot);
	uint8_t *memory = alloc_zeroed(size, 1);
	size_t margin = -(uintptr_t)memory % (size_t)getpagesize();
	madvise(memory + margin, size - margin, MADV_HUGEPAGE);
	return (struct cache_slot *)memory;
}

void query_init(struct query *query, struct validator validator, const struct query_limits *limits)
{
	*query = (struct query){
		.validator = validator,
		.prefix = limits->prefix,
		.cache = allocate_cache(),
		.has_forbidden = limits->alphabet.size > 0,
		.room = limits->max_len - limits->prefix.size,
	};
	memset(query->forbidden, query->has_forbidden, sizeof query->forbidden);
	allow_bytes(query, limits->alphabet);
	for (size_t i = 0; i < limits->tokens.count; i++)
		allow_bytes(query, limits->tokens.items[i]);
}

void query_finish(struct query *query)
{
	free(query->cache);
	buffer_finish(&query->scratch);
	batch_finish(&query->log);
	batch_finish(&query->expected);
	hash_map_finish(&query->signatures);
}

void query_avoid(struct query *query, struct bytes text)
{
	query->avoided[query->avoided_count++ % MAX_AVOIDED] = snippet_of(text);
}

bool query_allows(const struct query *query, struct bytes text)
{
	for (size_t i = 0; query->has_forbidden && i < text.size; i++)
		if (query->forbidden[text.data[i]])
			return false;
	return text.size <= query->room;
}

static bool is_avoided(const struct query *query, struct bytes text)
{
	if (query->hangs <= FREE_HANGS + query->runs / RUNS_PER_HANG)
		return false;
	for (size_t i = 0; i < size_min(query->avoided_count, MAX_AVOIDED); i++)
		if (bytes_contain(text, snippet_view(&query->avoided[i])))
			return true;
	return false;
}

bool query_would_run(const struct query *query, struct bytes text)
{
	return !query->stopped && query_allows(query, text) && !is_avoided(query, text);
}

/* The judge learns as it goes, and an old verdict would be a false control for a new one. So a
 * rejection is forgotten each time the runs have doubled. */
static unsigned age_of(const struct query *query)
{
	return 1 + bit_length(query->runs / RUNS_OF_FIRST_AGE);
}

static bool recall(const struct query *query, uint64_t hash, unsigned manner, struct answer *answer)
{
	const struct cache_slot *slot = &query->cache[hash % CACHE_SLOTS];
	if (!slot->age || slot->check != hash >> 32 ||
	    (slot->is_rough && !(manner & QUERY_SIFTS)) ||
	    (slot->age != age_of(query) && slot->signature &&
	     (slot->kind == VERDICT_INCOMPLETE || slot->kind == VERDICT_INCORRECT)))
		return false;
	*answer = (struct answer){
		.signature = slot->signature,
		.index = slot->index > LARGEST_REMEMBERED_INDEX ? NO_INDEX : slot->index,
		.kind = slot->kind,
		.is_slow = slot->is_slow,
	};
	return true;
}

static void remember(struct query *query, uint64_t hash, struct answer answer, bool is_rough)
{
	query->cache[hash % CACHE_SLOTS] = (struct cache_slot){
		.check = (uint32_t)(hash >> 32),
		.signature = answer.signature,
		.index = (uint16_t)size_min(answer.index, LARGEST_REMEMBERED_INDEX + 1),
		.kind = answer.kind,
		.age = age_of(query) & 0x3f,
		.is_slow = answer.is_slow,
		.is_rough = is_rough,
	};
}

static struct answer answer_of(const struct verdict *verdict, size_t prefix_size)
{
	bool has_index = verdict->kind == VERDICT_INCORRECT && verdict->index != VERDICT_NO_INDEX;
	return (struct answer){
		.signature = (uint32_t)(verdict->signature ^ verdict->signature >> 32),
		.index = has_index ? (uint32_t)(size_max(verdict->index, prefix_size) - prefix_size)
		                   : NO_INDEX,
		.kind = (uint8_t)verdict->kind,
		.is_slow = verdict->is_slow,
	};
}

void query_add_prefix(const struct query *query, struct bytes *texts, size_t count,
                      struct buffer *storage)
{
	struct bytes prefix = query->prefix;
	if (prefix.size == 0)
		return;
	size_t total = 0;
	for (size_t i = 0; i < count; i++)
		total += prefix.size + texts[i].size;
	storage->size = 0;
	buffer_reserve(storage, total); /* so that the views stay put */
	for (size_t i = 0; i < count; i++) {
		size_t start = storage->size;
		buffer_append(storage, prefix);
		buffer_append(storage, texts[i]);
		texts[i] = bytes_slice(buffer_view(storage), start, storage->size);
	}
}

static void log_run(struct query *query, struct bytes text, struct answer answer,
                    const struct verdict *verdict)
{
	uint64_t key = mix_bits(answer.signature);
	bool is_new = answer.signature && query->signatures.count < MAX_SIGNATURES &&
	              hash_map_add(&query->signatures, key);
	if (is_new || is_valid(answer) || answer.kind == VERDICT_HANG) {
		batch_add(&query->log, text, NO_BYTES, NO_BYTES, is_new);
		query->log.items[query->log.count - 1].answer = answer;
	}
	for (size_t i = 0; is_new && i < verdict->expected_count; i++)
		batch_add(&query->expected, verdict->expected[i], NO_BYTES, NO_BYTES,
		          answer.signature);
}

static void run_round(struct query *query, struct batch *batch, const struct pending_runs *round,
                      unsigned manner)
{
	struct bytes inputs[QUERY_ROUND];
	struct verdict verdicts[QUERY_ROUND];
	for (size_t i = 0; i < round->count; i++)
		inputs[i] = batch_text(batch, round->places[i]);
	query_add_prefix(query, inputs, round->count, &query->scratch);
	bool sifts = (manner & QUERY_SIFTS) && query->validator.sift;
	if (!(sifts ? query->validator.sift : query->validator.validate)(
		    query->validator.context, inputs, round->count, verdicts)) {
		query->stopped = true;
		return;
	}
	for (size_t i = 0; i < round->count; i++) {
		struct answer answer = answer_of(&verdicts[i], query->prefix.size);
		batch->items[round->places[i]].answer = answer;
		remember(query, round->hashes[i], answer, sifts && verdicts[i].is_rough);
		query->runs++;
		query->long_bytes += inputs[i].size - size_min(inputs[i].size, LONG_INPUT_BYTES);
		query->hangs += answer.kind == VERDICT_HANG;
		query->crashes += answer.kind == VERDICT_CRASH;
		if (manner & QUERY_LOGS)
			log_run(query, batch_text(batch, round->places[i]), answer, &verdicts[i]);
	}
}

static void ask_range(struct query *query, struct batch *batch, size_t start, size_t end,
                      unsigned manner)
{
	uint64_t hashes[QUERY_ROUND];
	for (size_t i = start; i < end; i++) {
		hashes[i - start] = bytes_hash(batch_text(batch, i), 0);
		__builtin_prefetch(&query->cache[hashes[i - start] % CACHE_SLOTS]);
	}
	bool is_repeat[QUERY_ROUND] = { false };
	uint64_t in_round[QUERY_ROUND] = { 0 }; /* catches most repeats within it */
	struct pending_runs round;
	round.count = 0;
	for (size_t i = start; i < end; i++) {
		struct answer *answer = &batch->items[i].answer;
		struct bytes text = batch_text(batch, i);
		*answer = refusal;
		if (query->stopped || !query_allows(query, text) ||
		    (!query->skips_look_ups && !(manner & QUERY_AFRESH) &&
		     recall(query, hashes[i - start], manner, answer)))
			continue;
		if (is_avoided(query, text)) {
			answer->kind = VERDICT_HANG;
			continue;
		}
		uint64_t *rival = &in_round[hashes[i - start] % COUNT_OF(in_round)];
		if (*rival == hashes[i - start]) {
			is_repeat[i - start] = true;
			continue;
		}
		*rival = hashes[i - start];
		round.places[round.count] = i;
		round.hashes[round.count++] = hashes[i - start];
	}
	if (round.count > 0)
		run_round(query, batch, &round, manner);
	for (size_t i = start; i < end; i++)
		for (size_t k = 0; is_repeat[i - start] && k < round.count; k++)
			if (round.hashes[k] == hashes[i - start])
				batch->items[i].answer = batch_answer(batch, round.places[k]);
}

void query_batch(struct query *query, struct batch *batch, unsigned manner)
{
	query->questions += batch->count;
	for (size_t start = 0; start < batch->count; start += QUERY_ROUND)
		ask_range(query, batch, start, size_min(start + QUERY_ROUND, batch->count), manner);
}

struct answer query_one(struct query *query, struct bytes before, struct bytes middle,
                        struct bytes after, unsigned manner)
{
	struct batch batch = { 0 };
	batch_add(&batch, before, middle, after, 0);
	query_batch(query, &batch, manner);
	struct answer answer = batch_answer(&batch, 0);
	batch_finish(&batch);
	return answer;
}
