/* One language, reported in many ways: the inferred verdicts are compared with the true ones. */
#include <criterion/criterion.h>

#include "adapters/rules/position.h"
#include "adapters/rules/rules.h"
#include "base/rng.h"
#include "toy.h"

#define WARM_UP_INPUTS 1500
#define SCORED_INPUTS 1500

#define out(...) buffer_append_format(&toy->out, __VA_ARGS__)
#define err(...) buffer_append_format(&toy->err, __VA_ARGS__)
#define STYLE(name) static int name(struct toy *toy, const struct toy_result *result)

static bool failed(const struct toy_result *result)
{
	return result->kind != VERDICT_COMPLETE;
}

static struct bytes rest_of(const struct toy_result *result, size_t most)
{
	return bytes_slice(result->input, result->offset,
	                   size_min(result->offset + most, result->input.size));
}

STYLE(by_convention)
{
	(void)toy;
	return result->kind == VERDICT_INCOMPLETE ? 255 : failed(result);
}

STYLE(by_convention_with_echo)
{
	buffer_append(&toy->out, result->input);
	return by_convention(toy, result);
}

STYLE(by_other_statuses)
{
	(void)toy;
	return result->kind == VERDICT_INCOMPLETE ? 2 : failed(result);
}

STYLE(by_status_from_end)
{
	(void)toy;
	if (result->kind == VERDICT_INCORRECT)
		return (int)size_min(result->input.size - result->offset, 254);
	return failed(result) ? 255 : 0;
}

STYLE(by_status_from_start)
{
	(void)toy;
	return failed(result) ? (int)size_min(result->offset + 1, 254) : 0;
}

STYLE(by_offset)
{
	if (failed(result))
		err("toy 2.1: %s: %s at byte %zu\n", toy->path, result->reason, result->offset);
	return failed(result);
}

STYLE(by_offset_and_size)
{
	if (failed(result))
		err("stopped at %zu of %zu\n", result->offset, result->input.size);
	return failed(result);
}

STYLE(by_column)
{
	if (failed(result))
		err("%s:%zu:%zu: %s\n", toy->path, result->line, result->column, result->reason);
	return failed(result) ? 255 : 0;
}

STYLE(by_column_on_second_line)
{
	if (failed(result))
		err("error[E7]: %s\n --> col %zu, row %zu\n", result->reason, result->column - 1,
		    result->line);
	return failed(result);
}

STYLE(by_caret)
{
	if (!failed(result))
		return 0;
	err("%s\n%3zu | ", result->reason, result->line);
	buffer_append(&toy->err, bytes_slice(result->input, result->offset + 1 - result->column,
	                                     position_line_end(result->input, result->line - 1)));
	err("\n    | %*s\n", (int)result->column, "^");
	return 1;
}

STYLE(by_rest)
{
	if (!failed(result))
		return 0;
	err("%s before [", result->reason);
	buffer_append(&toy->err, rest_of(result, 10));
	err("]\n");
	return 1;
}

STYLE(by_wording)
{
	if (failed(result))
		err("%s\n", result->kind == VERDICT_INCOMPLETE ? "ran dry" : result->reason);
	return failed(result);
}

STYLE(after_a_warning_at_the_end)
{
	if (failed(result) && result->offset + 1 >= result->input.size)
		err("toy: warning: the last line has no line break\n");
	return by_wording(toy, result);
}

STYLE(by_traceback)
{
	if (failed(result))
		err("Trace:\n  file main, line 31\n  file toy, line %zu\nFault: %s (%zu)\n",
		    strlen(result->reason), result->reason, result->offset);
	return failed(result);
}

STYLE(between_banner_and_footer)
{
	err("toy, the parser\n");
	by_offset(toy, result);
	err("goodbye\n");
	return failed(result);
}

STYLE(with_random_id)
{
	if (!failed(result))
		return 0;
	struct rng rng = { toy->runs };
	err("[req-");
	for (size_t i = 0; i < 8; i++)
		err("%c", "abcdefghijkLMNOP0123"[rng_below(&rng, 20)]);
	err("] pid %zu: ", toy->runs);
	return by_offset(toy, result);
}

