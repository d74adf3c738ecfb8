/* The lexer, and the cache of answers under it. */
#include "lexicon/lexer.h"
#include "lexicon/priors.h"
#include "query/query.h"
#include <criterion/criterion.h>

static struct lexicon lexicon;

Test(lexer, the_closers_of_any_start_balance_it_and_strings_do_not_count)
{
	lexicon_init(&lexicon);
	for (uint64_t seed = 0; seed < 300; seed++) {
		struct rng rng = { seed };
		struct buffer text = { 0 }, open = { 0 };
		for (size_t left = rng_below(&rng, 20); left > 0; left--) {
			size_t choice = rng_below(&rng, 4);
			if (choice == 0 && open.size > 0) {
				buffer_append_byte(&text, open.data[--open.size]);
			} else if (choice <= 1) {
				buffer_append(
					&text,
					bytes_of_string(rng_one_in(&rng, 2) ? "a " : "\"(]\""));
			} else {
				struct bytes pair =
					prior_at(PRIOR_BRACKETS, rng_below(&rng, SURE_BRACKETS));
				buffer_append_byte(&text, pair.data[0]);
				buffer_append_byte(&open, pair.data[1]);
			}
		}
		struct snippet closers = lex_closers(&lexicon, buffer_view(&text));
		cr_assert_eq(closers.size, open.size, "%s", buffer_string(&text));
		for (size_t i = 0; i < open.size; i++)
			cr_assert_eq(closers.data[i], open.data[open.size - 1 - i]);
		buffer_finish(&text);
		buffer_finish(&open);
	}
	lexicon_finish(&lexicon);
}

static bool call_incomplete(void *runs, const struct bytes *inputs, size_t count,
                            struct verdict *verdicts)
{
	(void)inputs;
	for (size_t i = 0; i < count; i++, ++*(size_t *)runs)
		verdicts[i] = (struct verdict){ VERDICT_INCOMPLETE, .index = VERDICT_NO_INDEX };
	return true;
}

static bool reject_roughly(void *runs, const struct bytes *inputs, size_t count,
                           struct verdict *verdicts)
{
	(void)inputs;
	for (size_t i = 0; i < count; i++, ++*(size_t *)runs)
		verdicts[i] = (struct verdict){ VERDICT_INCORRECT, .is_rough = true };
	return true;
}

Test(query, a_rough_answer_serves_only_those_who_sift)
{
	size_t runs = 0;
	struct query query;
	struct bytes text = bytes_of_string("(");
	query_init(&query, (struct validator){ call_incomplete, &runs, reject_roughly },
	           &(struct query_limits){ .max_len = 10 });
	cr_expect(!query_accepts(&query, text) && !query_accepts(&query, text));
	cr_expect_eq(runs, 1);
	cr_expect(is_viable(query_ask_text(&query, text)));
	cr_expect(!query_accepts(&query, text) && is_viable(query_ask_text(&query, text)));
	cr_expect_eq(runs, 2);
	query_finish(&query);
}
