/* Rows, walks and tests of words, each on a judge made to show one thing. */
#include "search/walk.h"
#include "trial.h"
#include <criterion/criterion.h>
#include <stdio.h>

static struct query query;
static struct lexicon lexicon;
static struct states states = { &query, &lexicon, .count = 0 };
static struct verdict (*judge)(const char *text); /* which gets the input without its spaces */
static bool input_ends_in_space;
static size_t longest_text;

static bool validate(void *context, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	(void)context;
	for (size_t i = 0; i < count; i++) {
		struct buffer text = { 0 };
		for (size_t at = 0; at < inputs[i].size; at++)
			if (inputs[i].data[at] != ' ')
				buffer_append_byte(&text, inputs[i].data[at]);
		input_ends_in_space = ends_in_space(inputs[i]);
		verdicts[i] = judge(buffer_string(&text));
		if (verdicts[i].kind == VERDICT_INCOMPLETE)
			longest_text = size_max(longest_text, text.size);
		buffer_finish(&text);
	}
	return true;
}

static void set_up(void)
{
	query_init(&query, (struct validator){ validate, .context = NULL },
	           &(struct query_limits){ .max_len = 1000 });
	lexicon_init(&lexicon);
}

static void tear_down(void)
{
	states_finish(&states);
	lexicon_finish(&lexicon);
	query_finish(&query);
}

TestSuite(walk, .init = set_up, .fini = tear_down);

static struct verdict saying(enum verdict_kind kind, uint64_t message)
{
	return (struct verdict){ kind, .index = VERDICT_NO_INDEX, .signature = message };
}

/* The completion, or "none". */
static const char *walk_from(const char *text, bool needs_keyword, size_t effort)
{
	static char found[100];
	struct tracing tracing = { &query, .cost = 0 };
	struct rng rng = { 1 };
	struct endings endings = { 0 };
	struct stage_context context = { &query,   &tracing, &states,       &rng,
		                         &lexicon, &endings, .corpus = NULL };
	struct lead lead = { { bytes_of_string(text), NO_BYTES }, needs_keyword, .effort = effort };
	struct hash_map tries = { 0 };
	struct buffer completion = { 0 };
	struct stage_results results = { 0 };
	bool has_arrived = walk(&context, &lead, &tries, &completion, &results);
	snprintf(found, sizeof found, "%s", has_arrived ? buffer_string(&completion) : "none");
	hash_map_finish(&tries);
	buffer_finish(&completion);
	results_finish(&results);
	return found;
}

/* Brackets must match, and all else is allowed between them. */
static struct verdict judge_brackets(const char *text)
{
	char open[1000];
	size_t depth = 0;
	for (; *text; text++) {
		if (strchr("([{", *text))
			open[depth++] = (char)(*text == '(' ? ')' : *text + 2);
		else if (strchr(")]}", *text) && (depth == 0 || open[--depth] != *text))
			return saying(VERDICT_INCORRECT, 1);
	}
	return saying(depth ? VERDICT_INCOMPLETE : VERDICT_COMPLETE, depth > 0);
}

Test(walk, closes_deep_brackets_in_one_step)
{
	judge = judge_brackets;
	cr_expect_str_eq(walk_from("{[({[({[(a", false, 20), ")]})]})]}");
}

static struct verdict judge_one_sequel(const char *text)
{
	if (strcmp(text, "gokeyword417") == 0)
		return saying(VERDICT_COMPLETE, 0);
	return saying(strcmp(text, "go") == 0 ? VERDICT_INCOMPLETE : VERDICT_INCORRECT, 1);
}

Test(walk, asks_every_token_where_a_keyword_needs_one_of_hundreds)
{
	judge = judge_one_sequel;
	lexicon_add(&lexicon, bytes_of_string("go"));
	for (int i = 0; i < 600; i++) {
		char word[24];
		snprintf(word, sizeof word, "keyword%d", i);
		lexicon_add(&lexicon, bytes_of_string(word));
	}
	cr_expect_str_eq(walk_from("go", true, 80), " keyword417");
}

/* A statement is `a;` or `1;`. Those of the second kind parse, and then fail. */
static struct verdict judge_in_two_passes(const char *text)
{
	size_t size = strlen(text);
	for (size_t at = 0; at < size; at++)
		if (!strchr(at % 2 ? ";" : "a1", text[at]))
			return saying(VERDICT_INCORRECT, 1);
	return size % 2            ? saying(VERDICT_INCOMPLETE, 2)
	       : strchr(text, '1') ? saying(VERDICT_INCOMPLETE, 3)
	                           : saying(VERDICT_COMPLETE, 0);
}

Test(walk, gives_up_at_a_complaint_from_a_later_pass)
{
	judge = judge_in_two_passes;
	struct row start;
	states_init_row(&states, &start, NO_BYTES);
	states_identify(&states, &start, 0);
	row_finish(&start);
	cr_assert_str_eq(walk_from("a", false, 5000), ";");
	cr_expect_str_eq(walk_from("1", false, 5000), "none");
	cr_expect_leq(longest_text, strlen("1;a;a;a;"), "%zu", longest_text);
}

/* It takes only `;`, but judges no byte before it has read the next. */
static struct verdict judge_a_byte_late(const char *text)
{
	size_t judged = strlen(text) - (*text && !input_ends_in_space);
	return saying(strspn(text, ";") < judged ? VERDICT_INCORRECT : VERDICT_INCOMPLETE, 1);
}

Test(walk, a_row_sees_through_a_byte_of_look_ahead)
{
	judge = judge_a_byte_late;
	struct row row;
	states_init_row(&states, &row, NO_BYTES);
	row_want(&row, lexicon.by_byte[';']);
	row_want(&row, lexicon.by_byte['+']);
	row_ask(&row);
	cr_expect(row.cells[0].value == CELL_LIVE && row.cells[1].value == CELL_DEAD);
	row_finish(&row);
}

/* As a judge does that tests only a sample of the inputs with one message. */
static struct verdict judge_by_sample(const char *text)
{
	static size_t calls;
	return saying(calls++ % 97 == 0 || strcmp(text, "real") == 0 ? VERDICT_INCORRECT
	                                                             : VERDICT_INCOMPLETE,
	              1);
}

Test(walk, one_odd_verdict_makes_no_keyword)
{
	judge = judge_by_sample;
	struct slot start = { NO_BYTES, NO_BYTES };
	struct snippet word = snippet_of(bytes_of_string("fake"));
	cr_expect(!test_word(&query, &lexicon, start, &word));
	word = snippet_of(bytes_of_string("real"));
	cr_expect(test_word(&query, &lexicon, start, &word));
}
