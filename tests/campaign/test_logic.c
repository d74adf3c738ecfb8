/* Counting, shrinking, naming causes, reading options, and the library. */
#include <bfuzz.h>
#include <criterion/criterion.h>

#include "base/rng.h"
#include "base/shrinker.h"
#include "campaign/store/distinct.h"
#include "campaign/ui/status.h"
#include "cli/options.h"
#include "target/cause.h"
#include "target/costs.h"

/* Of 1,000 runs, one in `period` is the slow one. Gives the surcharge of the last, which is. */
static uint32_t weigh(struct costs *costs, struct observation quick, struct observation slow,
                      int period)
{
	struct observation seen;
	for (int run = 1; run <= 1000; run++) {
		seen = run % period ? quick : slow;
		costs_weigh(costs, &seen, 1, true);
		cr_assert(run % period == 0 || seen.surcharge == 0);
	}
	return seen.surcharge;
}

Test(costs, only_runs_that_are_far_slower_and_take_most_of_the_time_are_surcharged)
{
	const struct observation quick = { .took_us = 50 }, slow = { .took_us = 25000 };
	struct costs costs = { 0 };
	cr_expect_eq(weigh(&costs, quick, slow, 5), 512);
	cr_expect_eq(costs.slow_run_us, 16384);
	struct observation seen = slow;
	costs_weigh(&costs, &seen, 1, false);
	cr_expect_eq(seen.surcharge, 0);

	cr_expect_eq(weigh(&(struct costs){ 0 }, quick, slow, 100), 0, "as on a busy machine");
	cr_expect_eq(weigh(&(struct costs){ 0 }, (struct observation){ .took_us = 2000 }, slow, 2),
	             0);
	cr_expect_eq(weigh(&(struct costs){ 0 },
	                   (struct observation){ .took_us = 50, .is_cut = true }, slow, 5),
	             0);
}

Test(distinct, the_set_tells_new_from_old_up_to_its_capacity)
{
	struct seen_set set;
	seen_set_init(&set, 1 << 18);
	size_t capacity = seen_set_capacity(&set);
	size_t added[2] = { 0 };
	for (size_t pass = 0; pass < 2; pass++)
		for (size_t i = 0; i < capacity; i++)
			added[pass] += seen_set_add(&set, mix_bits(i));
	cr_expect(added[0] == capacity && added[1] == 0);
	seen_set_finish(&set);
}

Test(distinct, the_sketch_counts_within_three_percent)
{
	static struct distinct_sketch sketch;
	uint64_t count = 0;
	for (uint64_t goal = 100; goal <= 1000000; goal *= 10) {
		for (; count < goal; count++) {
			sketch_add(&sketch, mix_bits(count));
			sketch_add(&sketch, mix_bits(count / 2));
		}
		cr_expect_float_eq((double)sketch_estimate(&sketch) / (double)goal, 1, 0.03);
	}
}

/* Balanced brackets with an x at least two deep. */
static enum shrink_answer has_deep_x(void *context, struct bytes candidate)
{
	int *runs_left = context;
	if (--*runs_left < 0)
		return SHRINK_STOP;
	int depth = 0;
	bool found = false;
	for (size_t i = 0; i < candidate.size && depth >= 0; i++) {
		depth += (candidate.data[i] == '(') - (candidate.data[i] == ')');
		found |= candidate.data[i] == 'x' && depth >= 2;
	}
	return found && depth == 0 ? SHRINK_KEEPS : SHRINK_LOSES;
}

static void append_nest(struct rng *rng, int depth, struct buffer *text)
{
	buffer_append_byte(text, '(');
	for (size_t items = rng_below(rng, 5); items > 0; items--)
		buffer_append_format(text, "%s", rng_one_in(rng, 2) ? "(a)" : "bc");
	if (depth > 1)
		append_nest(rng, depth - 1, text);
	buffer_append_format(text, depth > 1 ? "d)" : "x)");
}

Test(shrink, reaches_the_least_input_and_keeps_the_property_when_stopped)
{
	struct rng rng = { 4 };
	struct buffer input = { 0 };
	for (int i = 0; i < 100; i++) {
		input.size = 0;
		append_nest(&rng, 2 + (int)rng_below(&rng, 20), &input);
		int runs_left = 3;
		cr_assert_not(shrink_minimally(&input, has_deep_x, &runs_left));
		runs_left = 100000;
		cr_assert_eq(has_deep_x(&runs_left, buffer_view(&input)), SHRINK_KEEPS);
		cr_assert(shrink_minimally(&input, has_deep_x, &runs_left));
		cr_assert_str_eq(buffer_string(&input), "((x))");
	}
	buffer_finish(&input);
}

static struct cause crash_with(const char *output)
{
	static const struct crash_site site = { .what = "SIGABRT", .place = "p+0x10 f" };
	struct observation seen = {
		.end = RUN_SIGNALED, .code = 6, .site = &site, .err = bytes_of_string(output)
	};
	return cause_of_crash(&seen, bytes_of_string(""));
}

