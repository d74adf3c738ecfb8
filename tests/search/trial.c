#include "trial.h"

#include "base/hash_map.h"
#include <criterion/criterion.h>

#define RUNS_PER_LOOK 10000

struct run {
	struct trial *trial;
	struct hash_map asked;
	struct hash_map kept;
	bool refused;
	size_t looked_at; /* in runs */
};

static bool is_over(const struct trial *trial)
{
	return trial->runs >= trial->max_runs || (trial->stop_at_valid && trial->valid_runs) ||
	       (trial->stop_at_crash && trial->crashes);
}

static void check_bounds(const struct search_options *options, struct bytes input)
{
	/* Not cr_assert, which is slow even when it passes. */
	if (input.size > options->max_len)
		cr_assert_fail("an input of %zu bytes is over the limit", input.size);
	if (input.size < options->prefix.size ||
	    !bytes_equal(bytes_slice(input, 0, options->prefix.size), options->prefix))
		cr_assert_fail("an input lacks the prefix");
}

static bool validate(void *context, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	struct run *run = context;
	struct trial *trial = run->trial;
	if (run->refused)
		cr_assert_fail("the search asked again after the end");
	if (trial->has_arrived && trial->runs >= run->looked_at + RUNS_PER_LOOK) {
		run->looked_at = trial->runs;
		run->refused = trial->has_arrived(trial);
	}
	run->refused |= is_over(trial);
	if (run->refused)
		return false;
	trial->batches++;
	for (size_t i = 0; i < count; i++) {
		check_bounds(&trial->options, inputs[i]);
		verdicts[i] = trial->judge(trial->language, inputs[i]);
		trial->runs++;
		trial->valid_runs += verdicts[i].kind == VERDICT_COMPLETE;
		trial->crashes += verdicts[i].kind == VERDICT_CRASH;
		trial->hangs += verdicts[i].kind == VERDICT_HANG;
		trial->longest_input = size_max(trial->longest_input, inputs[i].size);
		trial->repeated_runs += !hash_map_add(&run->asked, bytes_hash(inputs[i], 0));
		trial->history = bytes_hash(inputs[i], trial->history);
	}
	return true;
}

static void keep(void *context, struct bytes input, const char *reason)
{
	struct run *run = context;
	struct trial *trial = run->trial;
	if (trial->judge(trial->language, input).kind != VERDICT_COMPLETE)
		cr_assert_fail("a rejected input was kept");
	if (!hash_map_add(&run->kept, bytes_hash(input, 0)))
		cr_assert_fail("an input was kept twice");
	if (!*reason || strspn(reason, "abcdefghijklmnopqrstuvwxyz") != strlen(reason))
		cr_assert_fail("the reason \"%s\" is not a word", reason);
	bytes_list_add(&trial->kept, input);
}

static void note_token(void *context, struct bytes token)
{
	struct run *run = context;
	bytes_list_add(&run->trial->tokens, token);
}

void trial_run(struct trial *trial)
{
	if (trial->options.max_len == 0)
		trial->options.max_len = 1000;
	struct run run = { .trial = trial };
	struct error err;
	struct search *search =
		search_create(&trial->options, (struct validator){ validate, .context = &run },
	                      (struct search_listener){ keep, note_token, &run, NULL }, &err);
	cr_assert_not_null(search, "%s", err.message);
	for (size_t i = 0; i < trial->offered.count; i++) {
		search_offer_input(search, trial->offered.items[i], trial->offered_already_kept);
		if (trial->offered_already_kept)
			hash_map_add(&run.kept, bytes_hash(trial->offered.items[i], 0));
	}
	if (trial->sample.size > 0)
		search_offer_sample(search, trial->sample);
	do
		trial->end = search_step(search);
	while (trial->end == SEARCH_GOING);
	search_destroy(search);
	hash_map_finish(&run.asked);
	hash_map_finish(&run.kept);
}

void trial_finish(struct trial *trial)
{
	bytes_list_finish(&trial->options.tokens);
	words_finish(&trial->options.words);
	bytes_list_finish(&trial->offered);
	bytes_list_finish(&trial->kept);
	bytes_list_finish(&trial->tokens);
}

bool trial_kept_with(const struct trial *trial, const char *text)
{
	for (size_t i = 0; i < trial->kept.count; i++)
		if (bytes_contain(trial->kept.items[i], bytes_of_string(text)))
			return true;
	return false;
}

bool trial_found_token(const struct trial *trial, const char *token)
{
	for (size_t i = 0; i < trial->tokens.count; i++)
		if (bytes_equal(trial->tokens.items[i], bytes_of_string(token)))
			return true;
	return false;
}
