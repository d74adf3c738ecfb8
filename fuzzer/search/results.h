/* results.h: what a stage has found out. The feedback takes in each result, and then every stage
 * hears of it. */
#pragma once
#include "base/bytes.h"

enum result_kind {
	/* About the lexicon. */
	RESULT_TOKEN,      /* `text` is a word or an operator */
	RESULT_QUOTED,     /* `text` opens a string or a comment, `rest` closes it, `key` escapes */
	RESULT_NAME_BYTES, /* the marks in `text` go on a name */
	RESULT_HINT,       /* there is reason to think that `text` is a token */
	RESULT_CONSTANT,   /* the target has compared the input with `text` */
	RESULT_MATCH, /* likewise, and the comparison has passed once it was written after `rest` */
	/* About the parser's states. */
	RESULT_LEAD,   /* `text` may begin a valid input, perhaps one that ends in `rest` */
	RESULT_PREFIX, /* `text` and `rest` together are valid */
	RESULT_SLOT,   /* an unknown token may belong between `text` and `rest` */
	RESULT_FRAME,  /* a whole valid input may stand between `text` and `rest` */
	RESULT_ENDING, /* `text` has finished an input, where `key` is as in endings.h */
	/* About the corpus. */
	RESULT_ROLES, /* the seed numbered `key` has been given roles for the first time */
};

struct stage_result {
	enum result_kind kind;
	struct bytes text;
	struct bytes rest;
	uint64_t key; /* of a lead, a prefix or a slot: the signature of a response there, or 0 */
	/* A token is sure, a quoted one a comment, a hint urgent, a lead has shown something new,
	 * or a slot is where no known token will do. */
	bool is_strong;
	uint16_t construct; /* of a slot: the token whose unfinished construct it is in */
	bool is_like_name;  /* a lead or a prefix ends in a word that may be a mere name */
};

/* All zeros is empty. */
struct stage_results {
	struct stage_result *items;
	size_t count;
	size_t capacity;
	struct bytes_list texts;
};

/* Copies the bytes, which stay put until results_finish. */
void results_add(struct stage_results *results, struct stage_result result);

#define ADD_RESULT(results, ...) results_add(results, (struct stage_result){ __VA_ARGS__ })

void results_finish(struct stage_results *results);
