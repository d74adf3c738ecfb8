#include "grammar/learn/automaton.h"

#define MAX_ENDINGS 64 /* the bits of a row */
#define TESTS_PER_ROUND 1500
#define MAX_SAMPLE_BYTES 200
#define PLAIN_BYTES "v1Va" /* which are unlikely to be special */
#define RANKS (sizeof PLAIN_BYTES - 1 + BYTE_VALUES)

/* Two texts lead to one state if the same endings make members of them. */
struct table {
	struct automaton *automaton;
	struct teacher teacher;
	struct bytes_list endings;
	struct bytes_list access; /* by state: the text that stands for it */
	uint64_t rows[AUTOMATON_MAX_STATES];
	struct batch texts; /* the questions in hand */
};

/* The order in which bytes are chosen to stand for a state: the plain ones, then from the space on.
 */
static uint8_t plain_byte(size_t rank)
{
	size_t count = strlen(PLAIN_BYTES);
	return rank < count ? (uint8_t)PLAIN_BYTES[rank] : (uint8_t)(' ' + rank - count);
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
	for (size_t round = 0; round < automaton->state_count; round++)
		for (size_t state = AUTOMATON_START; state < automaton->state_count; state++)
			for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
				if (distances[automaton->next[state][byte]] < distances[state])
					distances[state] =
						distances[automaton->next[state][byte]] + 1;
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
	struct batch *texts = &table->texts;
	size_t width = table->endings.count;
	batch_clear(texts);
	for (size_t i = 0; i < RANKS * width; i++)
		batch_add(texts, table->access.items[state],
		          (struct bytes){ &(uint8_t){ plain_byte(i / width) }, 1 },
		          table->endings.items[i % width], 0);
	table->teacher.classify(table->teacher.context, texts);
	for (size_t rank = 0; rank < RANKS; rank++) {
		uint64_t row = 0;
		for (size_t i = 0; i < width; i++)
			row |= (uint64_t)texts->items[rank * width + i].tag << i;
		/* The first ending is empty. */
		table->automaton->next[state][plain_byte(rank)] =
			state_with_row(table, row, batch_text(texts, rank * width));
	}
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
	struct batch *texts = &table->texts;
	batch_clear(texts);
	for (size_t at = 0; at <= mistake.size; at++) {
		uint8_t state = run(table->automaton, bytes_slice(mistake, 0, at));
		if (state == AUTOMATON_DEAD)
			break;
		batch_add(texts, table->access.items[state], bytes_from(mistake, at), NO_BYTES, 0);
	}
	table->teacher.classify(table->teacher.context, texts);
	size_t at = 1;
	while (at < texts->count && texts->items[at].tag == texts->items[0].tag)
		at++;
	return at <= mistake.size && add_ending(table, bytes_from(mistake, at));
}

/* A sample, which should be a member, or a cross of two, which may turn out to be. */
static void add_test(const struct automaton *automaton, struct rng *rng, struct batch *tests)
{
	automaton_sample(automaton, rng, &tests->text);
	if (tests->count % 2) {
		struct buffer other = { 0 };
		automaton_sample(automaton, rng, &other);
		tests->text.size -= rng_below(rng, batch_open_text(tests).size + 1);
		for (size_t at = rng_below(rng, other.size + 1); at < other.size; at++)
			buffer_append_byte(&tests->text, other.data[at]);
		buffer_finish(&other);
	}
	batch_end(tests, 0);
}

/* Learns from the shortest test on which the automaton is wrong. */
static bool refine(struct table *table, struct rng *rng)
{
	const struct automaton *automaton = table->automaton;
	struct batch tests = { 0 };
	while (tests.count < TESTS_PER_ROUND)
		add_test(automaton, rng, &tests);
	table->teacher.classify(table->teacher.context, &tests);
	bool refined = false;
	for (size_t size = 1; size <= MAX_SAMPLE_BYTES && !refined; size++) {
		for (size_t i = 0; i < tests.count && !refined; i++) {
			struct bytes test = batch_text(&tests, i);
			refined =
				test.size == size &&
				tests.items[i].tag != automaton->accepting[run(automaton, test)] &&
				learn_from(table, test);
		}
	}
	batch_finish(&tests);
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
	batch_finish(&table.texts);
}
