/* observation.h: what one run of the target did, before anyone decides what it means. */
#pragma once
#include "base/bytes.h"
#include "base/crash_site.h"

#define RUN_MAX_BATCH 256
#define RUN_MAX_INPUT_BYTES ((size_t)1 << 20)
#define READ_EXTENT_UNKNOWN SIZE_MAX

enum run_end {
	RUN_EXITED,
	RUN_SIGNALED, /* any crash: also a caught fault, a child's, or a sanitizer's report */
	RUN_TIMED_OUT,
	RUN_SKIPPED, /* the input cannot be delivered: too long, or a NUL in an argument's text */
};

struct observation {
	enum run_end end;
	int code; /* exit status or signal number; 0 if there is neither */
	/* Standard output and error. Of a stream over 16 KiB, the first and last 8 KiB. */
	struct bytes out;
	struct bytes err;
	/* With RUN_TRICKLE, how many bytes the target asked for: the input's size plus one if it
	 * asked for more than there was. Otherwise, or where that cannot be seen, unknown. */
	size_t read_extent;
	const struct crash_site *site; /* of a crash, if it is known; as valid as the outputs */
	uint32_t took_us;              /* roughly; 0 if it was not timed */
	uint32_t surcharge; /* for a run that is far slower than most: how many it counts as */
	bool is_reported;   /* a crash that only its words show; code is its exit status */
	bool carried_on;    /* it handled a fault, and went on */
	bool is_cut;        /* before its teardown, so the status is a prediction */
	bool is_waiting;    /* it stayed open, which stands for an exit with this code */
};

enum run_mode {
	RUN_PLAIN,
	/* Each read of the input returns one byte, until well into any spaces that end it. A target
	 * that does not expect short reads then behaves differently, so compare with RUN_PLAIN
	 * before relying on it. */
	RUN_TRICKLE,
};

/* Runs the target, for those who judge its responses. */
struct runner {
	/* Fills observations[i] for inputs[i]; count is at most RUN_MAX_BATCH. The outputs are
	 * valid until the next call. False means that the work is over, as for a validator. */
	bool (*run)(void *context, const struct bytes *inputs, size_t count, enum run_mode mode,
	            struct observation *observations);
	void *context;
	/* The path that the target is given for its input, and may echo; NULL if there is none.
	 * It differs between campaigns. */
	const char *input_path;
};
