/* The parts of the comparison solver, against targets that are functions. */
#include <criterion/criterion.h>

#include "adapters/judge/numbers.h"
#include "base/alloc.h"
#include "base/shrinker.h"
#include "search/solver/solutions.h"

/* A target that compares one field of its input, scaled and shifted, with a constant. If it has a
 * sum, it first checks that against the two bytes at the end. */
struct toy {
	size_t at;
	struct field_format format;
	uint64_t scale, shift, wanted;
	bool has_sum;
	struct comparison comparisons[OBSERVER_MAX_TRACES][2];
	struct query query;
	struct tracing tracing;
};

static struct comparison equality(uint32_t site, uint64_t left, uint64_t right)
{
	return (struct comparison){ site, COMPARISON_EQUALITY, 8, left == right,
		                    .operands = { left, right } };
}

static struct trace run_toy(const struct toy *toy, struct bytes input, struct comparison *made)
{
	struct trace trace = { made, .end = TRACE_REJECTED };
	if (toy->has_sum)
		made[trace.count++] = equality(
			0, bytes_hash(bytes_slice(input, 0, input.size - 2), 0) & 0xffff,
			field_read(input.data + input.size - 2, (struct field_format){ 2, true }));
	if (!toy->has_sum || made[0].outcome) {
		uint64_t value = field_read(input.data + toy->at, toy->format);
		made[trace.count++] = equality(1, value * toy->scale + toy->shift, toy->wanted);
		trace.end = made[trace.count - 1].outcome ? TRACE_ACCEPTED : TRACE_REJECTED;
	}
	trace.before_complaint = trace.count;
	return trace;
}

static bool trace_toy(void *context, const struct bytes *inputs, size_t count, struct trace *traces)
{
	struct toy *toy = context;
	for (size_t i = 0; i < count; i++)
		traces[i] = run_toy(toy, inputs[i], toy->comparisons[i]);
	return true;
}

static bool sees_blocks(void *context)
{
	return context;
}

/* Solves the last comparison, and leaves in text the candidate that gets past it. */
static bool solve_last(struct toy *toy, struct buffer *text, struct rng *rng)
{
	struct taint taint = { 0 };
	struct batch batch = { 0 };
	cr_assert(taint_measure(&taint, &toy->tracing, buffer_view(text), 0, 256, rng));
	for (size_t at = 0; at < taint.influence_count;) {
		struct goal goal = { &taint, .place = taint.influences[at].comparison };
		taint_next(&taint, &at, goal.sides);
		if (goal.place + 1 == taint.trace.count)
			solutions_write(&goal, false, &batch);
	}
	tracing_run(&toy->tracing, &batch, &NO_BYTES, (struct trace_listener){ 0 });
	bool is_passed = false;
	for (size_t i = 0; i < batch.count && !is_passed; i++) {
		struct comparison made[2];
		run_toy(toy, batch_text(&batch, i), made);
		is_passed = made[taint.trace.count - 1].outcome && made[0].outcome;
		text->size = 0;
		buffer_append(text, batch_text(&batch, i));
	}
	batch_finish(&batch);
	taint_finish(&taint);
	return is_passed;
}

static void expect_solved(uint64_t seed, bool has_sum)
{
	struct rng rng = { seed };
	struct toy *toy = alloc_zeroed(1, sizeof *toy);
	struct buffer text = { 0 };
	for (size_t size = 12 + rng_below(&rng, 100); size > 0; size--)
		buffer_append_byte(&text, (uint8_t)rng_next(&rng));
	toy->format =
		(struct field_format){ (uint8_t)(1 << rng_below(&rng, 3)), rng_one_in(&rng, 2) };
	toy->at = rng_below(&rng, text.size - 6);
	toy->scale = rng_one_in(&rng, 2) ? 1 + rng_below(&rng, 8) : (uint64_t)-1;
	toy->shift = rng_below(&rng, 1000);
	uint64_t old = field_read(text.data + toy->at, toy->format);
	uint64_t solution = old ^ (1 + rng_below(&rng, width_mask(toy->format.width)));
	toy->wanted = solution * toy->scale + toy->shift;
	toy->has_sum = has_sum;
	toy->tracing.observer =
		(struct observer){ .sees_blocks = sees_blocks, .trace = trace_toy, .context = toy };
	toy->query = (struct query){ .room = 1000 };
	toy->tracing.query = &toy->query;

	if (has_sum) {
		cr_assert(solve_last(toy, &text, &rng), "the sum, seed %lu", seed);
		cr_assert_eq(toy->tracing.checksums.count, 1, "seed %lu", seed);
	}
	cr_assert(solve_last(toy, &text, &rng), "the field, seed %lu", seed);
	cr_assert_eq(field_read(text.data + toy->at, toy->format), solution, "seed %lu", seed);
	tracing_finish(&toy->tracing);
	buffer_finish(&text);
	free(toy);
}

