/* repair.h: make a damaged file valid, and keep as much of it as possible. It sees the target only
 * through a validator and an observer. */
#pragma once
#include "base/observer.h"
#include "base/verdict.h"
#include "repair/draft.h"

struct repair_options {
	struct validator validator;
	/* Has the last word on each result, before it replaces an earlier one. */
	bool (*confirm)(void *context, struct bytes text);
	/* May be NULL. Called once at most, when comparisons are first needed, since observing
	 * takes time to start. False if there is no observer to be had. */
	bool (*observe)(void *context, struct observer *observer);
	void *context;
	uint64_t seed;
};

enum repair_end {
	REPAIR_FOUND,     /* the result is confirmed, and keeps at least half of the file */
	REPAIR_STOPPED,   /* the validator said that the work is over before there was one */
	REPAIR_EXHAUSTED, /* nothing is left to try */
};

/* The file has at most RUN_MAX_INPUT_BYTES. The result borrows it, and is to be finished however
 * this ends. The same file, seed and answers give the same result. */
enum repair_end repair_file(struct bytes file, const struct repair_options *options,
                            struct draft *result);
