#include "repair/grams.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/rng.h"

#define LONGEST 6
#define SLOTS_PER_BYTE 32 /* so that about one absent string in ten passes for present */
#define LEAST_SLOTS 65536

static const size_t lengths[] = { 1, 2, 3, 4, LONGEST };

static size_t slot_of(const struct grams *grams, const uint8_t *start, size_t length)
{
	uint64_t word = length;
	for (size_t i = 0; i < length; i++)
		word = word << 8 | start[i];
	return mix_bits(word) & grams->mask;
}

struct grams *grams_create(struct bytes file)
{
	struct grams *grams = alloc_zeroed(1, sizeof *grams);
	size_t slots = LEAST_SLOTS;
	while (slots < file.size * SLOTS_PER_BYTE)
		slots *= 2;
	grams->counts = alloc_zeroed(slots, 1);
	grams->mask = slots - 1;
	for (size_t at = 0; at < file.size; at++) {
		grams->has_byte[file.data[at]] = true;
		if (at > 0)
			grams->has_pair[file.data[at - 1]][file.data[at]] = true;
		for (size_t i = 0; i < COUNT_OF(lengths) && at + lengths[i] <= file.size; i++) {
			uint8_t *count = &grams->counts[slot_of(grams, file.data + at, lengths[i])];
			*count = *count ? 2 : 1;
		}
	}
	return grams;
}

void grams_destroy(struct grams *grams)
{
	if (grams)
		free(grams->counts);
	free(grams);
}

static int count_rare(const struct grams *grams, struct bytes text, size_t start, size_t end,
                      uint8_t most)
{
	int rare = 0;
	for (size_t i = 0; i < COUNT_OF(lengths); i++)
		for (size_t at = start - size_min(start, lengths[i] - 1);
		     at < end && at + lengths[i] <= text.size; at++)
			rare += grams->counts[slot_of(grams, text.data + at, lengths[i])] <= most;
	return rare;
}

int grams_oddness(const struct grams *grams, struct bytes text, size_t start, size_t end)
{
	return count_rare(grams, text, start, end, 1);
}

int grams_oddness_after(const struct grams *grams, struct bytes text, struct edit edit)
{
	uint8_t window[2 * LONGEST + 1];
	size_t size = 0;
	for (size_t at = edit.start - size_min(edit.start, LONGEST); at < edit.start; at++)
		window[size++] = text.data[at];
	size_t start = size;
	if (edit.text.size > 0)
		window[size++] = edit.text.data[0];
	size_t end = size;
	for (size_t at = edit.end; at < size_min(text.size, edit.end + LONGEST); at++)
		window[size++] = text.data[at];
	return count_rare(grams, (struct bytes){ window, size }, start, end, 0);
}
