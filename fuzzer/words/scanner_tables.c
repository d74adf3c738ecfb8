/* The tables have no names in a stripped file, so they are found by their shape.
 *
 * A move from state s on byte class c is at i = base[s] + c: it leads to next[i] if check[i] is s.
 * The last state means "stuck", and its row ends both next and check. Moves that a state shares
 * with others are stored elsewhere, and are not needed: only one state leads on within a keyword.
 */
#include "words/scanner_tables.h"

#include "base/alloc.h"
#include "base/ascii.h"
#include "words/words.h"
#include <stdlib.h>

#define FEWEST_CLASSES 6
#define BYTE_VALUES 256
#define MAX_CANDIDATES 64       /* in a section, as each costs a search of its surroundings */
#define SURROUNDINGS (256 << 9) /* entries on each side of next, in which the others lie */
#define DOUBT_PART_OF_A_TOKEN 7

struct scanner {
	struct bytes section;
	size_t start, end;        /* the surroundings */
	size_t next, check, base; /* where the tables start. Places are counted in entries */
	size_t first_inner_state; /* those before it are start states */
	size_t stuck;
	size_t stuck_row;
	size_t class_count;
	uint8_t spellings[BYTE_VALUES + 1]; /* of each class; 0 if it has no graphic byte */
};

struct state {
	uint8_t text[WORDS_MAX_SIZE];
	uint8_t size;
	bool is_reached;
	bool leads_on;
};

static size_t entry_at(const struct scanner *scanner, size_t place)
{
	uint16_t entry = 0;
	if (place < scanner->section.size / sizeof entry)
		memcpy(&entry, scanner->section.data + place * sizeof entry, sizeof entry);
	return entry;
}

/* Next is a zero and then states. The stuck row leads to the first inner state for the end of the
 * input, and to itself for each class. */
static bool take_as_next(struct scanner *scanner, size_t start, size_t end)
{
	size_t stuck = entry_at(scanner, end - 1);
	size_t row = end - 1;
	while (row > start && entry_at(scanner, row) == stuck)
		row--;
	scanner->next = start;
	scanner->stuck = stuck;
	scanner->stuck_row = row - start;
	scanner->class_count = end - 1 - row;
	scanner->first_inner_state = entry_at(scanner, row);
	if (scanner->class_count < FEWEST_CLASSES || scanner->class_count > BYTE_VALUES ||
	    scanner->stuck_row < scanner->class_count || scanner->first_inner_state % 2 == 0)
		return false;
	for (size_t place = start; place < end; place++)
		if (entry_at(scanner, place) > stuck)
			return false;
	scanner->start = start - size_min(start, SURROUNDINGS);
	scanner->end = size_min(end + SURROUNDINGS, scanner->section.size / sizeof(uint16_t));
	return true;
}

static bool is_check(const struct scanner *scanner, size_t place)
{
	for (size_t class = 0; class <= scanner->class_count; class ++)
		if (entry_at(scanner, place + scanner->stuck_row + class) != scanner->stuck)
			return false;
	return entry_at(scanner, place) == 0;
}

static bool is_base(const struct scanner *scanner, size_t place)
{
	if (entry_at(scanner, place) != 0 ||
	    entry_at(scanner, place + scanner->stuck) != scanner->stuck_row)
		return false;
	for (size_t move = 1; move < scanner->stuck_row; move++) {
		size_t state = entry_at(scanner, scanner->check + move);
		if (state > 0 && state < scanner->stuck &&
		    move - entry_at(scanner, place + state) > scanner->class_count)
			return false;
	}
	return true;
}

/* The class of each byte, one or four bytes wide. Classes are numbered in the order of their first
 * byte, and NUL comes last. */
static bool are_classes(const struct scanner *scanner, size_t offset, size_t width)
{
	if (offset + BYTE_VALUES * width > scanner->section.size || scanner->section.data[offset])
		return false;
	size_t highest = 0;
	for (size_t byte = 1; byte < BYTE_VALUES; byte++) {
		size_t class = scanner->section.data[offset + byte * width];
		if (class == 0 || class > highest + 1)
			return false;
		highest = size_max(highest, class);
	}
	return highest == scanner->class_count || highest + 1 == scanner->class_count;
}

