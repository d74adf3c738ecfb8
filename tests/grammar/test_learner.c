/* The learner against grammars that it is not shown, with a few short examples of each. */
#include "base/alloc.h"
#include "base/ascii.h"
#include "base/word.h"
#include "grammar/cfg/recogniser.h"
#include "grammar/cfg/sampler.h"
#include "grammar/cfg/write.h"
#include "grammar/learn/learner.h"
#include "tests/grammar/language.h"

#define SAMPLES 200

static const struct bytes_list no_words;

static enum verdict_kind judge_by_grammar(void *recogniser, struct bytes input)
{
	return recogniser_accepts(recogniser, input) ? VERDICT_COMPLETE : VERDICT_INCOMPLETE;
}

/* The examples have a bar between them. */
static struct learned learn(struct pretend_target *target, const char *examples)
{
	struct bytes_list inputs = { 0 };
	for (const char *at = examples; at; at = strchr(at, '|') ? strchr(at, '|') + 1 : NULL)
		bytes_list_add(&inputs, (struct bytes){ (const uint8_t *)at, strcspn(at, "|") });
	struct learner *learner = learner_create(pretend_validator(target), 1, &no_words);
	learner_offer(learner, &inputs, &(struct bytes_list){ 0 });
	while (learner_step(learner))
		;
	struct learned learned = { 0 };
	learner_conclude(learner, &learned);
	learner_destroy(learner);
	bytes_list_finish(&inputs);
	return learned;
}

static void expect_within(const struct grammar *part, const struct grammar *whole,
                          const char *fault)
{
	struct error err;
	struct rng rng = { 2 };
	struct sampler *sampler = sampler_create(part, 40, &err);
	struct recogniser *recogniser = recogniser_create(whole);
	for (size_t i = 0; i < SAMPLES; i++) {
		struct bytes sample = sampler_next(sampler, &rng);
		if (!recogniser_accepts(recogniser, sample)) {
			cr_expect_fail("%s: '%.*s'", fault, (int)sample.size, sample.data);
			break;
		}
	}
	recogniser_destroy(recogniser);
	sampler_destroy(sampler);
}

static void expect_learned(const char *text, const char *examples, const char *in_bnf)
{
	struct grammar truth = grammar_of(text);
	struct recogniser *recogniser = recogniser_create(&truth);
	struct learned learned =
		learn(&(struct pretend_target){ judge_by_grammar, recogniser, 0, 0 }, examples);
	cr_assert_gt(learned.full.rule_count, 0);
	expect_within(&truth, &learned.full, "not learned");
	expect_within(&learned.full, &truth, "not valid");
	cr_expect(!is_left_recursive(&learned.full));
	cr_expect_eq(learned.precision.passed, LEARNER_PRECISION_SAMPLES);
	struct buffer bnf = { 0 };
	grammar_print_bnf(&learned.brief, &bnf);
	cr_expect(strstr(buffer_string(&bnf), in_bnf), "%s", buffer_string(&bnf));
	buffer_finish(&bnf);
	learned_finish(&learned);
	recogniser_destroy(recogniser);
	grammar_finish(&truth);
}

Test(learner, operators_that_bind_differently_with_no_blanks)
{
	expect_learned("{`<start>`: [[`<sum>`], [`<sum>`, `=`, `<sum>`]],"
	               " `<sum>`: [[`<term>`], [`<sum>`, `+`, `<term>`]],"
	               " `<term>`: [[`<n>`], [`(`, `<start>`, `)`], [`<term>`, `!`]],"
	               " `<n>`: [[`<d>`], [`<n>`, `<d>`]], `<d>`: [[`1`], [`2`], [`3`], [`4`]]}",
	               "2|(1)|1+3|4=4|12!", "<number> ::= [1-4]");
}

Test(learner, keywords_need_a_blank_between_them_and_marks_do_not)
{
	expect_learned("{`<start>`: [[`<w>`, `<e>`, `<w>`]],"
	               " `<e>`: [[`on`], [`not `, `<w>`, `<e>`], [`not`, `<list>`], [`<list>`]],"
	               " `<list>`: [[`[`, `<w>`, `]`], [`[`, `<items>`, `]`]],"
	               " `<items>`: [[`<start>`], [`<start>`, `,`, `<items>`]],"
	               " `<w>`: [[], [` `, `<w>`]]}",
	               "on|[]|not on|[on,on]", "\"not\" <rule");
}

