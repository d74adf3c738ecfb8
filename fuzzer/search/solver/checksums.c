#include "search/solver/checksums.h"

#define MAX_ATTEMPTS 4

static const struct checksum *find(const struct checksums *checksums, uint32_t site)
{
	for (size_t i = 0; i < checksums->count; i++)
		if (checksums->items[i].site == site)
			return &checksums->items[i];
	return NULL;
}

void checksums_add(struct checksums *checksums, struct checksum checksum)
{
	const struct checksum *known = find(checksums, checksum.site);
	size_t index = known ? (size_t)(known - checksums->items) : checksums->count;
	if (index == MAX_CHECKSUMS)
		return;
	checksums->items[index] = checksum;
	checksums->count += !known;
}

bool checksums_know(const struct checksums *checksums, uint32_t site)
{
	return find(checksums, site) != NULL;
}

bool checksums_are_in(const struct checksums *checksums, const struct trace *trace)
{
	for (size_t i = 0; checksums->count > 0 && i < trace->count; i++)
		if (find(checksums, trace->comparisons[i].site))
			return true;
	return false;
}

size_t checksums_first_failure(const struct checksums *checksums, const struct trace *trace)
{
	for (size_t i = 0; checksums->count > 0 && i < trace->count; i++) {
		const struct comparison *comparison = &trace->comparisons[i];
		if (comparison->kind != COMPARISON_EQUALITY || comparison->is_constant ||
		    comparison->operands[0] == comparison->operands[1] ||
		    comparison->site + 1 == checksums->exempt_site)
			continue;
		const struct checksum *checksum = find(checksums, comparison->site);
		if (checksum && comparison->operands[!checksum->stored_side] - checksum->bias <=
		                        width_mask(checksum->format.width))
			return i;
	}
	return trace->count;
}

bool checksums_mend(const struct checksums *checksums, const struct trace *trace, uint8_t *text,
                    size_t size, struct mending *mending)
{
	size_t failure = checksums_first_failure(checksums, trace);
	if (failure == trace->count)
		return false;
	bool guessed_wrong = failure + 1 == mending->failure;
	if (guessed_wrong && mending->attempts == MAX_ATTEMPTS)
		return false;
	const struct comparison *comparison = &trace->comparisons[failure];
	const struct checksum *checksum = find(checksums, comparison->site);
	uint64_t stored = comparison->operands[checksum->stored_side] - checksum->bias;
	/* A wrong guess may have changed the sum, so the text is first traced as it was. */
	if (guessed_wrong && mending->format.width) {
		field_write(text + mending->written_at, mending->format, mending->replaced);
		mending->format.width = 0;
		return true;
	}
	mending->attempts = guessed_wrong ? mending->attempts : 0;
	mending->failure = failure + 1;

	/* A checksum mostly follows what it covers, so the search starts at the change. */
	size_t near = checksum->place ? checksum->place - 1 : mending->near;
	size_t to_pass = mending->attempts++;
	for (size_t step = 0; step < size; step++) {
		size_t at = (near + step) % size;
		if (at + checksum->format.width > size ||
		    field_read(text + at, checksum->format) != stored || to_pass-- > 0)
			continue;
		field_write(text + at, checksum->format,
		            comparison->operands[!checksum->stored_side] - checksum->bias);
		mending->written_at = at;
		mending->replaced = stored;
		mending->format = checksum->format;
		return true;
	}
	return false;
}
