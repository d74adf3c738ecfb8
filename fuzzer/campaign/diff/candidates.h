/* candidates.h: choose, of the inputs that one target has judged, those to put to the other. A
 * search can make inputs far faster than the other target runs, so the unusual ones go first. */
#pragma once
#include "base/hash_map.h"
#include "base/verdict.h"

enum candidate_kind {
	CANDIDATE_KEPT,         /* valid, and the search thought it worth keeping */
	CANDIDATE_NEW_VALID,    /* with two kinds of byte side by side for the first time */
	CANDIDATE_NEW_REJECTED, /* likewise, or with a new message or block */
	CANDIDATE_ANY_VALID,
	CANDIDATE_KINDS,
};

/* All zeros is empty. */
struct candidates {
	struct bytes_list waiting[CANDIDATE_KINDS];
	size_t waiting_bytes[CANDIDATE_KINDS];
	uint8_t has_pair[2][256 * 256 / 8]; /* among rejected inputs, and among valid ones */
	struct hash_map messages;
	enum candidate_kind next;
};

void candidates_finish(struct candidates *candidates);

/* Looks at an input that has been judged, and says how it would be taken; or CANDIDATE_KINDS. */
enum candidate_kind candidates_rate(struct candidates *candidates, struct bytes input,
                                    const struct verdict *verdict);

/* Takes a copy, if there is room. */
void candidates_add(struct candidates *candidates, enum candidate_kind kind, struct bytes whole);

/* Moves up to `most` inputs of one kind into the list. The kinds take turns. Gives CANDIDATE_KINDS
 * if none is waiting. */
enum candidate_kind candidates_take(struct candidates *candidates, size_t most,
                                    struct bytes_list *inputs);

bool candidates_are_waiting(const struct candidates *candidates);

/* One byte for all that most parsers treat alike: letters of one case, digits but 0, and so on. */
uint8_t candidates_kind_of_byte(uint8_t byte);
