#include "grammar/learn/automaton.h"

#include <stdlib.h>

#include "base/alloc.h"

#define MAX_ENDINGS 64 /* the bits of a row */
#define TESTS_PER_ROUND 1500
#define MAX_SAMPLE_BYTES 200

/* Two texts lead to one state if the same endings make members of them. */
struct table {
	struct automaton *automaton;
	struct teacher teacher;
	struct bytes_list endings;
	struct bytes_list access; /* by state: the text that stands for it */
	uint64_t rows[AUTOMATON_MAX_STATES];
	bool over;
};

/* Orders the bytes so that states are stood for by texts that are unlikely to be special. */
static uint8_t plain_byte(unsigned rank)
{
	static const uint8_t swaps[][2] = { { 0, 'v' }, { 1, '1' }, { 2, 'V' }, { 3, 'a' } };
	for (size_t i = 0; i < COUNT_OF(swaps); i++) {
		if (rank == swaps[i][0])
			return swaps[i][1];
		if ((uint8_t)(rank + ' ') == swaps[i][1])
			return (uint8_t)(swaps[i][0] + ' ');
	}
	return (uint8_t)(rank + ' ');
}

static uint8_t run(const struct automaton *automaton, struct bytes text)
{
	uint8_t state = AUTOMATON_START;
	for (size_t i = 0; i < text.size; i++)
		state = automaton->next[state][text.data[i]];
	return state;
}

size_t automaton_match(const struct automaton *automaton, struct bytes text)
{
	size_t longest = 0;
	uint8_t state = AUTOMATON_START;
	for (size_t i = 0; i < text.size && state != AUTOMATON_DEAD; i++) {
		state = automaton->next[state][text.data[i]];
		if (automaton->accepting[state])
			longest = i + 1;
	}
	return longest;
}

/* By state, the bytes that it takes to be accepted; AUTOMATON_MAX_STATES if it cannot be. */
static void measure_distances(const struct automaton *automaton, uint8_t *distances)
{
	for (size_t state = 0; state < AUTOMATON_MAX_STATES; state++)
		distances[state] = automaton->accepting[state] ? 0 : AUTOMATON_MAX_STATES;
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t state = AUTOMATON_START; state < automaton->state_count; state++) {
			for (unsigned byte = 0; byte < BYTE_VALUES; byte++) {
				uint8_t through = distances[automaton->next[state][byte]] + 1;
				changed |= through < distances[state];
				distances[state] = (uint8_t)size_min(distances[state], through);
			}
		}
	}
}

static void finish_plainly(const struct automaton *automaton, uint8_t state, struct buffer *text)
{
	uint8_t distances[AUTOMATON_MAX_STATES];
	measure_distances(automaton, distances);
	while (distances[state] > 0 && distances[state] < AUTOMATON_MAX_STATES) {
		unsigned rank = 0;
		while (distances[automaton->next[state][plain_byte(rank)]] >= distances[state])
			rank++;
		buffer_append_byte(text, plain_byte(rank));
		state = automaton->next[state][plain_byte(rank)];
	}
}

void automaton_plainest(const struct automaton *automaton, struct buffer *text)
{
	finish_plainly(automaton, AUTOMATON_START, text);
}

/* Stopping counts as going to the dead state. */
static uint8_t pick_successor(const struct automaton *automaton, uint8_t state, struct rng *rng)
{
	uint64_t successors = 0;
	for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
		successors |= UINT64_C(1) << automaton->next[state][byte];
	successors = (successors & ~UINT64_C(1)) | automaton->accepting[state];
	if (!successors)
		return AUTOMATON_DEAD;
	for (size_t skip = rng_below(rng, (size_t)__builtin_popcountll(successors)); skip; skip--)
		successors &= successors - 1;
	return (uint8_t)__builtin_ctzll(successors);
}

void automaton_sample(const struct automaton *automaton, struct rng *rng, struct buffer *text)
{
	uint8_t state = AUTOMATON_START;
	for (size_t size = 0; size < MAX_SAMPLE_BYTES; size++) {
		uint8_t successor = pick_successor(automaton, state, rng);
		if (successor == AUTOMATON_DEAD)
			return;
		uint8_t byte;
		do
			byte = (uint8_t)rng_next(rng);
		while (automaton->next[state][byte] != successor);
		buffer_append_byte(text, byte);
		state = successor;
	}
	finish_plainly(automaton, state, text);
}

/* Release with free. */
static bool *classify(struct table *table, const struct bytes_list *texts)
{
	bool *members = alloc_zeroed(texts->count + 1, sizeof *members);
	table->over |= !table->teacher.classify(table->teacher.context, texts, members);
	return members;
}

static void add_joined(struct bytes_list *texts, struct bytes head, struct bytes tail)
{
	struct buffer text = { 0 };
	buffer_append(&text, head);
	buffer_append(&text, tail);
	bytes_list_add(texts, buffer_view(&text));
	buffer_finish(&text);
}

static uint8_t state_with_row(struct table *table, uint64_t row, struct bytes access)
{
	struct automaton *automaton = table->automaton;
	size_t state = AUTOMATON_START + 1;
	while (state < automaton->state_count && table->rows[state] != row)
		state++;
	if (row == 0 || state == AUTOMATON_MAX_STATES)
		return AUTOMATON_DEAD;
	if (state == automaton->state_count) {
		automaton->state_count++;
		automaton->accepting[state] = row & 1;
		table->rows[state] = row;
		bytes_list_add(&table->access, access);
	}
	return (uint8_t)state;
}

