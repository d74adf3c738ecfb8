#include "repair/proposals.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/word.h"

/* A score is the number of odd strings that an edit removes, less these. */
#define PER_DOUBLED_DISTANCE 1
#define PER_DOUBLED_RANK 2 /* among the bytes for one place, so that no place crowds others out */
#define FOR_ANOTHER_SIZE 2
#define FOR_A_FOREIGN_BYTE 4

/* Within the first distance every byte is tried, and within the second those that fit both
 * neighbours. Both are in bytes for each proposal wanted. */
#define NEAR_PER_PROPOSAL (1.0 / 16)
#define FAR_PER_PROPOSAL 16
#define TOKEN_PLACES 8
#define REMOVAL_PLACES 6 /* of each kind, on each side */

struct proposal_lister {
	struct proposals *proposals;
	const struct grams *grams;
	const struct fault *fault;
};

void proposals_finish(struct proposals *proposals)
{
	free(proposals->items);
}

static void add(struct proposals *proposals, struct edit edit, int score)
{
	proposals->items = alloc_reserve(proposals->items, &proposals->capacity,
	                                 proposals->count + 1, sizeof *proposals->items);
	proposals->items[proposals->count++] = (struct proposal){ edit, score };
}

static int doublings(size_t number)
{
	return 63 - __builtin_clzll(number + 1);
}

/* A total order, so that the result does not depend on the C library. */
static int likelier_first(const void *first, const void *second)
{
	const struct proposal *a = first, *b = second;
	if (a->score != b->score)
		return a->score > b->score ? -1 : 1;
	if (a->edit.start != b->edit.start)
		return a->edit.start > b->edit.start ? -1 : 1;
	if (a->edit.end != b->edit.end)
		return a->edit.end > b->edit.end ? -1 : 1;
	if (a->edit.text.size != b->edit.text.size)
		return a->edit.text.size > b->edit.text.size ? -1 : 1;
	return a->edit.text.size ? memcmp(a->edit.text.data, b->edit.text.data, a->edit.text.size)
	                         : 0;
}

static void sort_from(struct proposals *proposals, size_t first)
{
	if (proposals->count > first)
		qsort(proposals->items + first, proposals->count - first, sizeof *proposals->items,
		      likelier_first);
}

static bool fits(const struct grams *grams, struct bytes text, struct edit edit, size_t byte)
{
	return (edit.start == 0 || grams->has_pair[text.data[edit.start - 1]][byte]) &&
	       (edit.end == text.size || grams->has_pair[byte][text.data[edit.end]]);
}

/* Puts each byte in place of the stretch, which is one byte or none. */
static void add_bytes(const struct proposal_lister *lister, struct edit edit, int base,
                      bool is_near)
{
	const struct grams *grams = lister->grams;
	struct proposals *proposals = lister->proposals;
	struct bytes text = lister->fault->text;
	size_t first = proposals->count;
	int oddness = grams_oddness(grams, text, edit.start, edit.end);
	for (size_t byte = 0; byte <= UINT8_MAX && (is_near || oddness > 0); byte++) {
		bool is_own = grams->has_byte[byte];
		if ((edit.end > edit.start && byte == text.data[edit.start]) ||
		    !(is_near ? is_own || byte < 0x80 : is_own && fits(grams, text, edit, byte)))
			continue;
		edit.text = (struct bytes){ &proposals->every_byte[byte], 1 };
		int gain = oddness - grams_oddness_after(grams, text, edit);
		if (is_near || gain > 0)
			add(proposals, edit, base + gain - (is_own ? 0 : FOR_A_FOREIGN_BYTE));
	}
	sort_from(proposals, first);
	for (size_t i = first; i < proposals->count; i++)
		proposals->items[i].score -= PER_DOUBLED_RANK * doublings(i - first);
}

static void add_byte_edits(const struct proposal_lister *lister, size_t at, size_t near)
{
	struct bytes text = lister->fault->text;
	size_t end = lister->fault->end, distance = at < end ? end - 1 - at : at - end + 1;
	int base = -PER_DOUBLED_DISTANCE * doublings(distance);
	add_bytes(lister, (struct edit){ at, at, { 0 } }, base - FOR_ANOTHER_SIZE, distance < near);
	if (at == text.size)
		return;
	struct edit removal = { at, at + 1, { 0 } };
	add_bytes(lister, removal, base, distance < near);
	int gain = grams_oddness(lister->grams, text, at, at + 1) -
	           grams_oddness_after(lister->grams, text, removal);
	if (distance < near || gain > 0)
		add(lister->proposals, removal, base + gain - 2 * FOR_ANOTHER_SIZE);
}