/* As many b as a, and as many c. */
static enum verdict_kind judge_three_counts(void *unused, struct bytes input)
{
	(void)unused;
	size_t third = input.size / 3;
	for (size_t i = 0; i < input.size; i++)
		if (input.size % 3 || input.data[i] != (uint8_t) "<=>"[i / third])
			return VERDICT_INCOMPLETE;
	return VERDICT_COMPLETE;
}

Test(learner, a_language_that_is_not_context_free_gets_a_sound_part)
{
	struct pretend_target target = { .judge = judge_three_counts };
	struct learned learned = learn(&target, "<=>|<<==>>|<<<===>>>");
	cr_expect_eq(learned.precision.passed, LEARNER_PRECISION_SAMPLES);
	cr_expect(derives(&learned.full, bytes_of_string("<<==>>"), false));
	cr_expect(derives(&learned.full, bytes_of_string(""), false));
	learned_finish(&learned);
}

Test(learner, wherever_the_work_ends_the_grammar_claims_no_precision)
{
	struct grammar truth = grammar_of("{`<start>`: [[`.`], [`(`, `<start>`, `<start>`, `)`]]}");
	struct recogniser *recogniser = recogniser_create(&truth);
	size_t cut_short = 0;
	for (size_t runs = 1; runs < 3000; runs += 1 + runs / 2) {
		struct pretend_target target = { judge_by_grammar, recogniser, .max_runs = runs };
		struct learned learned = learn(&target, ".|(..)");
		if (learned.full.rule_count > 0 && target.runs > runs) {
			cut_short++;
			cr_expect_eq(learned.precision.tried, 0);
			cr_expect(derives(&learned.full, bytes_of_string("."), false));
		}
		learned_finish(&learned);
	}
	cr_expect_gt(cut_short, 0);
	recogniser_destroy(recogniser);
	grammar_finish(&truth);
}

static enum verdict_kind judge_lists_of_atoms(void *unused, struct bytes input)
{
	(void)unused;
	int depth = 0, lists = 0;
	for (size_t i = 0; i < input.size; i++) {
		uint8_t byte = input.data[i];
		depth += (byte == '(') - (byte == ')');
		lists += byte == ')' && depth == 0;
		bool is_atom = depth > 0 && (is_lower(byte) || is_digit(byte));
		if (depth < 0 || !(is_atom || (byte && strchr("() ", byte))))
			return VERDICT_INCORRECT;
	}
	return depth == 0 && lists == 1 ? VERDICT_COMPLETE : VERDICT_INCOMPLETE;
}

Test(learner, a_name_keeps_its_digits_where_a_number_could_follow_it)
{
	struct pretend_target target = { .judge = judge_lists_of_atoms };
	struct learned learned = learn(&target, "()|(a)|(1)");
	cr_expect(derives(&learned.full, bytes_of_string("(ab12 (3 c4)())"), false));
	cr_expect_eq(learned.precision.passed, LEARNER_PRECISION_SAMPLES);
	learned_finish(&learned);
}

Test(learner, a_list_of_statements_is_not_cut_in_the_middle_of_one)
{
	expect_learned("{`<start>`: [[`<s>`], [`<s>`, `<start>`]],"
	               " `<s>`: [[`!`, `<e>`, `.`], [`?`, `<e>`, `:`, `<e>`, `.`]],"
	               " `<e>`: [[`<t>`], [`<t>`, `+`, `<e>`]], `<t>`: [[`*`], [`(`, `<e>`, `)`]]}",
	               "!*.|!(*).|!*+*.|?*:*.",
	               "<start> ::= <rule_1>\n<rule_1> ::= <rule_2> | <rule_2> <rule_1>\n");
}

Test(learner, a_marked_token_that_no_example_has_is_guessed)
{
	expect_learned(
		"{`<start>`: [[`[`, `<w>`, `<v>`, `<w>`, `]`]], `<w>`: [[], [` `, `<w>`]],"
		" `<v>`: [[`<d>`], [`$`, `<d>`, `<d>`, `<d>`]], `<d>`: [[`1`], [`2`], [`3`]]}",
		"[1]", "\"$\" [1-3] [1-3] ");
}

/* "@" is a value everywhere but between braces, however deep. */
Test(learner, a_token_that_an_ancestor_forbids_is_kept_where_it_is_valid)
{
	expect_learned(
		"{`<start>`: [[`*`], [`@`], [`{`, `<in>`, `}`], [`(`, `<start>`, `)`],"
		"  [`-`, `<start>`], [`~`, `<start>`, `;`], [`<`, `<start>`, `,`, `<start>`, `>`],"
		"  [`[`, `<start>`, `:`, `*`, `]`], [`!`, `!`, `<start>`, `?`]],"
		" `<in>`: [[`*`], [`{`, `<in>`, `}`], [`(`, `<in>`, `)`],"
		"  [`-`, `<in>`], [`~`, `<in>`, `;`], [`<`, `<in>`, `,`, `<in>`, `>`],"
		"  [`[`, `<in>`, `:`, `*`, `]`], [`!`, `!`, `<in>`, `?`]]}",
		"*|@|(*)|-*|~*;|<*,*>|[*:*]|!!*?|{*}", "<start>");
}

