/* visit.h: the asking of every symbol at one place, and where it leads. Private to the survey move.
 */
#pragma once
#include "base/ascii.h"
#include "search/knowledge/knowledge.h"
#include "search/moves/landmarks.h"
#include "search/moves/name_bytes.h"

#define FEW_WAYS_ON 3

/* Kinds of key in struct survey's `tested`. */
enum {
	TESTED_OPERATOR = 1,
	TESTED_OBJECTION,
	TESTED_FREE_TEXT,
	TESTED_CONTEXT
};

struct survey {
	struct landmarks landmarks;
	struct name_byte_tests name_byte_tests;
	struct hash_map tested;
	size_t symbols_due; /* at the landmarks */
	uint64_t symbols_due_since;
	size_t count;
	bool met_space;
	bool kin_are_stale;
};

/* One survey. The slate's first candidate is the prefix itself. */
struct visit {
	struct knowledge *knowledge;
	struct vocabulary *vocabulary;
	struct survey *survey;
	struct slate *slate;
	struct place *place;
	struct bytes text;
	struct context context;
	struct answer answers[MAX_SYMBOLS];
	size_t ways_on;
	bool is_new;
	bool is_suspect; /* no space may follow, though one often may after its last symbol */
	bool is_deferred;
	bool takes_any_keyword;
};

static inline bool is_white(const struct symbol *symbol)
{
	return symbol->blank || is_space(symbol->text.data[0]);
}

/* Asks the symbols from `first` on, or only those that no other speaks for, and sums up the
 * answers. */
void visit_ask_symbols(struct visit *visit, size_t first, bool only_spokesmen);

/* Whether so many of the symbols of that kind that were just asked are viable. */
bool visit_takes_share(const struct visit *visit, enum symbol_kind kind, size_t percent);

/* Offers the frontier what was just asked and is viable. */
void visit_offer_followers(struct visit *visit);

/* A word that nothing may follow may be a field of fixed width that is not yet full. */
void visit_lengthen_field(struct visit *visit);