static bool is_token_edge(struct bytes text, size_t at)
{
	return at == 0 || at == text.size ||
	       (word_boundary(text, at) == at &&
	        !(is_space(text.data[at - 1]) && is_space(text.data[at])));
}

static bool is_line_start(struct bytes text, size_t at)
{
	return at == 0 || at == text.size || text.data[at - 1] == '\n';
}

static void add_tokens(const struct proposal_lister *lister)
{
	const struct fault *fault = lister->fault;
	for (size_t at = fault->end + 1, places = 0; at-- > 0 && places < TOKEN_PLACES;) {
		if (!is_token_edge(fault->text, at))
			continue;
		for (size_t i = 0; i < fault->tokens->count; i++)
			add(lister->proposals, (struct edit){ at, at, fault->tokens->items[i] },
			    -PER_DOUBLED_DISTANCE * doublings(places) -
			            PER_DOUBLED_RANK * doublings(i));
		places++;
	}
}

void proposals_list_small(struct proposals *proposals, const struct grams *grams,
                          const struct fault *fault, size_t most)
{
	const struct proposal_lister lister = { proposals, grams, fault };
	proposals->count = 0;
	for (size_t byte = 0; byte <= UINT8_MAX; byte++)
		proposals->every_byte[byte] = (uint8_t)byte;
	for (size_t at = fault->end - size_min(fault->end, most * FAR_PER_PROPOSAL);
	     at <= size_min(fault->end + 1, fault->text.size); at++)
		add_byte_edits(&lister, at, (size_t)((double)most * NEAR_PER_PROPOSAL));
	add_tokens(&lister);
	sort_from(proposals, 0);
	proposals->count = size_min(proposals->count, most);
}

/* Where a run of bytes that are not text starts or ends. */
static bool is_garbage_edge(struct bytes text, size_t at)
{
	if (at == 0 || at == text.size)
		return true;
	uint8_t before = text.data[at - 1], after = text.data[at];
	return (is_graphic(before) || is_space(before)) != (is_graphic(after) || is_space(after));
}

struct places {
	size_t items[3 * (REMOVAL_PLACES + 64)];
	size_t count;
};

/* The nearest few places of each kind, and then ever fewer of the further ones. */
static void list_places(struct places *places, struct bytes text, size_t from, bool goes_back)
{
	static bool (*const kinds[])(struct bytes, size_t) = { is_token_edge, is_line_start,
		                                               is_garbage_edge };
	size_t seen[COUNT_OF(kinds)] = { 0 }, wanted[COUNT_OF(kinds)] = { 0 };
	for (size_t at = from; at <= text.size && places->count < COUNT_OF(places->items);
	     at = goes_back ? at - 1 : at + 1) {
		bool is_wanted = false;
		for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
			if (!kinds[kind](text, at) || seen[kind]++ < wanted[kind])
				continue;
			is_wanted = true;
			wanted[kind] += 1 + wanted[kind] / REMOVAL_PLACES * 2;
		}
		if (is_wanted)
			places->items[places->count++] = at;
	}
}

void proposals_list_removals(struct proposals *proposals, const struct fault *fault, size_t most)
{
	struct places starts = { .count = 0 }, ends = { .count = 0 };
	list_places(&starts, fault->text, fault->end - (fault->end > 0), true);
	list_places(&ends, fault->text, fault->end - (fault->end > 0), false);
	proposals->count = 0;
	/* Near places come first, whatever the size, or a long removal would never be reached. */
	for (size_t sum = 0; sum < starts.count + ends.count && proposals->count < most; sum++)
		for (size_t i = 0; i <= sum / 4 && i < starts.count; i++) {
			size_t start = starts.items[i], k = sum - 4 * i;
			if (k < ends.count && ends.items[k] > start + 1)
				add(proposals, (struct edit){ start, ends.items[k], { 0 } },
				    -(int)(ends.items[k] - start));
		}
	sort_from(proposals, 0);
}
