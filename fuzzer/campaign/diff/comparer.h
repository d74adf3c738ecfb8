/* comparer.h: put candidates to both targets, and save one minimised and confirmed input for each
 * way in which they disagree. */
#pragma once
#include "campaign/diff/candidates.h"
#include "campaign/diff/grouping.h"
#include "campaign/hub.h"

struct comparer {
	struct hub *hub;
	struct side sides[SIDES];
	struct hash_map shortest;   /* by disagreement_key, the size of the last suspect, plus 1 */
	struct hash_map strays;     /* by input, what disagreement_find_stray gave, plus 1 */
	struct bytes_list suspects; /* differences that may be new */
	struct bytes_list agreed;   /* accepted by both, and with turns still to be learned */
};

/* Borrows all three. The oracles have their adapters. */
void comparer_init(struct comparer *comparer, struct hub *hub, struct oracle *first,
                   struct oracle *second);

/* Accepts all zeros. */
void comparer_finish(struct comparer *comparer);

/* Tries a batch of the candidates from one side. Appends to `kept` those that its search kept and
 * that both targets accept. */
void comparer_try(struct comparer *comparer, size_t source, struct candidates *candidates,
                  struct bytes_list *kept);

/* Settles the shortest suspect, of which there must be one. */
void comparer_examine(struct comparer *comparer);

/* Settles suspects as the campaign ends, but hardly past its time limit. */
void comparer_drain(struct comparer *comparer);
