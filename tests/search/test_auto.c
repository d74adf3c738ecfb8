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
			bytes_list_add(&trial.options.words.ranked, bytes_of_string(decoy));
		}
		if (language_is_token(language->items[i]) && strlen(language->items[i]) > 2)
			bytes_list_add(&trial.options.words.ranked,
			               bytes_of_string(language->items[i]));
	}
	return trial;
}

/* NULL if the kept inputs use every token of the language. */
static const char *find_unused_token(const struct trial *trial)
{
	const struct language *language = trial->language;
	for (size_t i = 0; i < language->item_count; i++) {
		const char *item = language->items[i];
		bool used = !language_is_token(item);
		for (size_t k = 0; k < trial->kept.count && !used; k++)
			used = bytes_contain(trial->kept.items[k], bytes_of_string(item)) &&
			       language_uses(language, trial->kept.items[k], item);
		if (!used)
			return item;
	}
	return NULL;
}

static bool uses_every_token(const struct trial *trial)
{
	return !find_unused_token(trial);
}

static void assert_every_token_used(const struct trial *trial, const char *grammar)
{
	const struct language *language = trial->language;
	cr_expect(uses_every_token(trial), "seed %d, feedback %d: no input uses %s of\n%s",
	          (int)trial->options.seed, language->feedback, find_unused_token(trial), grammar);
}