STYLE(with_several_errors)
{
	by_offset(toy, result);
	if (failed(result))
		err("giving up at byte %zu\n%zu errors\n", result->input.size,
		    result->input.size % 3 + 2);
	return failed(result);
}

STYLE(with_warnings)
{
	if (bytes_contain(bytes_slice(result->input, 0, result->offset), bytes_of_string("207")))
		err("note: a large number\n");
	return by_offset(toy, result);
}

STYLE(zero_with_stderr)
{
	by_offset(toy, result);
	buffer_append(&toy->out, result->input);
	return 0;
}

STYLE(zero_with_stderr_and_warnings)
{
	if (bytes_contain(bytes_slice(result->input, 0, result->offset), bytes_of_string("207")))
		err("warning: a large number\n");
	by_offset(toy, result);
	return 0;
}

STYLE(zero_with_stdout_and_results)
{
	if (result->offset > 4)
		out("%zu items\n", result->offset / 4);
	if (failed(result))
		out("TOY error: %s at %zu\n", result->reason, result->offset);
	return 0;
}

STYLE(zero_with_ok)
{
	if (failed(result))
		out("%s at %zu\n", result->reason, result->offset);
	else
		out("fine\n");
	return 0;
}

STYLE(zero_with_yes_or_no)
{
	out("%s\n", failed(result) ? "INVALID" : "VALID");
	return 0;
}

STYLE(zero_with_ok_on_stderr)
{
	if (failed(result))
		err("error: %s at %zu\n", result->reason, result->offset);
	else
		err("0 errors\n");
	return 0;
}

/* As a target that takes the input's end for a good place to stop, and only says that it was not.
 */
STYLE(zero_at_the_end)
{
	by_offset(toy, result);
	return result->kind == VERDICT_INCORRECT;
}

/* No probe draws the error that leaves the status at 0. */
STYLE(zero_after_one_kind_of_error)
{
	if (failed(result))
		err("syntax error at %zu\n", result->offset);
	return failed(result) && strcmp(result->reason, "comment never ends") != 0;
}

STYLE(one_for_success)
{
	by_offset(toy, result);
	return !failed(result);
}

STYLE(one_for_success_two_for_errors)
{
	return by_offset(toy, result) + 1;
}

STYLE(one_for_success_in_words)
{
	if (failed(result))
		out("NO %zu\n", result->offset);
	else
		out("fine\n");
	return !failed(result);
}

STYLE(zero_with_a_count_of_errors)
{
	err("read %zu bytes, %d errors\n", result->offset, failed(result));
	return 0;
}

STYLE(with_a_denial_of_errors)
{
	if (failed(result))
		out("Parse error at %zu\n", result->offset);
	else
		out("No syntax error detected\n");
	return 0;
}

STYLE(zero_with_a_record)
{
	if (failed(result))
		out("{\"ok\":false,\"error\":{\"at\":%zu}}\n", result->offset);
	else
		out("{\"ok\":true,\"error\":null}\n");
	return 0;
}

STYLE(by_previous_token)
{
	if (failed(result))
		err("Trace:\n  in value\nBad: after %zu\n", result->previous);
	return failed(result);
}

STYLE(silently)
{
	(void)toy;
	return failed(result);
}

STYLE(with_one_message)
{
	if (failed(result))
		err("syntax error\n");
	return failed(result);
}

/* As a target that decodes, or finds all tokens, before it parses. */
STYLE(after_checking_every_byte)
{
	for (size_t i = 0; i < result->input.size; i++) {
		if (result->input.data[i] > '~' || result->input.data[i] == '`') {
			err("strange character at byte %zu\n", i);
			return 1;
		}
	}
	return by_offset(toy, result);
}

STYLE(only_within_tags)
{
	return bytes_contain(result->input, bytes_of_string("<%")) ? by_offset(toy, result) : 0;
}