Test(cause, leaves_out_what_varies_between_runs_of_one_bug)
{
	cr_expect_str_eq(crash_with("").text, "SIGABRT at p+0x10 f");
	cr_expect_str_eq(crash_with("==71==ERROR: AddressSanitizer: heap-use-after-free on 0x6020\n"
	                            "SUMMARY: AddressSanitizer: heap-use-after-free (/p+0x10)\n")
	                         .text,
	                 "AddressSanitizer: heap-use-after-free at p+0x10 f");
	cr_expect_str_eq(crash_with("x.c:3:7: runtime error: index 12 out of bounds\n").text,
	                 "undefined behaviour at x.c:3:7");
	cr_expect_str_eq(cause_of_hang(bytes_of_string("do b; while (27)\n")).text,
	                 "hang on input like `do x;while(1)`");
}

Test(options, take_every_spelling_and_leave_the_targets_own_alone)
{
	const char *words[] = { "run", "-oout",     "--time=5", "-t",         "50+",       "-m",
		                "2G",  "--max-len", "9",        "--alphabet", "chars:baa", "-e",
		                ".js", "parser",    "-V",       "@@",         NULL };
	struct settings settings;
	struct error err;
	settings_init(&settings);
	cr_assert(options_parse(&run_command, 16, (char **)words, &settings, &err), "%s",
	          err.message);
	const struct campaign_options *campaign = &settings.campaign;
	const struct executor_options *executor = &campaign->oracle.executor;
	cr_expect_str_eq(campaign->output, "out");
	cr_expect(campaign->limits.seconds == 5 && campaign->search.max_len == 9);
	cr_expect(executor->timeout_ms == 50 && campaign->oracle.scale_timeout);
	cr_expect_eq(executor->confinement.memory_bytes, UINT64_C(2) << 30);
	cr_expect(bytes_equal(campaign->search.alphabet, bytes_of_string("ab")));
	cr_expect_str_eq(executor->extension, "js");
	cr_expect_eq(executor->argv, (char **)words + 13);
	settings_finish(&settings);
}

/* "ab" and one digit. */
static enum bfuzz_verdict validate_code(void *context, const uint8_t *input, size_t size,
                                        size_t *index)
{
	int *calls_left = context;
	if (--*calls_left < 0)
		return BFUZZ_STOP;
	for (*index = 0; *index < size; ++*index)
		if (*index < 2 ? input[*index] != (uint8_t) "ab"[*index]
		               : *index > 2 || input[2] < '0' || input[2] > '9')
			return BFUZZ_INCORRECT;
	return size == 3 ? BFUZZ_COMPLETE : BFUZZ_INCOMPLETE;
}

Test(library, generates_each_valid_input_once_with_either_strategy)
{
	for (int strategy = BFUZZ_STRATEGY_AUTO; strategy <= BFUZZ_STRATEGY_PAPER; strategy++) {
		int calls_left = 50000;
		struct bfuzz_options options = BFUZZ_OPTIONS_INIT;
		options.validate = validate_code;
		options.context = &calls_left;
		options.strategy = strategy;
		options.prefix = "a";
		options.prefix_size = 1;
		struct bfuzz *generator = bfuzz_create(&options, NULL, 0);
		unsigned digits = 0;
		const uint8_t *input;
		size_t size;
		while (bfuzz_generate(generator, &input, &size) == BFUZZ_FOUND) {
			cr_assert(size == 3 && !(digits & 1U << (input[2] - '0')));
			digits |= 1U << (input[2] - '0');
		}
		cr_expect_eq(digits, 0x3ff, "strategy %d found %x", strategy, digits);
		cr_expect_eq(bfuzz_generate(generator, &input, &size),
		             calls_left < 0 ? BFUZZ_STOPPED : BFUZZ_EXHAUSTED);
		bfuzz_destroy(generator);
	}
}

static enum bfuzz_verdict validate_and_crash(void *context, const uint8_t *input, size_t size,
                                             size_t *index)
{
	enum bfuzz_verdict verdict = validate_code(context, input, size, index);
	return verdict == BFUZZ_COMPLETE && input[2] == '7' ? BFUZZ_CRASH : verdict;
}

Test(library, a_crash_is_not_valid_and_hides_no_other_input)
{
	int calls_left = 50000;
	struct bfuzz_options options = BFUZZ_OPTIONS_INIT;
	options.validate = validate_and_crash;
	options.context = &calls_left;
	struct bfuzz *generator = bfuzz_create(&options, NULL, 0);
	unsigned digits = 0;
	const uint8_t *input;
	for (size_t size; bfuzz_generate(generator, &input, &size) == BFUZZ_FOUND;)
		digits |= 1U << (input[2] - '0');
	cr_expect_eq(digits, 0x3ff & ~(1U << 7), "found %x", digits);
	bfuzz_destroy(generator);
}

Test(library, says_why_options_make_no_sense)
{
	struct bfuzz_options options = BFUZZ_OPTIONS_INIT;
	char message[100];
	cr_expect_null(bfuzz_create(&options, message, sizeof message));
	cr_expect_str_eq(message, "the options have no validate function");
}

Test(status, does_not_despair_while_a_valid_input_is_on_its_way)
{
	static struct status status = { .elapsed_us = 2 * STATUS_PATIENCE_US };
	cr_expect_not(status_is_patient(&status));
	status.expects_valid = true;
	cr_expect(status_is_patient(&status));
}
