/* The paper's algorithm and the random baseline. */
#include "base/rng.h"
#include "trial.h"
#include <criterion/criterion.h>

/* One valid input, judged `chunk` bytes at a time. */
struct secret {
	const char *text;
	size_t chunk;
	bool tells_index; /* of the chunk's start */
};

static struct verdict judge_secret(const void *language, struct bytes input)
{
	const struct secret *secret = language;
	size_t size = strlen(secret->text);
	for (size_t at = 0; at < size; at += secret->chunk) {
		if (input.size < at + secret->chunk)
			return verdict_of(VERDICT_INCOMPLETE);
		if (memcmp(input.data + at, secret->text + at, secret->chunk) != 0)
			return incorrect_at(secret->tells_index ? at : VERDICT_NO_INDEX);
	}
	return verdict_of(input.size == size ? VERDICT_COMPLETE : VERDICT_INCORRECT);
}

static struct verdict judge_brackets(const void *language, struct bytes input)
{
	(void)language;
	size_t depth = 0;
	for (size_t i = 0; i < input.size; i++) {
		if (input.data[i] == '(')
			depth++;
		else if (input.data[i] != ')' || depth-- == 0)
			return incorrect_at(i);
	}
	return verdict_of(depth ? VERDICT_INCOMPLETE : VERDICT_COMPLETE);
}

static struct trial secret_trial(const struct secret *secret, const char *alphabet)
{
	return (struct trial){
		.options = { .strategy = STRATEGY_PAPER, .alphabet = bytes_of_string(alphabet) },
		.judge = judge_secret,
		.language = secret,
		.max_runs = 200000,
		.stop_at_valid = true,
	};
}

static struct trial brackets_trial(enum strategy strategy, uint64_t seed)
{
	return (struct trial){
		.options = { .strategy = strategy,
		             .seed = seed,
		             .alphabet = bytes_of_string("()x") },
		.judge = judge_brackets,
		.max_runs = 20000,
	};
}

Test(paper, immediate_feedback_needs_at_most_alphabet_times_length_runs)
{
	for (uint64_t seed = 0; seed < 100; seed++) {
		struct rng rng = { seed };
		char text[64] = { 0 };
		size_t size = 1 + rng_below(&rng, sizeof text - 1);
		for (size_t i = 0; i < size; i++)
			text[i] = (char)(' ' + rng_below(&rng, 95));
		struct secret secret = { text, 1, seed % 2 };
		struct trial trial = secret_trial(&secret, "");
		trial.options.seed = seed;
		trial_run(&trial);
		cr_assert(trial_kept_with(&trial, text));
		cr_assert_leq(trial.runs, 100 * size);
		cr_assert_eq(trial.repeated_runs, 0);
		trial_finish(&trial);
	}
}

Test(paper, backtracks_through_chunks_of_any_size)
{
	for (size_t chunk = 2; chunk <= 4; chunk++) {
		struct secret secret = { "abcdeedcbaab", chunk, false };
		struct trial trial = secret_trial(&secret, "abcde");
		trial_run(&trial);
		cr_assert(trial_kept_with(&trial, secret.text));
		trial_finish(&trial);
	}
}

Test(paper, overapproximation_makes_up_for_an_early_index)
{
	struct secret secret = { "HELLO!THERE!", 2, true };
	struct trial trial = secret_trial(&secret, "ABCDEFGHIJKLMNOPQRSTUVWXYZ!");
	trial.options.overapprox = 2;
	trial.options.max_len = strlen(secret.text);
	trial_run(&trial);
	cr_assert(trial_kept_with(&trial, secret.text));
	cr_assert_gt(trial.repeated_runs, 0, "pairs were asked that single symbols had led to");
	trial_finish(&trial);
}

/* Says nothing until the fifth byte, and then blames the first wrong one. */
static struct verdict judge_late(const void *language, struct bytes input)
{
	const char *text = language;
	if (input.size < 5)
		return verdict_of(VERDICT_INCOMPLETE);
	for (size_t i = 0; i < 5; i++)
		if (input.data[i] != (uint8_t)text[i])
			return incorrect_at(i);
	return verdict_of(VERDICT_COMPLETE);
}