STYLE(by_token_or_placeholder)
{
	struct bytes token = rest_of(result, 3);
	if (failed(result))
		err("line %zu: syntax error near '%.*s'\n", result->line,
		    token.size ? (int)token.size : 3,
		    token.size ? (const char *)token.data : "EOF");
	return failed(result);
}

/* As grep: 0 if the pattern matched, 1 if it did not, and 2 for a wrong one. */
STYLE(one_for_no_match)
{
	if (failed(result))
		return by_offset(toy, result) + 1;
	return result->input.size > 4;
}

/* Its language has no spaces, so an error never comes as late as where most are planted. */
STYLE(in_finnish_without_spaces)
{
	size_t at = 0;
	while (at < result->offset && strchr("[],7", result->input.data[at]))
		at++;
	if (failed(result) || at < result->offset)
		err("J\xe4sennin 3: virhe merkin %zu kohdalla\n", at + 1);
	return failed(result) || at < result->offset;
}

STYLE(in_hexadecimal)
{
	if (failed(result))
		err("wrong byte at 0x%zx\n", result->offset);
	return failed(result);
}

STYLE(in_padded_hexadecimal)
{
	if (failed(result))
		err("0x%016zX: wrong byte\n", result->offset);
	return failed(result);
}

STYLE(after_a_version)
{
	if (failed(result))
		err("[NOTE] (%zu) : toy version is 2.6.4-3+deb3\n[NOTE] (%zu) : run from /opt/toy\n"
		    "[STOP] (%zu) : %s\n",
		    toy->runs, toy->runs, toy->runs,
		    result->kind == VERDICT_INCOMPLETE ? "ran dry" : result->reason);
	return failed(result);
}

STYLE(with_a_checksum)
{
	if (failed(result))
		err("sum %08x is not %08x\n", (unsigned)bytes_hash(result->input, 0),
		    (unsigned)bytes_hash(result->input, 1));
	return failed(result);
}

STYLE(with_an_unwritable_output)
{
	if (!failed(result))
		err("toy: out.bin: Read-only file system\n");
	by_offset(toy, result);
	return 1;
}

struct score {
	size_t wrong_acceptances; /* in either direction */
	size_t viable, viable_called_dead;
	size_t dead, dead_found, dead_located;
	size_t runs;
	size_t signatures;
	uint64_t digest; /* of the kinds and indexes */
};

static struct score score_adapter(struct toy *toy, struct adapter *adapter, uint64_t first_seed,
                                  size_t count)
{
	struct judge *judge = judge_create(adapter, toy_runner(toy));
	struct score score = { 0 };
	struct buffer input = { 0 };
	size_t runs_before = toy->runs;
	uint64_t signatures[64];
	for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
		toy_random_input(toy, seed, &input);
		/* Padding ends the last token, so half of one is incorrect. */
		if (toy->block_size > 1 && input.size > 0 && input.data[input.size - 1] == '#')
			continue;
		struct toy_result truth = toy_parse(toy, buffer_view(&input));
		struct verdict verdict = judge_bytes(judge, buffer_view(&input));
		bool is_called_dead = verdict.kind == VERDICT_INCORRECT;
		score.wrong_acceptances += (verdict.kind != VERDICT_COMPLETE) != failed(&truth);
		if (truth.kind == VERDICT_INCORRECT) {
			score.dead++;
			score.dead_found += is_called_dead;
			score.dead_located += is_called_dead && verdict.index == truth.offset;
		} else {
			score.viable++;
			score.viable_called_dead += is_called_dead;
		}
		size_t known = 0;
		while (known < score.signatures && signatures[known] != verdict.signature)
			known++;
		if (known == score.signatures && known < 64)
			signatures[score.signatures++] = verdict.signature;
		score.digest = mix_bits(score.digest + verdict.kind * 1000 + verdict.index);
	}
	score.runs = toy->runs - runs_before;
	buffer_finish(&input);
	judge_destroy(judge);
	return score;
}

