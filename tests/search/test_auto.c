/* The auto strategy, on made-up languages. */
#include "base/ascii.h"
#include "base/rng.h"
#include "language.h"
#include "trial.h"
#include <criterion/criterion.h>
#include <stdio.h>

#define DECOYS 1500

static const char recipes[] =
	"S = T T*\n"
	"T = simmer E until E B | whisk NAME := E ; | perhaps E B O? | serve E ;"
	" | taste E among C C* enough\n"
	"C = flavour NUMBER => T\n"
	"O = otherwise B\n"
	"B = pot T* lid\n"
	"E = A R*\n"
	"R = plus A | <+> A | * A\n"
	"A = NUMBER | NAME | STRING | salt | ( E ) | [ E .. E ]\n";

static const char records[] = "S = V\n"
			      "V = yea | nay | NUMBER | STRING | < P* > | ( V* )\n"
			      "P = STRING -> V ;\n";

static void write_word(struct rng *rng, char *word)
{
	size_t size = 3 + rng_below(rng, 5);
	for (size_t i = 0; i < size; i++)
		word[i] = (char)('a' + rng_below(rng, 26));
	word[size] = '\0';
}

/* As in a real binary, the keywords lie scattered among other words. */
static struct trial trial_of(const struct language *language, uint64_t seed, size_t max_runs)
{
	struct trial trial = { .options.seed = seed,
		               .judge = language_judge,
		               .language = language,
		               .max_runs = max_runs };
	struct rng rng = { ~seed };
	for (size_t i = 0; i < language->item_count; i++) {
		for (size_t n = 0; n < DECOYS / language->item_count; n++) {
			char decoy[16];
			write_word(&rng, decoy);
			bytes_list_add(&trial.options.words, bytes_of_string(decoy));
		}
		if (is_lower((uint8_t)language->items[i][0]))
			bytes_list_add(&trial.options.words, bytes_of_string(language->items[i]));
	}
	return trial;
}

static void assert_every_token_used(const struct trial *trial, const char *grammar)
{
	const struct language *language = trial->language;
	for (size_t i = 0; i < language->item_count; i++) {
		const char *item = language->items[i];
		bool used = !language_is_token(item);
		for (size_t k = 0; k < trial->kept.count && !used; k++)
			used = language_uses(language, trial->kept.items[k], item);
		cr_expect(used, "seed %d, feedback %d: no input uses %s of\n%s",
		          (int)trial->options.seed, language->feedback, item, grammar);
	}
}

static struct language recipe_language(enum feedback feedback)
{
	struct language language = { .feedback = feedback,
		                     .comment_opener = "(*",
		                     .comment_closer = "*)",
		                     .quote = '`',
		                     .escape = '^' };
	language_compile(&language, recipes);
	return language;
}

Test(auto, the_first_ten_thousand_runs_pay)
{
	struct language language = { .feedback = TELLS_VIABILITY, .quote = '"', .escape = '\\' };
	language_compile(&language, records);
	struct trial trial = trial_of(&language, 1, 10000);
	trial_run(&trial);
	assert_every_token_used(&trial, records);
	trial_finish(&trial);
}

Test(auto, pays_for_few_hangs)
{
	struct language language = recipe_language(TELLS_POSITION);
	language.hang_word = "simmer";
	struct trial trial = trial_of(&language, 1, 200000);
	trial_run(&trial);
	cr_assert_gt(trial.hangs, 0);
	cr_assert_lt(trial.hangs, 20);
	cr_assert(trial_kept_with(&trial, "perhaps"));
	trial_finish(&trial);
}

Test(auto, holds_to_the_prefix_the_alphabet_and_the_limit_and_fills_it)
{
	struct language language = recipe_language(TELLS_POSITION);
	struct trial trial = trial_of(&language, 1, 50000);
	trial.options.prefix = bytes_of_string("serve ");
	trial.options.alphabet = bytes_of_string("1()*; ");
	trial.options.max_len = 100;
	trial_run(&trial);
	size_t longest = 0;
	for (size_t i = 0; i < trial.kept.count; i++) {
		struct bytes input = trial.kept.items[i];
		cr_assert_eq(strspn((const char *)input.data + 6, "1()*; "), input.size - 6);
		longest = size_max(longest, input.size);
	}
	cr_assert_gt(longest, 64);
	trial_finish(&trial);
}

Test(auto, the_seed_decides_every_input)
{
	struct language language = recipe_language(TELLS_POSITION);
	uint64_t histories[3];
	for (size_t i = 0; i < 3; i++) {
		struct trial trial = trial_of(&language, 0, 30000);
		trial.options.seed = i / 2;
		trial_run(&trial);
		histories[i] = trial.history;
		trial_finish(&trial);
	}
	cr_assert_eq(histories[0], histories[1]);
	cr_assert_neq(histories[0], histories[2]);
}

Test(auto, learns_keywords_from_the_users_inputs)
{
	struct language language = recipe_language(TELLS_VIABILITY);
	struct trial trial = trial_of(&language, 1, 30000);
	bytes_list_finish(&trial.options.words);
	bytes_list_add(&trial.offered, bytes_of_string("perhaps x pot serve y; lid"));
	trial_run(&trial);
	cr_assert(trial_found_token(&trial, "perhaps") && trial_found_token(&trial, "lid"));
	cr_assert(trial_kept_with(&trial, "serve("));
	trial_finish(&trial);
}

Test(auto, names_the_moves_when_one_is_unknown)
{
	struct search_options options = { .max_len = 10, .disabled_moves = "splice, dance" };
	struct error err;
	cr_assert_null(search_create(&options, (struct validator){ 0 },
	                             (struct search_listener){ 0 }, &err));
	cr_assert(strstr(err.message, "\"dance\"") && strstr(err.message, "survey, screen"));
}

Test(auto, ends_when_every_input_has_been_asked)
{
	struct language language = recipe_language(TELLS_POSITION);
	struct trial trial = trial_of(&language, 1, 1000);
	trial.options.alphabet = bytes_of_string("1;");
	trial.options.max_len = 2;
	trial_run(&trial);
	cr_assert_eq(trial.end, SEARCH_EXHAUSTED);
	trial_finish(&trial);
}
