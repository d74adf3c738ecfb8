/* The tables have no names in a stripped file, so they are found by their shape.
 *
 * A move from state s on byte class c is at i = base[s] + c: it leads to next[i] if check[i] is s.
 * Otherwise it is the move of the state fallback[s]. The last state means "stuck", and its row ends
 * both next and check. Fallbacks past it hold moves that many states share, which spell no keyword.
 */
#include "lexicon/scanner_tables.h"

#include "base/alloc.h"
#include "base/ascii.h"
#include <stdlib.h>

#define FEWEST_CLASSES 6
#define BYTE_VALUES 256
#define MAX_CANDIDATES 64       /* in a section, as each costs a search of its surroundings */
#define SURROUNDINGS (256 << 9) /* entries on each side of next, in which the others lie */
#define MAX_FALLBACKS 16
#define PATHS_PER_STATE 3 /* that are followed on */
#define DOUBT_PART_OF_A_TOKEN 7

struct scanner {
	struct bytes section;
	size_t width;             /* of an entry, in bytes */
	size_t start, end;        /* the surroundings */
	size_t next, check, base; /* where the tables start. Places are counted in entries */
	size_t fallback;          /* likewise; 0 if it was not found */
	size_t first_inner_state; /* those before it are start states */
	size_t stuck;
	size_t stuck_row;
	size_t class_count;
	uint8_t spellings[BYTE_VALUES + 1]; /* of each class; 0 if it has no graphic byte */
};

struct scanner_state {
	size_t paths; /* that have reached it */
	bool leads_on;
};

struct state_path {
	uint8_t text[WORDS_MAX_SIZE];
	uint8_t size;
	bool is_followed;
	size_t state;
};

static size_t entry_at(const struct scanner *scanner, size_t place)
{
	uint16_t narrow = 0;
	uint32_t wide = 0;
	if ((place + 1) * scanner->width > scanner->section.size)
		return 0;
	if (scanner->width == sizeof narrow)
		memcpy(&narrow, scanner->section.data + place * sizeof narrow, sizeof narrow);
	else
		memcpy(&wide, scanner->section.data + place * sizeof wide, sizeof wide);
	return narrow | wide;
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
	    scanner->stuck_row < scanner->class_count || scanner->first_inner_state % 2 == 0 ||
	    stuck > UINT16_MAX)
		return false;
	for (size_t place = start; place < end; place++)
		if (entry_at(scanner, place) > stuck)
			return false;
	scanner->start = start - size_min(start, SURROUNDINGS);
	scanner->end = size_min(end + SURROUNDINGS, scanner->section.size / scanner->width);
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

/* Each state but the stuck one falls back on an earlier state, or on that or one past it. */
static bool is_fallback(const struct scanner *scanner, size_t place)
{
	if (entry_at(scanner, place) != 0 || entry_at(scanner, place + scanner->stuck) != 0)
		return false;
	for (size_t state = 1; state < scanner->stuck; state++) {
		size_t other = entry_at(scanner, place + state);
		if (other == 0 || (other >= state && other < scanner->stuck) ||
		    other > 2 * scanner->stuck)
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
	return are_classes(scanner, place * scanner->width, 1);
}

static bool are_wide_classes(const struct scanner *scanner, size_t place)
{
	return are_classes(scanner, place * scanner->width, sizeof(uint32_t));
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
		size_t class = scanner->section.data[place * scanner->width + byte * width];
		uint8_t *spelling = &scanner->spellings[class];
		if (!*spelling || (is_lower(byte) && !is_lower(*spelling)))
			*spelling = byte;
	}
	return width > 0;
}

/* 0 if the state has no move on that class but one that many share. */
static size_t move_from(const struct scanner *scanner, size_t state, size_t class)
{
	for (size_t left = MAX_FALLBACKS; left > 0 && state > 0 && state < scanner->stuck; left--) {
		size_t move = entry_at(scanner, scanner->base + state) + class;
		size_t target = entry_at(scanner, scanner->next + move);
		if (entry_at(scanner, scanner->check + move) == state)
			return target < scanner->stuck ? target : 0;
		state = scanner->fallback ? entry_at(scanner, scanner->fallback + state) : 0;
	}
	return 0;
}