static void find_successors(struct table *table, size_t state)
{
	struct bytes_list heads = { 0 }, texts = { 0 };
	size_t width = table->endings.count;
	for (unsigned rank = 0; rank < BYTE_VALUES; rank++) {
		uint8_t byte = plain_byte(rank);
		add_joined(&heads, table->access.items[state], (struct bytes){ &byte, 1 });
		for (size_t i = 0; i < width; i++)
			add_joined(&texts, heads.items[rank], table->endings.items[i]);
	}
	bool *members = classify(table, &texts);
	for (unsigned rank = 0; rank < BYTE_VALUES; rank++) {
		uint64_t row = 0;
		for (size_t i = 0; i < width; i++)
			row |= (uint64_t)members[rank * width + i] << i;
		table->automaton->next[state][plain_byte(rank)] =
			state_with_row(table, row, heads.items[rank]);
	}
	free(members);
	bytes_list_finish(&texts);
	bytes_list_finish(&heads);
}

static void drop_dead_ends(struct automaton *automaton)
{
	uint8_t distances[AUTOMATON_MAX_STATES];
	measure_distances(automaton, distances);
	for (size_t state = 0; state < automaton->state_count; state++)
		for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
			if (distances[automaton->next[state][byte]] == AUTOMATON_MAX_STATES)
				automaton->next[state][byte] = AUTOMATON_DEAD;
}

static void build(struct table *table)
{
	*table->automaton = (struct automaton){ .state_count = AUTOMATON_START + 1 };
	bytes_list_finish(&table->access);
	while (table->access.count < table->automaton->state_count)
		bytes_list_add(&table->access, (struct bytes){ 0 });
	for (size_t state = AUTOMATON_START; state < table->automaton->state_count; state++)
		find_successors(table, state);
	drop_dead_ends(table->automaton);
}

static bool add_ending(struct table *table, struct bytes ending)
{
	for (size_t i = 0; i < table->endings.count; i++)
		if (bytes_equal(table->endings.items[i], ending))
			return false;
	if (table->endings.count == MAX_ENDINGS)
		return false;
	bytes_list_add(&table->endings, ending);
	return true;
}

/* After Rivest and Schapire: swap ever more of the text for what stands for its state. Where the
 * answer changes, the rest of the text tells two states apart. */
static bool learn_from(struct table *table, struct bytes mistake)
{
	struct bytes_list texts = { 0 };
	for (size_t at = 0; at <= mistake.size; at++) {
		uint8_t state = run(table->automaton, bytes_slice(mistake, 0, at));
		if (state == AUTOMATON_DEAD)
			break;
		add_joined(&texts, table->access.items[state],
		           bytes_slice(mistake, at, mistake.size));
	}
	bool *members = classify(table, &texts);
	size_t at = 1;
	while (at < texts.count && members[at] == members[0])
		at++;
	free(members);
	bytes_list_finish(&texts);
	return at <= mistake.size && add_ending(table, bytes_slice(mistake, at, mistake.size));
}

/* Samples, which should be members, and crosses of two, which may turn out to be. */
static void make_tests(const struct table *table, struct rng *rng, struct bytes_list *tests)
{
	struct buffer first = { 0 }, second = { 0 };
	for (size_t i = 0; i < TESTS_PER_ROUND; i++) {
		first.size = second.size = 0;
		automaton_sample(table->automaton, rng, &first);
		if (i % 2) {
			automaton_sample(table->automaton, rng, &second);
			first.size = rng_below(rng, first.size + 1);
			for (size_t at = rng_below(rng, second.size + 1); at < second.size; at++)
				buffer_append_byte(&first, second.data[at]);
		}
		bytes_list_add(tests, buffer_view(&first));
	}
	buffer_finish(&first);
	buffer_finish(&second);
}

static int by_size(const void *a, const void *b)
{
	const struct bytes *first = a, *second = b;
	if (first->size != second->size)
		return first->size < second->size ? -1 : 1;
	return memcmp(first->data, second->data, first->size);
}

static bool refine(struct table *table, struct rng *rng)
{
	struct bytes_list tests = { 0 };
	make_tests(table, rng, &tests);
	qsort(tests.items, tests.count, sizeof *tests.items, by_size);
	bool *members = classify(table, &tests);
	bool refined = false;
	for (size_t i = 0; i < tests.count && !refined && !table->over; i++) {
		struct bytes test = tests.items[i];
		refined = members[i] != table->automaton->accepting[run(table->automaton, test)] &&

		          learn_from(table, test);
	}
	free(members);
	bytes_list_finish(&tests);
	return refined;
}

void automaton_learn(struct automaton *automaton, struct teacher teacher,
                     const struct bytes_list *endings, struct rng *rng)
{
	struct table table = { .automaton = automaton, .teacher = teacher };
	add_ending(&table, (struct bytes){ 0 });
	for (size_t i = 0; i < endings->count; i++)
		add_ending(&table, endings->items[i]);
	do
		build(&table);
	while (automaton->state_count < AUTOMATON_MAX_STATES && refine(&table, rng));
	bytes_list_finish(&table.endings);
	bytes_list_finish(&table.access);
}
