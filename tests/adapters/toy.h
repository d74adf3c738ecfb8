/* toy.h: a runner whose target is a small parser in this process, and which can report errors in
 * many ways. Its language, with white space between any tokens:
 *
 *     value = digits | '"' text '"' | '[' [ value { ',' value } ] ']'
 *
 * Comments run from #| to |#, which no junk in the product names. */
#pragma once
#include "adapters/infer/infer.h"
#include "adapters/judge/judge.h"

struct toy_result {
	enum verdict_kind kind;
	const char *reason;
	struct bytes input;
	size_t offset;       /* of the first wrong byte, or the size */
	size_t line, column; /* of the same, from 1 */
	size_t previous;     /* the offset of the last good token */
};

struct toy {
	/* Prints to out and err, and returns the exit status. */
	int (*report)(struct toy *toy, const struct toy_result *result);
	const char *keyword; /* if set, inputs must start with it, so that no probe is valid */
	size_t block_size;   /* how much it reads at a time under RUN_TRICKLE; 0 is everything */
	const char *path;
	size_t run_limit; /* 0 is none */

	struct buffer out, err;
	size_t runs;
	struct bytes_list kept;
};

struct toy_result toy_parse(const struct toy *toy, struct bytes input);

struct runner toy_runner(struct toy *toy);

/* Writes a random valid input, and then perhaps cuts it short or spoils it. */
void toy_random_input(const struct toy *toy, uint64_t seed, struct buffer *input);

void toy_finish(struct toy *toy);

struct verdict judge_bytes(struct judge *judge, struct bytes input);
