/* bfuzz.h: generate valid inputs for anything that can say how an input is wrong, such as firmware
 * or a service. Link with `pkg-config --cflags --libs bfuzz`.
 *
 * A generator is used by one thread at a time; separate ones share nothing. Running out of memory
 * ends the program. */
#ifndef BFUZZ_H
#define BFUZZ_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum bfuzz_verdict {
	BFUZZ_COMPLETE = 0,   /* accepted */
	BFUZZ_INCOMPLETE = 1, /* rejected, but some continuation may be accepted */
	BFUZZ_INCORRECT = 2,  /* rejected, whatever follows */
	BFUZZ_STOP = 3,       /* no verdict: make bfuzz_generate return BFUZZ_STOPPED */
	BFUZZ_CRASH = 4, /* it crashed the target: neither valid, nor a sign of where it is wrong */
};

/* Judges one input, which is borrowed for the call and may hold NUL. With BFUZZ_INCORRECT it may
 * set *index to the offset of the error. */
typedef enum bfuzz_verdict bfuzz_validate(void *context, const uint8_t *input, size_t size,
                                          size_t *index);

enum bfuzz_strategy {
	BFUZZ_STRATEGY_AUTO = 0,  /* learns tokens and structure as it goes */
	BFUZZ_STRATEGY_PAPER = 1, /* the algorithm of "Fuzzing with Fast Failure Feedback" */
};

/* Start from BFUZZ_OPTIONS_INIT. Only validate is required, and zero is the default for the rest.
 * Later versions add members at the end only. */
struct bfuzz_options {
	size_t struct_size;
	bfuzz_validate *validate;
	void *context;
	const void *prefix; /* every input starts with it */
	size_t prefix_size;
	const void *alphabet; /* the single bytes to use; by default the strategy chooses */
	size_t alphabet_size;
	const char *const *tokens; /* known words of the language, ending in NULL */
	size_t max_size;           /* of an input; by default 1,000 bytes */
	uint64_t seed;             /* the same seed and verdicts give the same inputs */
	enum bfuzz_strategy strategy;
	unsigned overapprox; /* for the paper's strategy: the most symbols judged at once */
};

#ifdef __cplusplus
#define BFUZZ_OPTIONS_INIT                                                               \
	{                                                                                \
		sizeof(bfuzz_options), 0, 0, 0, 0, 0, 0, 0, 0, 0, BFUZZ_STRATEGY_AUTO, 0 \
	}
#else
#define BFUZZ_OPTIONS_INIT                                  \
	{                                                   \
		.struct_size = sizeof(struct bfuzz_options) \
	}
#endif

struct bfuzz;

/* Copies what the options point to, and validates nothing yet. If they make no sense it gives NULL,
 * and writes why into message, which may be NULL. */
struct bfuzz *bfuzz_create(const struct bfuzz_options *options, char *message, size_t message_size);

/* Accepts NULL. */
void bfuzz_destroy(struct bfuzz *generator);

enum bfuzz_result {
	BFUZZ_FOUND = 0,
	BFUZZ_STOPPED = 1,   /* validate said BFUZZ_STOP */
	BFUZZ_EXHAUSTED = 2, /* nothing is left to try */
};

/* Calls validate until it has accepted a new input, and gives that; it is valid until the next
 * call. Inputs are tried in batches, so validate may run on a little past it. An input can come
 * again only after a million others. Once the inputs found before a stop or exhaustion have been
 * given, every call gives that result. */
enum bfuzz_result bfuzz_generate(struct bfuzz *generator, const uint8_t **input, size_t *size);

/* Such as "0.1.0". */
const char *bfuzz_version(void);

#ifdef __cplusplus
}
#endif
#endif
