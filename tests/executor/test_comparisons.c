/* The operands that a traced run logs. */
#include <stdlib.h>

#include "base/alloc.h"
#include "tests/executor/observed.h"

#define INPUT "ABCDEFGH"
#define WORD UINT64_C(0x4847464544434241)
#define LOW_HALF (WORD & UINT32_MAX)

static const struct expected {
	uint8_t width;
	uint64_t left;
	uint64_t right;
} integers[] = {
	{ 1, 'A', 0x11 },
	{ 1, 'B', 0x12 },
	{ 2, 0x4241, 0x1314 },
	{ 4, LOW_HALF, 0xfffffffd },
	{ 8, WORD, 0x2122232425262728 },
	{ 4, LOW_HALF, 0x31323334 },
	{ 4, 0x35363738, WORD >> 32 },
	{ 1, 'C', 0x39 },
	{ 4, LOW_HALF, 0x71727374 },
	{ 4, LOW_HALF, 0x51525354 },
	{ 4, LOW_HALF, 0x6100 },
	{ 4, LOW_HALF, 0xfffffff0 },
	{ 4, LOW_HALF, 0x6263 },
	{ 4, LOW_HALF, 0x6465 },
	{ 1, 'A', 0x66 },
	{ 8, 0x4142434445464748, WORD },
	{ 8, WORD, 0x6768 },
	{ 8, WORD, 0x696a },
};

static bool has_integers(struct trace trace, struct expected expected)
{
	for (const struct comparison *at = trace.comparisons; at < trace.comparisons + trace.count;
	     at++)
		if (at->kind != COMPARISON_STRINGS && at->width == expected.width &&
		    at->operands[0] == expected.left && at->operands[1] == expected.right)
			return true;
	return false;
}

static void expect_operands_down_to(enum executor_kind slowest, const char *name)
{
	for (enum executor_kind kind = FASTEST; kind <= slowest; kind++) {
		struct observed observed;
		observed_init(&observed,
		              (struct executor_options){ COMMAND(hazard(name)), .kind = kind },
		              NULL);
		explore_exactly(observed.executor, LIST(INPUT));
		for (const char *const *text = LIST("B", "C", "D", "E", "F", "tail call"); *text;
		     text++)
			trace_exactly(&observed, *text);
		struct trace trace = trace_exactly(&observed, INPUT);
		for (size_t i = 0; i < COUNT_OF(integers); i++)
			cr_assert(has_integers(trace, integers[i]), "%s lacks number %zu", name, i);
		struct bytes input = bytes_of_string(INPUT), start = bytes_slice(input, 0, 7);
		cr_assert(trace_has_strings(trace, input, bytes_of_string("whole string")));
		cr_assert(trace_has_strings(trace, input, bytes_of_string("tail call")));
		cr_assert(trace_has_strings(trace, start, bytes_of_string("bounded")));
		cr_assert(trace_has_strings(trace, start,
		                            (struct bytes){ (const uint8_t *)"mem\0ory", 7 }));
		expect_notice(&observed, NULL);
		observed_finish(&observed);
	}
}

static void expect_every_operand(const char *name)
{
	expect_operands_down_to(EXECUTOR_FORK, name);
}

Test(comparisons, are_logged_in_static_and_musl_programs)
{
	for (const char *const *name =
	             LIST("compares_static", "compares_musl", "compares_musl_static");
	     *name; name++)
		expect_operands_down_to(EXECUTOR_PERSISTENT, *name);
}

Test(comparisons, are_logged_in_gccs_builds)
{
	expect_every_operand("compares_optimised");
	expect_every_operand("compares_fixed");
	expect_every_operand("compares_no_plt");
}

Test(comparisons, are_logged_in_clangs_builds)
{
	expect_every_operand("compares_clang");
	expect_every_operand("compares_clang_fixed");
}

Test(comparisons, are_logged_under_a_sanitizer)
{
	expect_every_operand("compares_sanitized");
}

Test(comparisons, are_logged_across_exceptions)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		struct observed observed;
		observed_init(&observed,
		              (struct executor_options){ COMMAND(hazard("throws")), .kind = kind },
		              NULL);
		explore_exactly(observed.executor, LIST("keyword", "other"));
		trace_exactly(&observed, "keyword");
		struct trace trace = trace_exactly(&observed, "other");
		cr_assert(trace_has_strings(trace, bytes_of_string("other"),
		                            bytes_of_string("keyword")));
		cr_assert(has_integers(trace, (struct expected){ 8, 5, 0x1234 }));
		observed_finish(&observed);
	}
}

Test(comparisons, skipping_a_common_start_spares_code_that_was_not_yet_explored)
{
	setenv("TOY_DAWDLES", "1", 1);
	struct observed observed;
	observed_init(&observed,
	              (struct executor_options){ .argv = COMMAND(hazard("compares_optimised")) },
	              NULL);
	trace_exactly(&observed, "");
	explore_exactly(observed.executor, LIST(INPUT));
	cr_assert(has_integers(trace_exactly(&observed, INPUT), integers[0]));
	observed_finish(&observed);
}

static uint64_t hash_what_is_seen(struct executor_options options)
{
	struct observed observed;
	observed_init(&observed, options, NULL);
	explore_exactly(observed.executor, LIST(INPUT));
	const struct hit_log *hits = watcher_hits(observed.watcher);
	uint64_t hash = bytes_hash((struct bytes){ (const uint8_t *)hits->blocks,
	                                           hits->block_count * sizeof(uint32_t) },
	                           0);
	struct trace trace = trace_exactly(&observed, INPUT);
	cr_assert(trace.count > 0 && hits->block_count > 0);
	for (const struct comparison *at = trace.comparisons; at < trace.comparisons + trace.count;
	     at++)
		for (size_t side = 0; side < 2; side++)
			hash = bytes_hash(
				at->kind == COMPARISON_STRINGS
					? operand_text_view(&at->texts[side])
					: (struct bytes){ (const uint8_t *)&at->operands[side], 8 },
				hash + at->site);
	observed_finish(&observed);
	return hash;
}

Test(comparisons, two_executors_see_the_same)
{
	for (enum executor_kind kind = FASTEST; kind < EXECUTOR_SPAWN; kind++) {
		/* This build compares the stack's random guard word in a register. */
		struct executor_options options = { COMMAND(hazard("compares_clang")),
			                            .kind = kind };
		cr_assert_eq(hash_what_is_seen(options), hash_what_is_seen(options));
	}
}
