#include "base/alloc.h"
#include "base/ascii.h"
#include "grammar/enumerate.h"
#include "tests/grammar/language.h"

struct listing {
	struct enumerate_options options;
	struct enumerate_counts counts;
	struct pretend_target targets[2];
	struct hash_map found; /* from a text to the targets that accept it */
	size_t reports;
	size_t last_size;
};

static enum verdict_kind judge_exactly(void *grammar, struct bytes input)
{
	return derives(grammar, input, false)  ? VERDICT_COMPLETE
	       : derives(grammar, input, true) ? VERDICT_INCOMPLETE
	                                       : VERDICT_INCORRECT;
}

/* As a lexer does: an input that stops within "ab", "abb" or "<-" is wrong. */
static enum verdict_kind judge_by_tokens(void *grammar, struct bytes input)
{
	enum verdict_kind kind = judge_exactly(grammar, input);
	uint8_t last = input.size ? input.data[input.size - 1] : 0;
	return kind == VERDICT_INCOMPLETE && (is_letter(last) || last == '<') ? VERDICT_INCORRECT
	                                                                      : kind;
}

static void on_accepted(void *context, struct bytes text, unsigned targets)
{
	struct listing *listing = context;
	*hash_map_at(&listing->found, bytes_hash(text, 0)) = targets;
	listing->reports++;
	if (listing->options.shortest_first && text.size < listing->last_size)
		cr_assert_fail("a short text came after a longer one");
	listing->last_size = text.size;
}

static bool list(struct listing *listing, const char *const *symbols, size_t count, size_t max_len)
{
	struct enumerate_options *options = &listing->options;
	for (size_t i = 0; i < count; i++)
		bytes_list_add(&options->symbols, bytes_of_string(symbols[i]));
	options->max_len = max_len;
	options->accepted = on_accepted;
	options->context = listing;
	for (size_t i = 0; i < 2 && listing->targets[i].judge; i++)
		options->targets[options->target_count++] = pretend_validator(&listing->targets[i]);
	bool whole = enumerate(options, &listing->counts);
	cr_assert_eq(listing->reports, listing->found.count, "a text came twice");
	bytes_list_finish(&options->symbols);
	bytes_list_finish(&options->tokens);
	return whole;
}

/* Compares with brute force, and releases the listing. */
static size_t count_mistakes(struct listing *listing, const struct bytes_list *all)
{
	size_t mistakes = 0;
	for (size_t i = 0; i < all->count; i++) {
		uint64_t wanted = 0;
		for (size_t k = 0; k < listing->options.target_count; k++)
			wanted |=
				(uint64_t)derives(listing->targets[k].context, all->items[i], false)
				<< k;
		mistakes += *hash_map_at(&listing->found, bytes_hash(all->items[i], 0)) != wanted;
	}
	mistakes += listing->found.count - all->count;
	hash_map_finish(&listing->found);
	return mistakes;
}

static const char *const tokens[] = { "ab;", "abb;", "<-", ";", "-" };
static const char *const bytes[] = { "a", "b", ";", "<", "-" };

Test(enumerate, half_typed_tokens_hide_nothing_unless_it_is_told_to_be_eager)
{
	struct bytes_list all = all_texts("ab;<-", 5);
	size_t runs = 0, lost_eagerly = 0, grammars = 25;
	for (uint64_t seed = 0; seed < grammars; seed++) {
		struct grammar grammar = random_grammar(&(struct rng){ seed }, tokens, 5, true);
		struct listing careful = { .targets = { { judge_by_tokens, &grammar } } };
		struct listing eager = careful;
		eager.options.pruning = PRUNE_EAGERLY;
		cr_assert(list(&careful, bytes, 5, 5) && list(&eager, bytes, 5, 5));
		cr_assert_eq(count_mistakes(&careful, &all), 0, "seed %d", (int)seed);
		cr_expect_float_eq(careful.counts.share_done, 1, 1e-9);
		lost_eagerly += count_mistakes(&eager, &all);
		runs += careful.targets[0].runs;
		grammar_finish(&grammar);
	}
	cr_expect_gt(lost_eagerly, 0);
	cr_expect_lt(runs, grammars * all.count / 4);
	bytes_list_finish(&all);
}

Test(enumerate, overlapping_symbols_and_two_targets_give_each_text_once)
{
	static const char *const texts[] = { "a", ";", "a;" };
	static const char *const symbols[] = { "a;", "a", ";;", ";", "a", ";a;" };
	struct bytes_list all = all_texts("a;", 7);
	for (uint64_t seed = 0; seed < 25; seed++) {
		struct rng rng = { seed };
		struct grammar first = random_grammar(&rng, texts, 3, true);
		struct grammar second = random_grammar(&rng, texts, 3, true);
		struct listing listing = {
			.targets = { { judge_exactly, &first }, { judge_by_tokens, &second } },
		};
		struct listing ordered = listing;
		ordered.options.shortest_first = true;
		cr_assert(list(&listing, symbols, COUNT_OF(symbols), 7));
		cr_assert(list(&ordered, symbols, COUNT_OF(symbols), 7));
		cr_assert_eq(count_mistakes(&ordered, &all), 0, "seed %d", (int)seed);
		cr_expect_eq(ordered.targets[0].runs, listing.targets[0].runs);
		cr_expect_eq(ordered.counts.tried, listing.counts.tried);
		cr_expect_eq(ordered.counts.pruned, listing.counts.pruned);
		cr_assert_eq(count_mistakes(&listing, &all), 0, "seed %d", (int)seed);
		grammar_finish(&first);
		grammar_finish(&second);
	}
	bytes_list_finish(&all);
}

Test(enumerate, a_long_operator_needs_to_be_a_known_token_or_no_pruning)
{
	struct grammar grammar = grammar_of("{`<start>`: [[`;`, `<<<<-`]]}");
	for (int way = 0; way < 3; way++) {
		struct listing listing = { .targets = { { judge_by_tokens, &grammar } } };
		if (way == 1)
			bytes_list_add(&listing.options.tokens, bytes_of_string("<<<<-"));
		listing.options.pruning = way == 2 ? PRUNE_NOTHING : PRUNE_CAREFULLY;
		listing.options.prefix = bytes_of_string(";");
		cr_assert(list(&listing, bytes, 5, 6));
		cr_expect_eq(listing.reports, way > 0);
		hash_map_finish(&listing.found);
	}
	grammar_finish(&grammar);
}

Test(enumerate, a_limit_cuts_the_walk_short_and_it_says_so)
{
	struct grammar grammar =
		grammar_of("{`<start>`: [[], [`a`, `<start>`], [`b`, `<start>`]]}");
	struct listing listing = { .targets = { { judge_exactly, &grammar, .max_runs = 2000 } } };
	cr_expect(!list(&listing, bytes, 2, 20));
	cr_expect(listing.counts.share_done < 0.5 && listing.reports == listing.counts.tried);
	hash_map_finish(&listing.found);
	grammar_finish(&grammar);
}
