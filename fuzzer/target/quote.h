/* quote.h: one response of the target, kept so that the user can be told of it. */
#pragma once
#include "base/hash_map.h"
#include "base/text.h"
#include "executor/executor.h"

/* All zeros is empty. */
struct quote {
	int status;               /* -1 if it did not exit */
	struct short_text ending; /* as "exit status 1" */
	struct buffer output;     /* standard error and then output, with @@ for the input's path */
	struct buffer remedy;     /* what confinement refused and the option for it; printable */
};

/* Replaces the quote. The only remedy that it gives is for a lack of memory. */
void quote_take(struct quote *quote, const struct executor *executor,
                const struct observation *observation);

/* After quote_take of the last executor_run_fresh, adds the remedy for what that run was refused.
 * One of the usual refusals, which may be NULL, counts only if the output names it or tells of a
 * denial. */
void quote_add_refusal(struct quote *quote, const struct executor *executor,
                       const struct refusals *usual);

bool quote_has_words(const struct quote *quote);

/* The same for two outputs that differ only in digits. */
uint64_t quote_hash(const struct quote *quote);

void quote_copy(struct quote *copy, const struct quote *quote);
void quote_finish(struct quote *quote);

/* Lines that come with most responses, as a banner does, say nothing about any one. All zeros knows
 * of none. */
struct banners {
	struct hash_map lines; /* how many quotes hold each, whatever its digits */
	size_t quotes;
};

void banners_learn(struct banners *banners, const struct quote *quote);

/* Appends the output as one printable line of a few hundred bytes at most, without the banners,
 * which may be NULL. With keeps_complaints, a banner stays if it says that something is wrong. */
void quote_print_words(const struct quote *quote, const struct banners *banners,
                       bool keeps_complaints, struct buffer *text);

/* Appends the ending and the words, as in `exit status 1 and "no such file"`. */
void quote_print(const struct quote *quote, struct buffer *text);

/* Appends the ending and any remedy on a line each, and then every line of both streams. */
void quote_print_whole(const struct executor *executor, const struct observation *observation,
                       struct buffer *text);
