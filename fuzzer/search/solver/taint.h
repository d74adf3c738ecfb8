/* taint.h: find which bytes of an input each comparison depends on, by changing them one at a time
 * and seeing which operands move. */
#pragma once
#include "base/rng.h"
#include "search/solver/tracing.h"

/* Changing the byte by `step` moved an operand by `move`. */
struct influence {
	uint32_t comparison; /* its place in the trace */
	uint32_t byte;
	int64_t move; /* of a string, the place in it that changed */
	int16_t step;
	uint8_t side;
};

/* Those of one operand, by rising byte. */
struct influences {
	const struct influence *items;
	size_t count;
};

#define MAX_SIZE_INFLUENCES 4

/* All zeros is empty. */
struct taint {
	struct buffer text;
	struct trace trace; /* of the text; its own copy */
	size_t progress;    /* as features_progress */
	struct comparison *comparisons;
	size_t comparison_capacity;
	struct operand_text *texts;
	size_t text_capacity;
	struct influence *influences; /* by comparison, side and byte */
	size_t influence_count;
	size_t influence_capacity;
	/* Of what the target reads from the end before it reads the body, such as an index or an
	 * end mark. The text grows and shrinks before that. */
	size_t trailer_size;
	/* The last before the complaint that one more byte there has moved by one. */
	struct influence size_influences[MAX_SIZE_INFLUENCES];
	size_t size_influence_count;
};

/* Replaces the taint by that of the text, with its checksums mended, and teaches the tracing any
 * checksum that this shows. Only bytes from `start` on are tried, and about max_bytes of
 * those that are read, the last by preference. False if
 * the text gives no whole trace. */
bool taint_measure(struct taint *taint, struct tracing *tracing, struct bytes text, size_t start,
                   size_t max_bytes, struct rng *rng);

/* The influences of the comparison at *at, for each side; moves *at to the next comparison's. */
void taint_next(const struct taint *taint, size_t *at, struct influences sides[2]);

static inline struct bytes taint_body(const struct taint *taint)
{
	return (struct bytes){ taint->text.data, taint->text.size - taint->trailer_size };
}

static inline struct bytes taint_trailer(const struct taint *taint)
{
	return bytes_from(buffer_view(&taint->text), taint_body(taint).size);
}

void taint_finish(struct taint *taint);
