/* verdict.h: what the target thinks of an input, and the one way a search can ask. */
#pragma once
#include "base/bytes.h"

enum verdict_kind {
	VERDICT_COMPLETE,   /* accepted */
	VERDICT_INCOMPLETE, /* rejected, but some continuation may be accepted */
	VERDICT_INCORRECT,  /* rejected at or before its end */
	VERDICT_CRASH,
	VERDICT_HANG,
};

#define VERDICT_NO_INDEX SIZE_MAX

struct verdict {
	enum verdict_kind kind;
	bool is_slow;  /* the run took as long as dozens of others */
	bool is_rough; /* it is called incorrect, but was not tested for being incomplete */
	/* For VERDICT_INCORRECT, the byte offset at which the target put the error: at most the
	 * input's size, and often the start of a token rather than the first wrong byte. */
	size_t index;
	/* Equal for responses of one shape, whatever positions and echoes they hold. 0 if none. */
	uint64_t signature;
	/* Tokens that the target said it expected. Valid until the next batch. */
	const struct bytes *expected;
	size_t expected_count;
};

/* "complete", "incomplete", "incorrect", "crash" or "hang". */
const char *verdict_name(enum verdict_kind kind);

/* The paper's `validate`, for a batch: a round trip costs several times what a run does. */
struct validator {
	/* Fills verdicts[i] for inputs[i]; any count will do. False means that the work is over
	 * (a limit, an interruption or an error, which the validator's owner reports): the verdicts
	 * are void, and the caller returns without asking again. */
	bool (*validate)(void *context, const struct bytes *inputs, size_t count,
	                 struct verdict *verdicts);
	void *context;
	/* As validate, for a caller that only looks for accepted inputs: a rejection that would
	 * take further runs to judge gets a rough verdict. May be NULL. */
	bool (*sift)(void *context, const struct bytes *inputs, size_t count,
	             struct verdict *verdicts);
};
