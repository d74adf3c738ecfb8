/* curator.h: decide which valid inputs to build on, and which of those to keep. */
#pragma once
#include "search/knowledge/traits.h"

struct knowledge;

/* All zeros is a curator that has seen nothing. */
struct curator {
	struct trait_set seen;
	struct trait_set hollow; /* traits that were met in text which the target does not parse */
	struct slate pending;    /* inputs that may be new, tagged with their signatures */
	struct hash_map kept;    /* for a trait */
	struct hash_map queued;  /* those that the listener has, for any reason */
	struct hash_map signatures;
	size_t kept_for[TRAIT_KINDS];
	size_t kept_hollow;
	size_t hollow_reviews; /* that found nothing new but in such text */
	uint64_t kin_version;  /* under which the traits were last recorded */
	uint64_t recorded_at;  /* in runs */
};

void curator_finish(struct curator *curator);

/* Sets a valid input aside if it looks new. Asks the target nothing. */
void curator_notice(struct knowledge *knowledge, struct bytes text, uint32_t signature);

/* Checks, shortens and stores the inputs set aside, and tells the listener of those to keep.
 * Adds to the corpus, so earlier cuts are void. */
void curator_review(struct knowledge *knowledge);

/* Takes in an input without judging it. If already_kept, its traits are no longer new. */
void curator_adopt(struct knowledge *knowledge, struct bytes text, uint32_t signature,
                   bool already_kept);

/* Takes in a valid input that has reached a new block, to be built on more than others. */
void curator_favour(struct knowledge *knowledge, struct bytes text, uint32_t signature);

/* Tells the listener of an input to keep, unless it has heard of it. */
void curator_keep(struct knowledge *knowledge, struct bytes text, const char *reason);

bool curator_has_kept(const struct curator *curator, struct bytes text);
