#include "search/knowledge/asker.h"

#include "base/alloc.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MEMORY_SLOTS ((size_t)1 << 20)
#define LARGEST_REMEMBERED_INDEX 0xfffe
#define LONG_INPUT_BYTES 1000
#define FREE_HANGS 2
#define RUNS_PER_HANG 400000

/* A newer answer simply replaces an older one in its slot. */
struct memory_slot {
	uint32_t check; /* the half of the hash that did not choose the slot */
	uint32_t signature;
	uint16_t index;
	uint8_t kind;
	bool used : 1;
	bool is_slow : 1;
};

/* The candidates that must really run. */
struct round {
	size_t places[SEARCH_BATCH];
	uint64_t hashes[SEARCH_BATCH];
	size_t count;
};

static const struct answer refusal = { .kind = VERDICT_INCORRECT, .index = NO_INDEX };

static void allow_bytes(struct asker *asker, struct bytes allowed)
{
	for (size_t i = 0; i < allowed.size; i++)
		asker->forbidden[allowed.data[i]] = false;
}

/* It is read at random, so with small pages most of its cost is in translating addresses. */
static struct memory_slot *allocate_memory(void)
{
	size_t size = MEMORY_SLOTS * sizeof(struct memory_slot);
	uint8_t *memory = alloc_zeroed(size, 1);
	size_t margin = -(uintptr_t)memory % (size_t)getpagesize();
	madvise(memory + margin, size - margin, MADV_HUGEPAGE);
	return (struct memory_slot *)memory;
}

void asker_init(struct asker *asker, const struct search_setup *setup, struct run_observer observer)
{
	const struct search_options *options = &setup->options;
	*asker = (struct asker){
		.setup = setup,
		.observer = observer,
		.memory = allocate_memory(),
		.has_forbidden = options->alphabet.size > 0,
		.room = options->max_len - options->prefix.size,
	};
	memset(asker->forbidden, asker->has_forbidden, sizeof asker->forbidden);
	allow_bytes(asker, options->alphabet);
	for (size_t i = 0; i < options->tokens.count; i++)
		allow_bytes(asker, options->tokens.items[i]);
}

void asker_finish(struct asker *asker)
{
	free(asker->memory);
	buffer_finish(&asker->scratch);
}

void asker_shun(struct asker *asker, struct bytes text)
{
	asker->shunned[asker->shunned_count++ % MAX_SHUNNED] = snippet_of(text);
}

bool asker_allows(const struct asker *asker, struct bytes text)
{
	for (size_t i = 0; asker->has_forbidden && i < text.size; i++)
		if (asker->forbidden[text.data[i]])
			return false;
	return text.size <= asker->room;
}

static bool is_shunned(const struct asker *asker, struct bytes text)
{
	if (asker->hangs <= FREE_HANGS + asker->runs / RUNS_PER_HANG)
		return false;
	for (size_t i = 0; i < size_min(asker->shunned_count, MAX_SHUNNED); i++)
		if (bytes_contain(text, snippet_view(&asker->shunned[i])))
			return true;
	return false;
}

bool asker_would_run(const struct asker *asker, struct bytes text)
{
	return !asker->stopped && asker_allows(asker, text) && !is_shunned(asker, text);
}

static bool recall(const struct asker *asker, uint64_t hash, struct answer *answer)
{
	const struct memory_slot *slot = &asker->memory[hash % MEMORY_SLOTS];
	if (!slot->used || slot->check != hash >> 32)
		return false;
	*answer = (struct answer){
		.signature = slot->signature,
		.index = slot->index > LARGEST_REMEMBERED_INDEX ? NO_INDEX : slot->index,
		.kind = slot->kind,
		.is_slow = slot->is_slow,
	};
	return true;
}

static void remember(struct asker *asker, uint64_t hash, struct answer answer)
{
	asker->memory[hash % MEMORY_SLOTS] = (struct memory_slot){
		.check = (uint32_t)(hash >> 32),
		.signature = answer.signature,
		.index = (uint16_t)size_min(answer.index, LARGEST_REMEMBERED_INDEX + 1),
		.kind = answer.kind,
		.used = true,
		.is_slow = answer.is_slow,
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
		.fresh = true,
	};
}