static void run_until_every_token_is_used(struct trial *trial, const char *grammar)
{
	trial->has_arrived = uses_every_token;
	trial_run(trial);
	assert_every_token_used(trial, grammar);
	trial_finish(trial);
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

Test(auto, reaches_every_construct_and_reports_only_real_tokens)
{
	for (enum feedback feedback = TELLS_POSITION; feedback <= TELLS_VIABILITY; feedback++) {
		struct language language = recipe_language(feedback);
		struct trial trial = trial_of(&language, 1, 250000);
		trial_run(&trial);
		assert_every_token_used(&trial, recipes);
		cr_expect(trial_kept_with(&trial, "^u"), "an escape of several bytes");
		cr_expect(trial_found_token(&trial, "otherwise") &&
		          trial_found_token(&trial, ":="));
		for (size_t i = 0; i < trial.tokens.count; i++) {
			const char *token = (const char *)trial.tokens.items[i].data;
			cr_expect(strstr(recipes, token) || strcmp(token, "(*") == 0, "reported %s",
			          token);
		}
		cr_expect_lt(trial.repeated_runs, trial.runs / 10, "%zu runs were repeats",
		             trial.repeated_runs);
		trial_finish(&trial);
	}
}

Test(auto, parts_tokens_where_the_target_needs_spaces)
{
	struct language language = { .feedback = TELLS_VIABILITY, .needs_spaces = true };
	static const char grammar[] = "S = T T*\n"
				      "T = bind NAME ::= E . | while E { T* } | emit E , E .\n"
				      "E = NUMBER | NAME | ( E + E ) | [ E .. E ]\n";
	language_compile(&language, grammar);
	struct trial trial = trial_of(&language, 1, 100000);
	run_until_every_token_is_used(&trial, grammar);
}

Test(auto, takes_a_compound_for_one_keyword)
{
	struct language language = { .feedback = TELLS_POSITION, .name_marks = "-?!." };
	static const char grammar[] =
		"S = ( new-world NAME T* )\n"
		"T = ( add-room NAME T* ) | ( set! NAME E ) | ( go-to-room NAME )\n"
		"E = NUMBER | ( empty? NAME ) | ( num.add E E ) | room\n";
	language_compile(&language, grammar);
	struct trial trial = trial_of(&language, 1, 250000);
	bytes_list_add(&trial.options.words.ranked, bytes_of_string("room-service"));
	trial_run(&trial);
	assert_every_token_used(&trial, grammar);
	cr_expect(trial_found_token(&trial, "go-to-room") &&
	          !trial_found_token(&trial, "room-service"));
	trial_finish(&trial);
}

Test(auto, constructs_are_finished_with_no_mutation)
{
	struct language language = recipe_language(TELLS_VIABILITY);
	struct trial trial = trial_of(&language, 1, 100000);
	trial.options.disabled_moves = "mutate";
	run_until_every_token_is_used(&trial, recipes);
}

Test(auto, the_first_ten_thousand_runs_pay)
{
	struct language language = { .feedback = TELLS_VIABILITY, .quote = '"', .escape = '\\' };
	language_compile(&language, records);
	struct trial trial = trial_of(&language, 1, 10000);
	run_until_every_token_is_used(&trial, records);
}

Test(auto, gets_on_with_only_yes_and_no)
{
	static const char grammar[] = "S = T T*\n"
				      "T = halt ; | show E ; | NAME = E ; | { T* }\n"
				      "E = A R*\n"
				      "R = + A | times A\n"
				      "A = NUMBER | NAME | ( E )\n";
	struct language language = { .feedback = TELLS_NOTHING };
	language_compile(&language, grammar);
	struct trial trial = trial_of(&language, 1, 250000);
	run_until_every_token_is_used(&trial, grammar);
}

/* Statements of random shapes, each led by a keyword of its own so that all can be reached. */
static void write_grammar(struct rng *rng, struct buffer *grammar)
{
	static const char *const parts[] = {
		"E", "NAME", "NUMBER", "( E )", "{ T* }", "E , E", "T"
	};
	static const char *const marks[] = { ";", ":", "=", "!", "@", "::", "->", "<-", "%%", "?" };
	char word[16];
	buffer_append_format(grammar, "S = T T*\nE = NUMBER | NAME | ( E ) | - E\nT = NAME = E ;");
	for (size_t statement = 0; statement < 5; statement++) {
		write_word(rng, word);
		buffer_append_format(grammar, " | %s", word);
		for (size_t left = 1 + rng_below(rng, 3); left > 0; left--) {
			write_word(rng, word);
			buffer_append_format(grammar, " %s", parts[rng_below(rng, 7)]);
			buffer_append_format(grammar, " %s",
			                     rng_one_in(rng, 2) ? word : marks[rng_below(rng, 10)]);
		}
	}
	buffer_append_format(grammar, "\n");
}

Test(auto, reaches_every_token_of_random_languages)
{
	for (uint64_t seed = 0; seed < 4; seed++) {
		struct rng rng = { seed };
		struct buffer grammar = { 0 };
		write_grammar(&rng, &grammar);
		struct language language = { .feedback =
			                             seed % 2 ? TELLS_POSITION : TELLS_VIABILITY };
		language_compile(&language, buffer_string(&grammar));
		struct trial trial = trial_of(&language, seed, 150000);
		run_until_every_token_is_used(&trial, buffer_string(&grammar));
		buffer_finish(&grammar);
	}
}

Test(auto, finds_a_crash_three_constructs_deep)
{
	struct language language = recipe_language(TELLS_VIABILITY);
	language.crash_path[0] = "simmer";
	language.crash_path[1] = "taste";
	language.crash_path[2] = "perhaps";
	struct trial trial = trial_of(&language, 1, 1000000);
	trial.stop_at_crash = true;
	trial_run(&trial);
	cr_assert_gt(trial.crashes, 0);
	trial_finish(&trial);
}

Test(auto, pays_for_few_hangs)
{
	struct language language = recipe_language(TELLS_POSITION);
	language.hang_word = "simmer";
	struct trial trial = trial_of(&language, 1, 100000);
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

Test(auto, a_resumed_search_keeps_little_again)
{
	struct language language = { .feedback = TELLS_POSITION, .quote = '"', .escape = '\\' };
	language_compile(&language, records);
	struct trial first = trial_of(&language, 1, 150000);
	trial_run(&first);
	struct trial second = trial_of(&language, 2, 50000);
	for (size_t i = 0; i < first.kept.count; i++)
		bytes_list_add(&second.offered, first.kept.items[i]);
	second.offered_already_kept = true;
	trial_run(&second);
	cr_assert_lt(second.kept.count, first.kept.count / 5, "%zu after %zu", second.kept.count,
	             first.kept.count);
	trial_finish(&first);
	trial_finish(&second);
}

Test(auto, tries_the_strings_that_stand_beside_a_keyword)
{
	static const char grammar[] = "S = T T*\n"
				      "T = halt ; | vec.shuffle ; | vec.widen ; | lane.narrow ;\n";
	struct language language = { .feedback = TELLS_POSITION, .name_marks = "." };
	language_compile(&language, grammar);
	struct trial trial = {
		.options.seed = 1, .judge = language_judge, .language = &language, .max_runs = 5000
	};
	bytes_list_add(&trial.options.words.ranked, bytes_of_string("halt"));
	const char *const chain[] = { "HALT", "VEC.SHUFFLE", "VEC.WIDEN", "LANE.NARROW" };
	for (size_t i = 0; i < 20; i++)
		bytes_list_add(&trial.options.words.strings,
		               bytes_of_string(i % 5 ? "unrelated" : chain[i / 5]));
	run_until_every_token_is_used(&trial, grammar);
}

Test(auto, learns_keywords_from_the_users_inputs)
{
	struct language language = recipe_language(TELLS_VIABILITY);
	struct trial trial = trial_of(&language, 1, 30000);
	words_finish(&trial.options.words);
	bytes_list_add(&trial.offered, bytes_of_string("perhaps x pot serve y; lid"));
	trial_run(&trial);
	cr_assert(trial_found_token(&trial, "perhaps") && trial_found_token(&trial, "lid"));
	bool serves_alone = false;
	for (size_t i = 0; i < trial.kept.count; i++)
		serves_alone |= strncmp((const char *)trial.kept.items[i].data, "serve", 5) == 0;
	cr_assert(serves_alone && trial_kept_with(&trial, "("));
	trial_finish(&trial);
}

static bool has_short_excerpt(const struct trial *trial)
{
	for (size_t i = 0; i < trial->kept.count; i++)
		if (trial->kept.items[i].size < 200 &&
		    language_uses(trial->language, trial->kept.items[i], "enough"))
			return trial_found_token(trial, "flavour");
	return false;
}

Test(auto, reuses_the_words_and_parts_at_the_far_end_of_a_long_sample)
{
	struct language language = recipe_language(TELLS_NOTHING);
	struct trial trial = trial_of(&language, 1, 60000);
	struct buffer sample = { 0 };
	for (size_t i = 0; i < 200; i++)
		buffer_append_format(&sample, "serve %zu;\n", i);
	buffer_append_format(&sample, "taste 1 among flavour 2 => serve 3; enough\n");
	words_finish(&trial.options.words);
	trial.sample = buffer_view(&sample);
	trial.options.max_len = 2 * sample.size;
	trial.has_arrived = has_short_excerpt;
	trial_run(&trial);
	cr_expect(trial_kept_with(&trial, buffer_string(&sample)));
	cr_expect(has_short_excerpt(&trial));
	trial_finish(&trial);
	buffer_finish(&sample);
}

/* Magic, then records of a two-byte type, a length and that many bytes, then an end mark. */
static struct verdict judge_binary(const void *language, struct bytes input)
{
	(void)language;
	static const uint8_t marks[][2] = { { 0x8e, 0x21 }, { 0x8e, 0xb4 }, { 0x8e, 0x07 } };
	size_t at = 0;
	for (size_t i = 0; i < 3; i++) {
		if (input.size < at + 2)
			return verdict_of(VERDICT_INCOMPLETE);
		if (memcmp(input.data + at, marks[i], 2) != 0)
			return verdict_of(VERDICT_INCORRECT);
		if (i == 1 && input.size == at + 2)
			return verdict_of(VERDICT_INCOMPLETE);
		if (i == 1 && input.data[at + 2] < 200)
			return verdict_of(VERDICT_INCORRECT);
		at += i == 1 ? 3U + input.data[at + 2] : 2;
	}
	return verdict_of(input.size == at ? VERDICT_COMPLETE : VERDICT_INCORRECT);
}

Test(auto, fills_a_binary_format)
{
	struct trial trial = { .judge = judge_binary, .max_runs = 400000, .stop_at_valid = true };
	trial_run(&trial);
	cr_assert_gt(trial.kept.count, 0);
	trial_finish(&trial);
}

static struct verdict judge_leniently(const void *language, struct bytes input)
{
	(void)language;
	(void)input;
	return verdict_of(VERDICT_COMPLETE);
}

static bool kept_in_quotes(const struct trial *trial, char mark)
{
	for (size_t i = 0; i < trial->kept.count; i++) {
		struct bytes text = trial->kept.items[i];
		if (text.size < 3 || text.data[0] != '"')
			continue;
		const uint8_t *closer = memchr(text.data + 1, '"', text.size - 1);
		if (closer && memchr(text.data, mark, (size_t)(closer - text.data)))
			return true;
	}
	return false;
}

static bool kept_repeated(const struct trial *trial, char mark)
{
	for (size_t i = 0; i < trial->kept.count; i++) {
		size_t repeats = 0;
		for (size_t at = 0; at < trial->kept.items[i].size; at++)
			repeats += trial->kept.items[i].data[at] == (uint8_t)mark;
		if (repeats > 128)
			return true;
	}
	return false;
}

static size_t count_marks(const struct trial *trial, bool (*is_kept)(const struct trial *, char))
{
	size_t count = 0;
	for (const char *mark = "!#$%&*+,-./:;=?@^|~"; *mark; mark++)
		count += is_kept(trial, *mark);
	return count;
}

static bool has_many_marks(const struct trial *trial)
{
	return count_marks(trial, kept_in_quotes) >= 5 && count_marks(trial, kept_repeated) >= 12;
}

Test(auto, keeps_marks_quoted_and_repeated_where_everything_is_valid)
{
	for (uint64_t seed = 1; seed <= 2; seed++) {
		struct trial trial = { .options.seed = seed,
			               .judge = judge_leniently,
			               .max_runs = 400000,
			               .has_arrived = has_many_marks };
		trial_run(&trial);
		cr_expect(has_many_marks(&trial), "seed %d: of 19, %zu quoted and %zu repeated",
		          (int)seed, count_marks(&trial, kept_in_quotes),
		          count_marks(&trial, kept_repeated));
		trial_finish(&trial);
	}
}

Test(auto, names_the_moves_when_one_is_unknown)
{
	struct search_options options = { .max_len = 10, .disabled_moves = "splice, dance" };
	struct error err;
	cr_assert_null(search_create(&options, (struct validator){ 0 },
	                             (struct search_listener){ 0 }, &err));
	cr_assert(strstr(err.message, "\"dance\"") && strstr(err.message, "expand, discover"));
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

static uint64_t surcharges;

/* As a compiler whose front end is quick, and whose back end is not. */
static struct verdict judge_at_a_cost(const void *language, struct bytes input)
{
	struct verdict verdict = language_judge(language, input);
	verdict.is_slow = verdict.kind == VERDICT_COMPLETE;
	surcharges += verdict.is_slow ? 512 : 0;
	return verdict;
}

static uint64_t overhead(void *context)
{
	(void)context;
	return surcharges;
}

Test(auto, few_runs_go_to_inputs_that_are_slow)
{
	struct language language = recipe_language(TELLS_POSITION);
	struct trial even = trial_of(&language, 1, 120000), uneven = trial_of(&language, 1, 120000);
	uneven.judge = judge_at_a_cost;
	uneven.options.observer.overhead = overhead;
	trial_run(&even);
	trial_run(&uneven);
	cr_expect_lt(3 * uneven.valid_runs, even.valid_runs, "%zu and %zu", uneven.valid_runs,
	             even.valid_runs);
	cr_expect(trial_kept_with(&uneven, "whisk") && trial_kept_with(&uneven, "simmer"));
	trial_finish(&even);
	trial_finish(&uneven);
}
