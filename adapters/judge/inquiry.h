/* inquiry.h: the further runs that settle a verdict which the first run left open. */
#pragma once
#include "adapters/judge/junk.h"
#include "adapters/judge/run_list.h"

/* One open verdict. It holds the cautious answer, incomplete, until a run shows another. */
struct doubt {
	struct bytes input;
	struct verdict *verdict;
	size_t index; /* to give if the input turns out incorrect */
	bool is_settled;
	/* For the junk test: */
	struct complaint complaint;
	struct evidence *evidence;
	struct situation situation;
	bool is_likely_dead;
	bool has_position;
};

/* Set adapter, reader and batch, which are borrowed, and leave the rest zero. */
struct inquiry {
	const struct adapter *adapter;
	struct reader *reader;
	struct run_list *batch;
	struct doubt doubts[RUN_MAX_BATCH];
	size_t count;
	struct buffer filler; /* the long junk or the padding, made when first needed */
};

/* Each of these settles every doubt, and gives false if the runner stopped. */

/* Appends each kind of junk in turn, and adds the result to the doubt's evidence. */
bool inquiry_test_junk(struct inquiry *inquiry);

/* For a target that reads in blocks: appends the adapter's padding, and sees whether the target
 * gives up before the end of it. */
bool inquiry_test_padding(struct inquiry *inquiry);

/* Makes complete those inputs that a plain run accepts. */
bool inquiry_confirm(struct inquiry *inquiry);

void inquiry_finish(struct inquiry *inquiry);