void asker_add_prefix(const struct asker *asker, struct bytes *texts, size_t count,
                      struct buffer *storage)
{
	struct bytes prefix = asker->setup->options.prefix;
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

static void run_round(struct asker *asker, struct slate *slate, const struct round *round)
{
	const struct search_setup *setup = asker->setup;
	struct bytes inputs[SEARCH_BATCH];
	struct verdict verdicts[SEARCH_BATCH];
	for (size_t i = 0; i < round->count; i++)
		inputs[i] = slate_text(slate, round->places[i]);
	asker_add_prefix(asker, inputs, round->count, &asker->scratch);
	if (!setup->validator.validate(setup->validator.context, inputs, round->count, verdicts)) {
		asker->stopped = true;
		return;
	}
	for (size_t i = 0; i < round->count; i++) {
		struct answer answer = answer_of(&verdicts[i], setup->options.prefix.size);
		slate->items[round->places[i]].answer = answer;
		remember(asker, round->hashes[i], answer);
		asker->runs++;
		asker->long_bytes += inputs[i].size - size_min(inputs[i].size, LONG_INPUT_BYTES);
		asker->has_slow_runs |= answer.is_slow;
		asker->hangs += answer.kind == VERDICT_HANG;
		asker->crashes += answer.kind == VERDICT_CRASH;
		if (!asker->quiet)
			asker->observer.observe(asker->observer.context,
			                        slate_text(slate, round->places[i]), answer,
			                        &verdicts[i]);
	}
}

static void ask_range(struct asker *asker, struct slate *slate, size_t start, size_t end)
{
	uint64_t hashes[SEARCH_BATCH];
	for (size_t i = start; i < end; i++) {
		hashes[i - start] = bytes_hash(slate_text(slate, i), 0);
		__builtin_prefetch(&asker->memory[hashes[i - start] % MEMORY_SLOTS]);
	}
	bool is_repeat[SEARCH_BATCH] = { false };
	uint64_t in_round[SEARCH_BATCH] = { 0 }; /* catches most repeats within it */
	struct round round;
	round.count = 0;
	for (size_t i = start; i < end; i++) {
		struct answer *answer = &slate->items[i].answer;
		struct bytes text = slate_text(slate, i);
		*answer = refusal;
		if (asker->stopped || !asker_allows(asker, text) ||
		    recall(asker, hashes[i - start], answer))
			continue;
		if (is_shunned(asker, text)) {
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
		run_round(asker, slate, &round);
	for (size_t i = start; i < end; i++)
		if (is_repeat[i - start])
			recall(asker, hashes[i - start], &slate->items[i].answer);
}

void asker_ask(struct asker *asker, struct slate *slate)
{
	asker->questions += slate->count;
	for (size_t start = 0; start < slate->count; start += SEARCH_BATCH)
		ask_range(asker, slate, start, size_min(start + SEARCH_BATCH, slate->count));
}

void asker_ask_quietly(struct asker *asker, struct slate *slate)
{
	asker->quiet = true;
	asker_ask(asker, slate);
	asker->quiet = false;
}

struct answer asker_ask_one(struct asker *asker, struct bytes before, struct bytes middle,
                            struct bytes after)
{
	struct slate slate = { 0 };
	slate_add(&slate, before, middle, after, 0);
	asker_ask(asker, &slate);
	struct answer answer = slate_answer(&slate, 0);
	slate_finish(&slate);
	return answer;
}

struct answer asker_recall(struct asker *asker, struct bytes start, struct bytes end)
{
	struct buffer *text = &asker->scratch;
	text->size = 0;
	buffer_append(text, start);
	buffer_append(text, end);
	struct answer answer = refusal;
	recall(asker, bytes_hash(buffer_view(text), 0), &answer);
	return answer;
}