static bool are_narrow_classes(const struct scanner *scanner, size_t place)
{
	return are_classes(scanner, place * sizeof(uint16_t), 1);
}

static bool are_wide_classes(const struct scanner *scanner, size_t place)
{
	return are_classes(scanner, place * sizeof(uint16_t), sizeof(uint32_t));
}

/* A file may hold several scanners, so the nearest table is taken. */
static bool find_table(const struct scanner *scanner,
                       bool (*is_table)(const struct scanner *, size_t), size_t *place)
{
	size_t reach = size_max(scanner->next - scanner->start, scanner->end - scanner->next);
	for (size_t distance = 1; distance <= reach; distance++) {
		*place = scanner->next + distance;
		if (*place < scanner->end && is_table(scanner, *place))
			return true;
		*place = scanner->next - distance;
		if (distance <= scanner->next - scanner->start && is_table(scanner, *place))
			return true;
	}
	return false;
}

static bool find_spellings(struct scanner *scanner)
{
	size_t place;
	size_t width = find_table(scanner, are_narrow_classes, &place) ? 1
	               : find_table(scanner, are_wide_classes, &place) ? sizeof(uint32_t)
	                                                               : 0;
	memset(scanner->spellings, 0, sizeof scanner->spellings);
	for (uint8_t byte = '!'; width > 0 && is_graphic(byte); byte++) {
		size_t class = scanner->section.data[place * sizeof(uint16_t) + byte * width];
		uint8_t *spelling = &scanner->spellings[class];
		if (!*spelling || (is_lower(byte) && !is_lower(*spelling)))
			*spelling = byte;
	}
	return width > 0;
}

/* 0 if the state has no move of its own on that class. */
static size_t move_from(const struct scanner *scanner, size_t state, size_t class)
{
	size_t move = entry_at(scanner, scanner->base + state) + class;
	size_t target = entry_at(scanner, scanner->next + move);
	return entry_at(scanner, scanner->check + move) == state && target < scanner->stuck ? target
	                                                                                    : 0;
}

/* Gives each state the shortest text that leads to it. Later classes go first, so that a scanner
 * that ignores case is spelled in lower case. */
static void spell_states(const struct scanner *scanner, struct state *states)
{
	size_t *queue = alloc_zeroed(scanner->stuck, sizeof *queue);
	size_t queued = 0;
	for (size_t start = 1; start < scanner->first_inner_state; start++) {
		states[start].is_reached = true;
		queue[queued++] = start;
	}
	for (size_t done = 0; done < queued; done++) {
		struct state *from = &states[queue[done]];
		for (size_t class = scanner->class_count; class > 0; class --) {
			size_t target = move_from(scanner, queue[done], class);
			if (!target || states[target].is_reached || !scanner->spellings[class] ||
			    from->size == WORDS_MAX_SIZE)
				continue;
			states[target] = *from;
			states[target].text[states[target].size++] = scanner->spellings[class];
			states[target].leads_on = false;
			from->leads_on = true;
			queue[queued++] = target;
		}
	}
	free(queue);
}

static void add_tokens(const struct scanner *scanner, int doubt, struct guesses *guesses)
{
	struct state *states = alloc_zeroed(scanner->stuck, sizeof *states);
	spell_states(scanner, states);
	for (const struct state *state = states; state < states + scanner->stuck; state++)
		guesses_add_token(guesses, (struct bytes){ state->text, state->size },
		                  doubt + (state->leads_on ? DOUBT_PART_OF_A_TOKEN : 0));
	free(states);
}

void scanner_tables_read(struct bytes section, int doubt, struct guesses *guesses)
{
	struct scanner scanner = { .section = section };
	size_t candidates = 0;
	size_t count = section.size / sizeof(uint16_t);
	for (size_t start = 0, end = 1; start < count && candidates < MAX_CANDIDATES;
	     start = end++) {
		while (entry_at(&scanner, end) != 0)
			end++;
		if (end - start < 2 * FEWEST_CLASSES || !take_as_next(&scanner, start, end))
			continue;
		candidates++;
		if (find_table(&scanner, is_check, &scanner.check) &&
		    find_table(&scanner, is_base, &scanner.base) && find_spellings(&scanner))
			add_tokens(&scanner, doubt, guesses);
	}
}