static void check_score(struct score score, enum feedback_quality quality, const char *rules)
{
	cr_expect_eq(score.wrong_acceptances, 0, "%zu wrong\n%s", score.wrong_acceptances, rules);
	cr_expect_eq(score.viable_called_dead, 0, "%zu viable called dead\n%s",
	             score.viable_called_dead, rules);
	if (quality <= FEEDBACK_VIABILITY)
		cr_expect_geq(score.dead_found * 100, score.dead * 95, "%zu of %zu dead found\n%s",
		              score.dead_found, score.dead, rules);
	if (quality == FEEDBACK_POSITION)
		cr_expect_geq(score.dead_located * 100, score.dead * 95, "%zu of %zu located\n%s",
		              score.dead_located, score.dead, rules);
	cr_expect_leq(score.signatures, 30, "%zu signatures\n%s", score.signatures, rules);
}

static struct adapter *infer(struct toy *toy, const struct bytes_list *samples,
                             struct inference_report *report)
{
	struct bytes guesses[] = { bytes_of_string("value"), bytes_of_string("zog"),
		                   bytes_of_string("no") };
	struct bytes_list words = { .items = guesses, .count = 3 };
	return adapter_infer(toy_runner(toy),
	                     (struct inference_clues){ .samples = samples, .words = &words },
	                     report);
}

/* Infers, lets the judge learn, and then scores both the adapter and a reloaded copy of it, which
 * runs with another input path. Returns the runs for each 100 verdicts. */
static size_t check_style(struct toy toy, enum feedback_quality quality)
{
	toy.path = "/scratch/run 17/input";
	struct inference_report report;
	struct adapter *adapter = infer(&toy, &(struct bytes_list){ 0 }, &report);
	cr_assert_not_null(adapter);
	cr_expect_leq(toy.runs, 300, "%zu runs to infer", toy.runs);
	cr_expect_eq(score_adapter(&toy, adapter, 0, WARM_UP_INPUTS).wrong_acceptances, 0);

	struct buffer rules = { 0 };
	adapter_print(adapter, &rules);
	cr_expect_eq(report.quality, quality, "%s\n%s", report.summary, buffer_string(&rules));
	cr_expect_eq(report.advice[0] != '\0' && quality > FEEDBACK_VIABILITY,
	             quality > FEEDBACK_VIABILITY);
	struct score score = score_adapter(&toy, adapter, WARM_UP_INPUTS, SCORED_INPUTS);
	check_score(score, quality, buffer_string(&rules));

	struct error error;
	struct adapter *copy = adapter_parse(buffer_view(&rules), "copy", &error);
	cr_assert_not_null(copy, "%s", error.message);
	toy.path = "/elsewhere/error/9";
	struct score again = score_adapter(&toy, copy, WARM_UP_INPUTS, SCORED_INPUTS);
	check_score(again, quality, buffer_string(&rules));
	cr_expect_eq(again.digest, score.digest, "the copy differs\n%s", buffer_string(&rules));

	buffer_finish(&rules);
	adapter_destroy(copy);
	adapter_destroy(adapter);
	toy_finish(&toy);
	return score.runs * 100 / SCORED_INPUTS;
}

/* Each style is tried on the plain language, and on one in which no probe is valid. */
#define TEST_STYLE(style, quality, quality_with_keyword)                               \
	Test(inference, style)                                                         \
	{                                                                              \
		size_t cost = check_style((struct toy){ .report = (style) }, quality); \
		cr_expect_leq(cost, 150, "%zu runs for 100 verdicts", cost);           \
		check_style((struct toy){ .report = (style), .keyword = "zog" },       \
		            quality_with_keyword);                                     \
	}