/* Whether only this class, and perhaps one before it for the other case, makes that move. */
static bool is_spelled_out(const size_t *targets, size_t class_count, size_t class)
{
	size_t alike = 0;
	for (size_t other = 1; other <= class_count; other++)
		alike += targets[other] != targets[class] ? 0 : other > class ? 2 : 1;
	return alike <= 2;
}

/* Lists the shortest text that leads to each state, and the others that are spelled out, since
 * keywords that share a rule end in one state. Later classes go first, so that a scanner that
 * ignores case is spelled in lower case. Returns how many. */
static size_t list_paths(const struct scanner *scanner, struct scanner_state *states,
                         struct state_path *paths, size_t limit)
{
	size_t count = 0;
	for (size_t start = 1; start < scanner->first_inner_state; start++) {
		states[start].paths = PATHS_PER_STATE;
		paths[count++] = (struct state_path){ .is_followed = true, .state = start };
	}
	for (const struct state_path *from = paths; from < paths + count; from++) {
		size_t targets[BYTE_VALUES + 1];
		if (!from->is_followed || from->size == WORDS_MAX_SIZE)
			continue;
		for (size_t class = 1; class <= scanner->class_count; class ++)
			targets[class] = move_from(scanner, from->state, class);
		for (size_t class = scanner->class_count; class > 0 && count < limit; class --) {
			struct scanner_state *to = &states[targets[class]];
			if (!targets[class] || targets[class] == from->state ||
			    !scanner->spellings[class] ||
			    (to->paths > 0 &&
			     !is_spelled_out(targets, scanner->class_count, class)))
				continue;
			states[from->state].leads_on |= to->paths == 0;
			struct state_path *path = &paths[count++];
			*path = *from;
			path->text[path->size++] = scanner->spellings[class];
			path->state = targets[class];
			path->is_followed = to->paths++ < PATHS_PER_STATE;
		}
	}
	return count;
}

static void add_tokens(const struct scanner *scanner, int doubt, struct guesses *guesses)
{
	size_t limit = 2 * PATHS_PER_STATE * scanner->stuck;
	struct scanner_state *states = alloc_zeroed(scanner->stuck, sizeof *states);
	struct state_path *paths = alloc_zeroed(limit, sizeof *paths);
	for (size_t i = 0, count = list_paths(scanner, states, paths, limit); i < count; i++)
		guesses_add_token(
			guesses, (struct bytes){ paths[i].text, paths[i].size },
			doubt + (states[paths[i].state].leads_on ? DOUBT_PART_OF_A_TOKEN : 0));
	free(paths);
	free(states);
}

static void read_tables(struct bytes section, size_t width, int doubt, struct guesses *guesses)
{
	struct scanner scanner = { .section = section, .width = width };
	size_t candidates = 0;
	size_t count = section.size / width;
	for (size_t start = 0, end = 1; start < count && candidates < MAX_CANDIDATES;
	     start = end++) {
		while (entry_at(&scanner, end) != 0)
			end++;
		if (end - start < 2 * FEWEST_CLASSES || !take_as_next(&scanner, start, end))
			continue;
		candidates++;
		if (!find_table(&scanner, is_check, &scanner.check) ||
		    !find_table(&scanner, is_base, &scanner.base) || !find_spellings(&scanner))
			continue;
		if (!find_table(&scanner, is_fallback, &scanner.fallback))
			scanner.fallback = 0;
		add_tokens(&scanner, doubt, guesses);
	}
}

void scanner_tables_read(struct bytes section, int doubt, struct guesses *guesses)
{
	read_tables(section, sizeof(uint16_t), doubt, guesses);
	read_tables(section, sizeof(uint32_t), doubt, guesses);
}