Test(learner, letters_are_tokens_where_no_blank_parts_them)
{
	expect_learned("{`<start>`: [[`a`, `b`], [`a`, `<start>`, `b`], [`c`, `<start>`]]}",
	               "ab|aabb|cab|acabb", "\"a\" <rule");
}

Test(learner, offered_words_that_do_as_names_do_not_become_keywords)
{
	struct pretend_target target = { .judge = judge_lists_of_atoms };
	struct bytes inputs[] = { bytes_of_string("(a)"), bytes_of_string("(())") };
	struct bytes word = bytes_of_string("plain");
	struct learner *learner = learner_create(pretend_validator(&target), 1, &no_words);
	learner_offer(learner, &(struct bytes_list){ inputs, 2, 0 },
	              &(struct bytes_list){ &word, 1, 0 });
	while (learner_step(learner))
		;
	struct learned learned = { 0 };
	struct buffer bnf = { 0 };
	cr_assert(learner_conclude(learner, &learned));
	grammar_print_bnf(&learned.brief, &bnf);
	cr_expect(strstr(buffer_string(&bnf), "<name") && !strstr(buffer_string(&bnf), "plain"));
	buffer_finish(&bnf);
	learned_finish(&learned);
	learner_destroy(learner);
}

Test(learner, a_mark_that_goes_before_an_operand_is_guessed)
{
	expect_learned("{`<start>`: [[`(`, `<test>`, `)`]], `<test>`: [[`*=*`], [`!`, `<test>`]]}",
	               "(*=*)", "\"!\" <rule");
}

Test(learner, a_part_of_a_form_is_found_to_nest)
{
	expect_learned("{`<start>`: [[`*:`, `<block>`]],"
	               " `<block>`: [[`?`, `{`, `}`], [`?`, `{`, `<block>`, `}`]]}",
	               "*:?{}", "<start>");
}

Test(learner, an_escaped_quote_that_no_example_has_is_learned)
{
	expect_learned("{`<start>`: [[`(`, `<w>`, `'`, `<text>`, `'`, `<w>`, `)`]],"
	               " `<w>`: [[], [` `, `<w>`]],"
	               " `<text>`: [[], [`<byte>`, `<text>`], [`^'`, `<text>`]],"
	               " `<byte>`: [[` `], [`)`], [`]`], [`,`], [`=`], [`;`], [`n`]]}",
	               "('n')", "\"^\"");
}

/* Takes "(on)" and "(on) again (on)", with any spaces between the tokens. */
static enum verdict_kind judge_on_again(void *unused, struct bytes input)
{
	(void)unused;
	const char *const tokens[] = { "(", "on", ")", "again", "(", "on", ")" };
	size_t count = 0;
	for (size_t at = 0; at < input.size;) {
		if (input.data[at] == ' ') {
			at++;
			continue;
		}
		struct bytes token = bytes_slice(input, at, unit_end(input, at));
		if (count == COUNT_OF(tokens) ||
		    !bytes_equal(token, bytes_of_string(tokens[count++])))
			return VERDICT_INCORRECT;
		at += token.size;
	}
	return count == 3 || count == COUNT_OF(tokens) ? VERDICT_COMPLETE : VERDICT_INCOMPLETE;
}

Test(learner, a_keyword_that_no_example_has_is_found_among_the_words)
{
	struct pretend_target target = { .judge = judge_on_again };
	struct bytes input = bytes_of_string("(on)");
	struct bytes items[] = { bytes_of_string("usage"), bytes_of_string("again") };
	struct bytes_list words = { items, COUNT_OF(items), 0 };
	struct learner *learner = learner_create(pretend_validator(&target), 1, &words);
	learner_offer(learner, &(struct bytes_list){ &input, 1, 0 }, &no_words);
	while (learner_step(learner))
		;
	struct learned learned = { 0 };
	cr_assert(learner_conclude(learner, &learned));
	cr_expect(derives(&learned.full, bytes_of_string("(on) again(on)"), false));
	cr_expect_eq(learned.precision.passed, LEARNER_PRECISION_SAMPLES);
	learned_finish(&learned);
	learner_destroy(learner);
}