TEST_STYLE(by_convention, FEEDBACK_VIABILITY, FEEDBACK_VIABILITY)
TEST_STYLE(by_convention_with_echo, FEEDBACK_VIABILITY, FEEDBACK_VIABILITY)
TEST_STYLE(by_other_statuses, FEEDBACK_VIABILITY, FEEDBACK_VIABILITY)
TEST_STYLE(by_status_from_end, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(by_status_from_start, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(by_offset, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(by_offset_and_size, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(by_column, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(by_column_on_second_line, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(by_caret, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(by_rest, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(by_wording, FEEDBACK_VIABILITY, FEEDBACK_VIABILITY)
TEST_STYLE(by_traceback, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(between_banner_and_footer, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(with_random_id, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(with_several_errors, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(with_warnings, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(after_checking_every_byte, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(zero_with_stderr, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(zero_with_stderr_and_warnings, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(zero_with_stdout_and_results, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(zero_with_ok_on_stderr, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(zero_at_the_end, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(zero_after_one_kind_of_error, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(zero_with_a_count_of_errors, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(with_a_denial_of_errors, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(zero_with_a_record, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(one_for_success_in_words, FEEDBACK_POSITION, FEEDBACK_POSITION)
TEST_STYLE(after_a_version, FEEDBACK_VIABILITY, FEEDBACK_VIABILITY)
TEST_STYLE(zero_with_yes_or_no, FEEDBACK_ACCEPTANCE, FEEDBACK_NONE)

/* Such a position hides errors at the first token and inside comments, so only clear cases count.
 */
Test(inference, a_position_at_the_last_good_token)
{
	static const struct {
		const char *text;
		enum verdict_kind kind;
		size_t index;
	} cases[] = {
		{ " [12, \"a b\"", VERDICT_INCOMPLETE, VERDICT_NO_INDEX },
		{ " [12, [ ", VERDICT_INCOMPLETE, VERDICT_NO_INDEX },
		{ " [12, \"a b\" 3", VERDICT_INCORRECT, 12 },
		{ " [[12]  [", VERDICT_INCORRECT, 8 },
		{ " [12]", VERDICT_COMPLETE, VERDICT_NO_INDEX },
	};
	for (size_t lead = 0; lead <= 3; lead += 3) {
		struct toy toy = { .report = by_previous_token, .keyword = lead ? "zog" : "" };
		struct inference_report report;
		struct adapter *adapter = infer(&toy, &(struct bytes_list){ 0 }, &report);
		cr_expect_eq(report.quality, FEEDBACK_POSITION, "%s", report.summary);
		struct judge *judge = judge_create(adapter, toy_runner(&toy));
		for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
			struct buffer input = { 0 };
			buffer_append_format(&input, "%s%s", toy.keyword, cases[i].text);
			struct verdict verdict = judge_bytes(judge, buffer_view(&input));
			cr_expect_eq(verdict.kind, cases[i].kind, "%s", buffer_string(&input));
			if (cases[i].kind == VERDICT_INCORRECT)
				cr_expect_eq(verdict.index, lead + cases[i].index);
			buffer_finish(&input);
		}
		judge_destroy(judge);
		adapter_destroy(adapter);
		toy_finish(&toy);
	}
}

Test(inference, a_fixed_line_for_success)
{
	check_style((struct toy){ .report = zero_with_ok }, FEEDBACK_POSITION);
}

Test(inference, status_one_for_success)
{
	check_style((struct toy){ .report = one_for_success }, FEEDBACK_POSITION);
	check_style((struct toy){ .report = one_for_success_two_for_errors }, FEEDBACK_POSITION);
}

Test(inference, a_silent_target_is_judged_by_its_reading)
{
	check_style((struct toy){ .report = silently, .block_size = 1 }, FEEDBACK_VIABILITY);
	check_style((struct toy){ .report = silently, .block_size = 1, .keyword = "zog" },
	            FEEDBACK_VIABILITY);
	check_style((struct toy){ .report = with_one_message, .block_size = 1 },
	            FEEDBACK_VIABILITY);
}

Test(inference, reading_in_blocks_is_seen_through_padding)
{
	check_style((struct toy){ .report = silently, .block_size = 4096 }, FEEDBACK_VIABILITY);
}

Test(inference, a_template_language_gets_its_opening_tag)
{
	struct toy toy = { .report = only_within_tags, .keyword = "<%", .path = "in" };
	struct inference_report report;
	struct adapter *adapter = infer(&toy, &(struct bytes_list){ 0 }, &report);
	cr_assert(bytes_equal(adapter_prefix(adapter), bytes_of_string("<%\n")));
	struct judge *judge = judge_create(adapter, toy_runner(&toy));
	cr_expect_eq(judge_bytes(judge, bytes_of_string("[1]")).kind, VERDICT_COMPLETE);
	cr_expect_eq(judge_bytes(judge, bytes_of_string("[1,")).kind, VERDICT_INCOMPLETE);
	struct verdict wrong = judge_bytes(judge, bytes_of_string("[1,] "));
	cr_expect(wrong.kind == VERDICT_INCORRECT && wrong.index == 3);
	judge_destroy(judge);
	adapter_destroy(adapter);

	struct inference_clues clues = { &(struct bytes_list){ 0 }, &(struct bytes_list){ 0 },
		                         .has_prefix = true };
	adapter = adapter_infer(toy_runner(&toy), clues, &report);
	cr_expect(adapter_prefix(adapter).size == 0 && report.quality == FEEDBACK_POSITION);
	adapter_destroy(adapter);
	toy_finish(&toy);
}

Test(inference, inputs_that_mimic_the_end_do_not_discredit_it)
{
	struct toy toy = { .report = by_token_or_placeholder, .path = "in" };
	struct inference_report report;
	struct adapter *adapter = infer(&toy, &(struct bytes_list){ 0 }, &report);
	struct judge *judge = judge_create(adapter, toy_runner(&toy));
	for (int round = 0; round < 2; round++) {
		cr_expect_eq(judge_bytes(judge, bytes_of_string("[7")).kind, VERDICT_INCOMPLETE);
		for (int i = 0; i < 300; i++)
			cr_assert_eq(judge_bytes(judge, bytes_of_string("EOF 1")).kind,
			             VERDICT_INCORRECT);
	}
	judge_destroy(judge);
	adapter_destroy(adapter);
	toy_finish(&toy);
}

Test(inference, without_feedback_nothing_is_called_incorrect)
{
	check_style((struct toy){ .report = silently }, FEEDBACK_ACCEPTANCE);
	check_style((struct toy){ .report = with_one_message, .keyword = "zog" }, FEEDBACK_NONE);
}

Test(inference, a_sample_shows_an_unusual_success_status)
{
	struct toy toy = { .report = one_for_success_two_for_errors,
		           .keyword = "zog",
		           .path = "in" };
	struct bytes_list samples = { 0 };
	bytes_list_add(&samples, bytes_of_string("zog [1]"));
	struct inference_report report;
	struct adapter *adapter = infer(&toy, &samples, &report);
	check_score(score_adapter(&toy, adapter, 0, 200), FEEDBACK_ACCEPTANCE, report.summary);
	cr_expect_str_empty(report.advice);
	adapter_destroy(adapter);
	bytes_list_finish(&samples);
	toy_finish(&toy);
}

/* Infers with one sample, or none if that is NULL, and judges each text up to a NULL. */
static struct inference_report judge_texts(struct toy toy, const char *sample,
                                           const char *const *texts, struct verdict *verdicts)
{
	struct bytes bytes = bytes_of_string(sample ? sample : "");
	struct inference_report report;
	toy.path = "in";
	struct adapter *adapter =
		infer(&toy, &(struct bytes_list){ .items = &bytes, .count = !!sample }, &report);
	struct judge *judge = judge_create(adapter, toy_runner(&toy));
	for (size_t i = 0; texts[i]; i++)
		verdicts[i] = judge_bytes(judge, bytes_of_string(texts[i]));
	judge_destroy(judge);
	adapter_destroy(adapter);
	toy_finish(&toy);
	return report;
}

Test(inference, a_sample_shows_a_second_success_status)
{
	struct verdict verdicts[4];
	judge_texts((struct toy){ .report = one_for_no_match }, "[1, 2, 3]",
	            (const char *const[]){ "[4]", "[4, 5]", "[4,", "[4,]", NULL }, verdicts);
	cr_expect(verdicts[0].kind == VERDICT_COMPLETE && verdicts[1].kind == VERDICT_COMPLETE);
	cr_expect(verdicts[2].kind == VERDICT_INCOMPLETE && verdicts[3].kind == VERDICT_INCORRECT);
}

Test(inference, a_sample_that_is_cut_short_teaches_no_status)
{
	struct verdict verdict;
	judge_texts((struct toy){ .report = by_other_statuses }, "[1, 2",
	            (const char *const[]){ "[4,", NULL }, &verdict);
	cr_expect_eq(verdict.kind, VERDICT_INCOMPLETE);
}

Test(inference, a_warning_does_not_hide_the_error)
{
	struct verdict verdicts[2];
	judge_texts((struct toy){ .report = after_a_warning_at_the_end }, NULL,
	            (const char *const[]){ "[7,,", "[7,", NULL }, verdicts);
	cr_expect_neq(verdicts[0].signature, verdicts[1].signature);
	cr_expect(verdicts[0].kind == VERDICT_INCORRECT && verdicts[1].kind == VERDICT_INCOMPLETE);
}

Test(inference, a_position_is_found_in_any_wording)
{
	struct verdict verdicts[2];
	judge_texts((struct toy){ .report = in_finnish_without_spaces }, NULL,
	            (const char *const[]){ "[7,,7]", "[7,", NULL }, verdicts);
	cr_expect(verdicts[0].kind == VERDICT_INCORRECT && verdicts[0].index == 3);
	cr_expect_eq(verdicts[1].kind, VERDICT_INCOMPLETE);
}

Test(inference, an_offset_may_be_in_hexadecimal)
{
	const struct toy toys[] = { { .report = in_hexadecimal },
		                    { .report = in_padded_hexadecimal } };
	for (size_t i = 0; i < sizeof toys / sizeof *toys; i++) {
		struct verdict verdicts[2];
		judge_texts(
			toys[i], NULL,
			(const char *const[]){ "[123456789,,1]", "[123456789,123456789,,1]", NULL },
			verdicts);
		cr_expect_eq(verdicts[0].index, 0xb);
		cr_expect_eq(verdicts[1].index, 0x15);
	}
}

Test(inference, the_digits_of_a_checksum_are_no_position)
{
	struct inference_report report = judge_texts((struct toy){ .report = with_a_checksum },
	                                             NULL, (const char *const[]){ NULL }, NULL);
	cr_expect_null(strstr(report.summary, "position"), "%s", report.summary);
}

Test(inference, a_failure_after_parsing_is_not_incomplete)
{
	struct verdict verdicts[2];
	struct inference_report report =
		judge_texts((struct toy){ .report = with_an_unwritable_output }, NULL,
	                    (const char *const[]){ "[4, 5]", "[4,", NULL }, verdicts);
	cr_expect(verdicts[0].kind == VERDICT_INCORRECT && verdicts[1].kind == VERDICT_INCOMPLETE);
	cr_expect_not_null(strstr(report.advice, "out.bin: Read-only file system"), "%s",
	                   report.advice);
	/* Here no probe gets that far. */
	judge_texts((struct toy){ .report = with_an_unwritable_output, .keyword = "zog" }, NULL,
	            (const char *const[]){ "zog [4, 5]", NULL }, verdicts);
	cr_expect_eq(verdicts[0].kind, VERDICT_INCORRECT);
}

STYLE(by_column_on_a_terminal)
{
	size_t column = 0;
	for (size_t at = result->offset + 1 - result->column; at < result->offset; at++)
		column += result->input.data[at] == '\t' ? 8 - column % 8 : 1;
	if (failed(result))
		err("in:%zu:%zu: %s\n", result->line, column + 1, result->reason);
	return failed(result);
}

Test(inference, a_column_may_count_to_the_next_tab_stop)
{
	struct verdict verdicts[2];
	judge_texts((struct toy){ .report = by_column_on_a_terminal }, NULL,
	            (const char *const[]){ "\t[1,\t]  ", "\t[1,\t", NULL }, verdicts);
	cr_expect(verdicts[0].kind == VERDICT_INCORRECT && verdicts[0].index == 5, "%zu",
	          verdicts[0].index);
	cr_expect_eq(verdicts[1].kind, VERDICT_INCOMPLETE);
}

static struct adapter *junk_adapter(const char *junk)
{
	struct buffer rules = { 0 };
	struct error error;
	buffer_append_format(
		&rules,
		"format = 1\ntest = junk\njunk = \"%s\"\n[complete]\nstatus = 0\n[rejected]\n",
		junk);
	struct adapter *adapter = adapter_parse(buffer_view(&rules), "rules", &error);
	buffer_finish(&rules);
	return adapter;
}

STYLE(by_line_alone)
{
	if (failed(result))
		err("line %zu: syntax error\n", result->line);
	return failed(result);
}

Test(inference, a_message_that_has_always_meant_incorrect_is_soon_tested_again)
{
	struct toy toy = { .report = by_line_alone };
	struct adapter *adapter = junk_adapter("\\n\\n");
	struct judge *judge = judge_create(adapter, toy_runner(&toy));
	for (size_t i = 0; i < 70; i++)
		cr_assert_eq(judge_bytes(judge, bytes_of_string("[1]]")).kind, VERDICT_INCORRECT);
	for (size_t i = 0; i < 8; i++)
		judge_bytes(judge, bytes_of_string("[[1]"));
	cr_expect_eq(judge_bytes(judge, bytes_of_string("[[2]")).kind, VERDICT_INCOMPLETE);
	judge_destroy(judge);
	adapter_destroy(adapter);
	toy_finish(&toy);
}

Test(inference, sifting_takes_one_run_and_says_which_verdicts_are_rough)
{
	struct toy toy = { .report = by_line_alone };
	struct adapter *adapter = junk_adapter("\\n\\n");
	struct judge *judge = judge_create(adapter, toy_runner(&toy));
	const struct bytes inputs[] = { bytes_of_string("[1,"), bytes_of_string("1") };
	struct verdict verdicts[2];
	cr_assert(judge_validator(judge).sift(judge, inputs, 2, verdicts));
	cr_expect_eq(toy.runs, 2);
	cr_expect(verdicts[0].is_rough && verdicts[1].kind == VERDICT_COMPLETE &&
	          !verdicts[1].is_rough);
	struct verdict exact = judge_bytes(judge, inputs[0]);
	cr_expect(exact.kind == VERDICT_INCOMPLETE && !exact.is_rough);
	judge_destroy(judge);
	adapter_destroy(adapter);
	toy_finish(&toy);
}

Test(inference, accepted_inputs_correct_the_junk_test)
{
	struct toy toy = { .report = with_one_message };
	struct adapter *adapter = junk_adapter(" )");
	struct judge *judge = judge_create(adapter, toy_runner(&toy));
	cr_expect_eq(judge_bytes(judge, bytes_of_string("[2,")).kind, VERDICT_INCORRECT);
	for (size_t i = 0; i < 10; i++)
		cr_assert_eq(judge_bytes(judge, bytes_of_string("[1,1]")).kind, VERDICT_COMPLETE);
	cr_expect_eq(judge_bytes(judge, bytes_of_string("[2,")).kind, VERDICT_INCOMPLETE);
	cr_expect_eq(judge_bytes(judge, bytes_of_string("[2)")).kind, VERDICT_INCORRECT);
	judge_destroy(judge);
	adapter_destroy(adapter);
	toy_finish(&toy);
}

Test(inference, gives_nothing_if_the_runner_stops_at_any_point)
{
	for (size_t limit = 1; limit < 150; limit += 12) {
		struct toy toy = { .report = by_offset, .path = "in", .run_limit = limit };
		struct inference_report report;
		cr_expect_null(infer(&toy, &(struct bytes_list){ 0 }, &report));
		toy_finish(&toy);
	}
}