Test(paper, a_late_index_cuts_back_to_the_wrong_byte)
{
	struct trial trial = secret_trial(NULL, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	trial.judge = judge_late;
	trial.language = "HELLO";
	trial_run(&trial);
	cr_assert(trial_kept_with(&trial, "HELLO"));
	cr_assert_lt(trial.runs, 26 * 26 * 15, "backtracking alone would take millions");
	trial_finish(&trial);
}

Test(paper, indexes_that_lead_nowhere_are_given_up)
{
	struct secret secret = { "HELLO!THERE!", 2, true };
	struct trial trial = secret_trial(&secret, "ABCDEFGHIJKLMNOPQRSTUVWXYZ!");
	trial_run(&trial);
	cr_assert(trial_kept_with(&trial, secret.text));
	trial_finish(&trial);
}

Test(paper, tokens_and_a_prefix_cross_what_bytes_cannot)
{
	struct secret secret = { "prefixedlong-key", 8, false };
	struct trial trial = secret_trial(&secret, "z");
	trial.options.prefix = bytes_of_string("prefixed");
	bytes_list_add(&trial.options.tokens, bytes_of_string("long-key"));
	trial_run(&trial);
	cr_assert(trial_kept_with(&trial, secret.text));
	trial_finish(&trial);
}

Test(paper, says_when_nothing_is_left)
{
	struct secret secret = { "abc", 1, false };
	struct trial trial = secret_trial(&secret, "ab");
	trial_run(&trial);
	cr_assert_eq(trial.end, SEARCH_EXHAUSTED);
	cr_assert_leq(trial.runs, 2 * 6, "each of six inputs is asked at most twice");
	trial_finish(&trial);
}

Test(paper, goes_on_past_valid_inputs_in_full_batches_up_to_the_limit)
{
	struct trial trial = brackets_trial(STRATEGY_PAPER, 1);
	trial.options.max_len = 20;
	trial_run(&trial);
	cr_assert(trial_kept_with(&trial, ")("));
	cr_assert_eq(trial.longest_input, 20);
	cr_assert_gt(trial.runs / trial.batches, 64);
	cr_assert_lt(trial.kept.count, trial.valid_runs / 20);
	trial_finish(&trial);
}

Test(baselines, the_seed_decides_every_input)
{
	for (enum strategy strategy = STRATEGY_PAPER; strategy <= STRATEGY_RANDOM; strategy++) {
		uint64_t histories[3];
		for (size_t i = 0; i < 3; i++) {
			struct trial trial = brackets_trial(strategy, i / 2);
			trial_run(&trial);
			cr_assert(trial_kept_with(&trial, "()"));
			histories[i] = trial.history;
			trial_finish(&trial);
		}
		cr_assert_eq(histories[0], histories[1]);
		cr_assert_neq(histories[0], histories[2]);
	}
}

Test(baselines, a_resumed_search_keeps_nothing_again)
{
	struct trial first = brackets_trial(STRATEGY_PAPER, 1);
	trial_run(&first);
	struct trial second = brackets_trial(STRATEGY_PAPER, 1);
	for (size_t i = 0; i < first.kept.count; i++)
		bytes_list_add(&second.offered, first.kept.items[i]);
	second.offered_already_kept = true;
	trial_run(&second);
	cr_assert_gt(first.kept.count, 0);
	cr_assert_eq(second.kept.count, 0);
	trial_finish(&first);
	trial_finish(&second);
}

Test(options, a_prefix_must_leave_room)
{
	struct search_options options = { .prefix = bytes_of_string("abc"), .max_len = 3 };
	struct error err;
	cr_assert_null(search_create(&options, (struct validator){ 0 },
	                             (struct search_listener){ 0 }, &err));
	cr_assert_not_null(strstr(err.message, "--max-len"));
}