Test(solver, a_scaled_field_of_any_width_and_order_is_solved)
{
	for (uint64_t seed = 1; seed <= 300; seed++)
		expect_solved(seed, false);
}

Test(solver, a_field_behind_a_checksum_is_solved_and_the_sum_mended)
{
	for (uint64_t seed = 1; seed <= 100; seed++)
		expect_solved(seed, true);
}

static void keep_if_marked(void *context, struct buffer *candidates, size_t count, bool *keeps)
{
	(void)context;
	cr_assert_leq(count, SHRINK_BATCH);
	for (size_t i = 0; i < count; i++)
		keeps[i] = bytes_contain(buffer_view(&candidates[i]), bytes_of_string("mark"));
}

Test(trim, what_matters_stays_and_most_of_the_rest_goes)
{
	size_t total = 0;
	for (uint64_t seed = 1; seed <= 100; seed++) {
		struct rng rng = { seed };
		struct buffer text = { 0 };
		for (size_t i = 0, place = rng_below(&rng, 200); i < 200; i++)
			buffer_append(&text, bytes_of_string(i == place ? "mark " : "ab, "));
		shrink_roughly(&text, (struct shrink_test){ keep_if_marked, NULL }, &rng);
		cr_assert(bytes_contain(buffer_view(&text), bytes_of_string("mark")));
		total += text.size;
		buffer_finish(&text);
	}
	cr_expect_lt(total / 100, 20);
}

static bool compares(const struct trace *trace, uint64_t left, uint64_t right)
{
	for (size_t i = 0; i < trace->count; i++)
		if (trace->comparisons[i].operands[0] == left &&
		    trace->comparisons[i].operands[1] == right)
			return true;
	return false;
}

Test(numbers, two_numbers_in_a_line_are_operands_in_any_base)
{
	struct number_tracer tracer = { 0 };
	struct rng rng = { 1 };
	for (size_t i = 0; i < 600; i++) {
		unsigned left = (unsigned)rng_next(&rng), right = (unsigned)rng_below(&rng, 1000);
		struct buffer message = { 0 };
		buffer_append_format(&message,
		                     i % 3 == 0   ? "bad CRC (computed %08x, expected %08x)\n"
		                     : i % 3 == 1 ? "note\nsum 0x%X is not 0x%X"
		                                  : "has %u bytes, needs %u\n",
		                     left, right);
		struct trace trace;
		number_tracer_read(&tracer, &(struct observation){ .err = buffer_view(&message) },
		                   1, &trace);
		cr_assert(compares(&trace, left, right), "%s", buffer_string(&message));
		buffer_finish(&message);
	}
	cr_expect_leq(tracer.sites.count, 5);
	number_tracer_finish(&tracer);
}

Test(numbers, any_bytes_give_a_trace_within_bounds)
{
	static const char pieces[] = "0x19af \n,\xff";
	struct number_tracer tracer = { 0 };
	struct rng rng = { 2 };
	for (size_t i = 0; i < 2000; i++) {
		struct buffer noise = { 0 };
		for (size_t size = rng_below(&rng, 600); size > 0; size--)
			buffer_append_byte(&noise, (uint8_t)pieces[rng_below(&rng, sizeof pieces)]);
		struct trace trace;
		number_tracer_read(&tracer, &(struct observation){ .out = buffer_view(&noise) }, 1,
		                   &trace);
		cr_assert_leq(trace.count, NUMBERS_MAX_COMPARISONS);
		for (size_t k = 0; k < trace.count; k++)
			cr_assert_lt(trace.comparisons[k].site, tracer.sites.count);
		buffer_finish(&noise);
	}
	number_tracer_finish(&tracer);
}
