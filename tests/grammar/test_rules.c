/* The recogniser, the sampler and the rewritings, on random grammars. */
#include "base/alloc.h"
#include "grammar/cfg/left_recursion.h"
#include "grammar/cfg/recogniser.h"
#include "grammar/cfg/sampler.h"
#include "grammar/cfg/tidy.h"
#include "tests/grammar/language.h"

static const char *const texts[] = { "a", "b", "c", "ab" };

static void expect_language(const struct grammar *wanted, const struct grammar *grammar,
                            uint64_t seed)
{
	struct bytes_list all = all_texts("abc", 5);
	struct recogniser *recogniser = recogniser_create(grammar);
	size_t i = 0;
	while (i < all.count &&
	       recogniser_accepts(recogniser, all.items[i]) == derives(wanted, all.items[i], false))
		i++;
	cr_assert(i == all.count, "seed %d differs on '%s'", (int)seed,
	          i < all.count ? (const char *)all.items[i].data : "");
	recogniser_destroy(recogniser);
	bytes_list_finish(&all);
}

Test(rules, the_recogniser_agrees_with_a_fixed_point_and_tidying_changes_nothing)
{
	for (uint64_t seed = 0; seed < 60; seed++) {
		struct grammar plain = random_grammar(&(struct rng){ seed }, texts, 4, true);
		struct grammar tidy = random_grammar(&(struct rng){ seed }, texts, 4, true);
		expect_language(&plain, &plain, seed);
		grammar_tidy(&tidy);
		expect_language(&plain, &tidy, seed);
		grammar_finish(&plain);
		grammar_finish(&tidy);
	}
}

Test(rules, left_recursion_goes_and_the_language_stays)
{
	size_t recursive = 0;
	for (uint64_t seed = 0; seed < 100; seed++) {
		struct grammar plain = random_grammar(&(struct rng){ seed }, texts, 4, false);
		struct grammar changed = random_grammar(&(struct rng){ seed }, texts, 4, false);
		recursive += is_left_recursive(&plain);
		grammar_remove_left_recursion(&changed);
		grammar_tidy(&changed);
		cr_assert(!is_left_recursive(&changed), "seed %d", (int)seed);
		expect_language(&plain, &changed, seed);
		grammar_finish(&plain);
		grammar_finish(&changed);
	}
	cr_expect_gt(recursive, 30);
}

Test(sampler, samples_belong_to_the_grammar_and_keep_to_the_limit)
{
	for (uint64_t seed = 0; seed < 60; seed++) {
		struct rng rng = { seed };
		struct error err;
		struct grammar grammar = random_grammar(&rng, texts, 4, true);
		struct sampler *sampler = sampler_create(&grammar, 12, &err);
		cr_assert(sampler, "%s", err.message);
		size_t good = 0;
		for (size_t i = 0; i < 40; i++) {
			struct bytes sample = sampler_next(sampler, &rng);
			good += sample.size <= 12 && derives(&grammar, sample, false);
		}
		cr_assert_eq(good, 40, "seed %d", (int)seed);
		sampler_destroy(sampler);
		grammar_finish(&grammar);
	}
}

Test(sampler, alternatives_are_equally_likely)
{
	struct grammar grammar = grammar_of("{`<start>`: [[`a`], [`<b>`]], `<b>`: [[`b`], [`c`]]}");
	struct error err;
	struct rng rng = { 1 };
	struct sampler *sampler = sampler_create(&grammar, 1, &err);
	int counts[3] = { 0 };
	for (size_t i = 0; i < 4000; i++)
		counts[sampler_next(sampler, &rng).data[0] - 'a']++;
	cr_expect(abs(counts[0] - 2000) < 150 && abs(counts[1] - 1000) < 150);
	sampler_destroy(sampler);
	grammar_finish(&grammar);
}

Test(sampler, endless_branching_that_gives_no_bytes_ends)
{
	struct grammar grammar = grammar_of(
		"{`<start>`: [[`<e>`, `x`]], `<e>`: [[], [`<e>`, `<e>`, `<e>`], [`<e>`, `<e>`]]}");
	struct error err;
	struct rng rng = { 1 };
	struct sampler *sampler = sampler_create(&grammar, 10, &err);
	for (size_t i = 0; i < 20; i++)
		cr_expect(bytes_equal(sampler_next(sampler, &rng), bytes_of_string("x")));
	sampler_destroy(sampler);
	cr_expect_null(sampler_create(&grammar, 0, &err));
	cr_expect(strstr(err.message, "--max-len"));
	grammar_finish(&grammar);
}
