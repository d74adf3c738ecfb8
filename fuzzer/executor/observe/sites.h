/* sites.h: the places where a function compares, and what their operands mean. */
#pragma once
#include "base/observer.h"
#include "executor/observe/coverage.h"
#include "executor/observe/instruction.h"
#include "forkserver/plan.h"

enum site_operation {
	SITE_SUBTRACTS,
	SITE_ADDS, /* which compares one operand with minus the other */
	SITE_ANDS,
	SITE_XORS,
};

struct site {
	uint8_t logged;        /* an enum plan_site_kind */
	uint8_t kind;          /* an enum comparison_kind */
	uint8_t width;         /* in bytes */
	uint8_t conditions[2]; /* that the code goes on to test, as the processor numbers them */
	uint8_t operation;     /* an enum site_operation */
	bool is_constant;
	bool is_alone; /* it tests one register, which compares that with 0 */
};

/* One instruction of a function. */
struct step {
	uint32_t offset;
	uint8_t size;
	enum flow flow;
	bool is_entry;   /* control may come here from elsewhere than the step before */
	bool is_movable; /* to a trampoline */
	bool is_taken;   /* by one */
	bool is_site;
	struct site site;
};

/* All zeros is empty. */
struct listing {
	struct step *steps;
	size_t count;
	size_t capacity;
};

/* Replaces the listing by that of a function which has blocks. Needs the coverage's lock. */
void sites_list(struct listing *listing, const struct code_module *module,
                const struct code_function *function);

/* The comparison that a site of integers has made of these operands. */
void site_compare(const struct site *site, uint32_t number, const uint64_t *operands,
                  struct comparison *comparison);
