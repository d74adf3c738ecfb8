/* checksums.h: the sites that compare a stored value with a computed one, and how to mend an input
 * that fails there. A field that holds the input's size counts as one. */
#pragma once
#include "base/observer.h"
#include "search/solver/fields.h"

#define MAX_CHECKSUMS 16

struct checksum {
	uint32_t site;
	uint8_t stored_side; /* the operand that stands in the input */
	struct field_format format;
	uint64_t bias; /* what the target adds to the field before it compares */
	size_t place;  /* of the field, plus one, if it is known to stay put */
};

/* All zeros knows none. */
struct checksums {
	struct checksum items[MAX_CHECKSUMS];
	size_t count;
	uint32_t exempt_site; /* plus one; it is left to fail */
};

/* One input on its way to being mended. Set `near` to where it was changed, and the rest to zero.
 */
struct mending {
	size_t near;
	size_t failure;  /* the place in the trace of the comparison last worked on, plus one */
	size_t attempts; /* at that one */
	size_t written_at;
	uint64_t replaced;
	struct field_format format;
};

/* Replaces what is known of the same site. */
void checksums_add(struct checksums *checksums, struct checksum checksum);

bool checksums_know(const struct checksums *checksums, uint32_t site);

bool checksums_are_in(const struct checksums *checksums, const struct trace *trace);

/* The place of the first checksum that fails and could be written, or the trace's count. */
size_t checksums_first_failure(const struct checksums *checksums, const struct trace *trace);

/* Writes the computed value where the stored one may be. If the last guess at that place did not
 * help, takes it back first. False if there is nothing to mend, or nowhere left to try; otherwise
 * the text is to be traced again. */
bool checksums_mend(const struct checksums *checksums, const struct trace *trace, uint8_t *text,
                    size_t size, struct mending *mending);
