/* observer.h: what can be seen inside the target, and the one way a search can ask. None of it is a
 * verdict: it only says where to look. */
#pragma once
#include "base/bytes.h"

#define OBSERVER_MAX_FOCUS 64
#define OBSERVER_MAX_TRACES 32
#define OPERAND_MAX_BYTES 32
#define COST_OF_DEFERRAL 50 /* about what a deferred run costs */
#define COMPARISON_OUTCOMES 4

/* An input that reached blocks which no earlier input had. A valid input that is the first valid
 * one to reach some makes a further discovery, with is_valid. */
struct discovery {
	struct bytes input;
	const uint32_t *blocks; /* in the order in which they were reached */
	size_t block_count;
	bool is_valid;
	bool is_first; /* in the whole campaign, and not just for this search */
};

enum comparison_kind {
	COMPARISON_EQUALITY,
	COMPARISON_ORDER,
	COMPARISON_INDEX, /* an order, with the last index of a table of jumps */
	COMPARISON_MASK,  /* of the bits that the operands share, with 0 */
	COMPARISON_STRINGS,
};

/* The start of a string or of a stretch of memory. */
struct operand_text {
	uint8_t size;
	uint8_t data[OPERAND_MAX_BYTES];
};

struct comparison {
	uint32_t site;    /* a small number for the place in the code */
	uint8_t kind;     /* an enum comparison_kind */
	uint8_t width;    /* of integers, in bytes */
	uint8_t outcome;  /* which way the code went: below COMPARISON_OUTCOMES */
	bool is_constant; /* the second operand is written in the code */
	union {
		uint64_t operands[2];
		const struct operand_text *texts; /* two, for COMPARISON_STRINGS */
	};
};

/* The comparisons of one run, in order. A long run lacks some. */
struct trace {
	const struct comparison *comparisons;
	size_t count;
	size_t before_complaint; /* how many came before the first write to standard error */
	size_t work;             /* how many were made in all, which stands in for the run's time */
	size_t lines;            /* that the target printed */
	bool was_deferred;       /* to a process of its own, which takes far longer */
	enum {
		TRACE_ACCEPTED,
		TRACE_REJECTED,
		TRACE_CUT_SHORT, /* by a crash or a time-out, which may be the tracing's fault */
	} end;
};

/* What a call gives is valid until the next call of the same function. Those that run inputs return
 * false when the work is over, as a validator does. */
struct observer {
	/* Whether blocks are seen. This can end at any time; `trace` goes on, with what the
	 * target's messages show. */
	bool (*sees_blocks)(void *context);
	/* The oldest that has not been taken. The validator's runs make them, and only
	 * the inputs that it is given make valid ones. */
	bool (*take_discovery)(void *context, struct discovery *discovery);
	/* Sets bit b of reached[i] if inputs[i] reaches blocks[b]. There are at most
	 * OBSERVER_MAX_FOCUS blocks, all from discoveries. */
	bool (*reach)(void *context, const struct bytes *inputs, size_t count,
	              const uint32_t *blocks, size_t block_count, uint64_t *reached);
	/* count is at most OBSERVER_MAX_TRACES. */
	bool (*trace)(void *context, const struct bytes *inputs, size_t count,
	              struct trace *traces);
	/* What the validator's runs have cost so far beyond one run each, in runs. */
	uint64_t (*overhead)(void *context);
	/* Leaves a site out of later traces, or takes it in again. */
	void (*mute)(void *context, uint32_t site, bool muted);
	void *context;
};

static inline struct bytes operand_text_view(const struct operand_text *text)
{
	return (struct bytes){ text->data, text->size };
}

/* The bits of an integer of that many bytes. */
static inline uint64_t width_mask(size_t width)
{
	return width >= sizeof(uint64_t) ? UINT64_MAX : (UINT64_C(1) << 8 * width) - 1;
}

/* The integer of that many bytes, read as signed. */
static inline int64_t width_signed(uint64_t value, size_t width)
{
	uint64_t sign = width_mask(width) / 2 + 1;
	return (int64_t)(((value & width_mask(width)) ^ sign) - sign);
}

static inline bool comparison_is_order(const struct comparison *comparison)
{
	return comparison->kind == COMPARISON_ORDER || comparison->kind == COMPARISON_INDEX;
}
