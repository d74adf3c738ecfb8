/* trial.h: run a search against a language in the same process, and record what it does. */
#pragma once
#include "search/search.h"

struct trial {
	/* Set by the test. max_len is 1,000 unless given. */
	struct search_options options;
	struct verdict (*judge)(const void *language, struct bytes input);
	const void *language;
	size_t max_runs;
	bool stop_at_valid;
	bool stop_at_crash;
	/* If not NULL, it is asked now and then whether what the test looks for has been found. */
	bool (*has_arrived)(const struct trial *trial);
	struct bytes_list offered;
	bool offered_already_kept;
	struct bytes sample; /* may be empty */

	/* Filled by trial_run. */
	enum search_state end;
	size_t runs;
	size_t batches;
	size_t valid_runs;
	size_t crashes;
	size_t hangs;
	size_t longest_input;
	size_t repeated_runs;
	uint64_t history; /* a hash of every input, in order */
	struct bytes_list kept;
	struct bytes_list tokens;
};

/* Also asserts what every search promises: the prefix, the length limit, no question after the
 * end, and that only valid inputs are kept, each once. */
void trial_run(struct trial *trial);
void trial_finish(struct trial *trial);

bool trial_kept_with(const struct trial *trial, const char *text);
bool trial_found_token(const struct trial *trial, const char *token);

static inline struct verdict verdict_of(enum verdict_kind kind)
{
	return (struct verdict){ .kind = kind, .index = VERDICT_NO_INDEX };
}

static inline struct verdict incorrect_at(size_t index)
{
	return (struct verdict){ .kind = VERDICT_INCORRECT, .index = index };
}
