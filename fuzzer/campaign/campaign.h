/* campaign.h: run a search on a target, and keep what it finds in an output folder. */
#pragma once
#include "campaign/store/stats.h"
#include "campaign/store/valid_log.h"
#include "search/search.h"
#include "target/oracle.h"

#define CAMPAIGN_MAX_JOBS 256

/* Borrowed until campaign_destroy. */
struct campaign_options {
	struct oracle_options oracle;
	char *const *second_argv; /* of a target to compare with, or NULL */
	const char *adapter; /* a name or a path; NULL for the saved one, or else an inferred one */
	struct search_options search; /* the campaign adds words, and the adapter's tokens */
	const char *strategy_name;
	bool black_box;                 /* every strategy but auto implies it */
	struct bytes_list observed;     /* as coverage_create's names */
	struct bytes_list samples;      /* the user's own inputs */
	struct bytes_list sample_paths; /* for messages, in the same order */
	bool max_len_given;             /* or else it grows to suit the samples */
	struct limits limits;
	struct valid_log_caps caps;
	const char *output;
	const char *name; /* of the instance; NULL for the default */
	size_t jobs;      /* 0 is 1 */
	bool rebuilt; /* replay the folder's inputs first, and accept a new build of the target */
	bool no_affinity;
	bool no_screen;
	const char *command_line; /* for the record */
};

struct campaign;
struct store;

/* Starts the targets, opens or resumes the folder and settles on an adapter. It forks, so call it
 * before starting threads. The calling thread is bound to a core, and is the first worker. */
struct campaign *campaign_create(const struct campaign_options *options, struct error *err);

/* Accepts NULL. */
void campaign_destroy(struct campaign *campaign);

/* Lets the first worker search a little; the others go on by themselves from the first call.
 * False once the work is over. */
bool campaign_step(struct campaign *campaign);

/* Asks the first worker's target between steps. Its runs and valid inputs count as the search's. */
struct validator campaign_validator(struct campaign *campaign);

/* The first worker's oracle. */
struct oracle *campaign_oracle(struct campaign *campaign);

/* Appends copies of the queue's inputs, without the adapter's prefix and suffix, and of the
 * tokens. May be called between steps. */
bool campaign_copy_results(struct campaign *campaign, struct bytes_list *inputs,
                           struct bytes_list *tokens, struct error *err);

/* Creates or replaces a file in the instance's folder, whole or not at all. */
bool campaign_save_file(struct campaign *campaign, const char *name, struct bytes contents,
                        struct error *err);

/* Says one line to the user, without disturbing the display. */
void campaign_notice(struct campaign *campaign, const char *line);

/* Stops the workers, writes everything and gives the terminal back. False if anything failed at
 * any time. Only the functions below, and campaign_destroy, may follow. */
bool campaign_end(struct campaign *campaign, struct error *err);

/* Prints what was found, and the commands to run next, on standard output. */
void campaign_print_summary(const struct campaign *campaign);

/* Prints only what the target said, on standard error, to go with a failure. */
void campaign_print_responses(const struct campaign *campaign);

/* False, with the likely cause and what to try, if there is no valid input and no finding. */
bool campaign_check_fruitful(const struct campaign *campaign, struct error *err);

/* Whether the target, as it is built now, has accepted any input. */
bool campaign_has_valid_input(const struct campaign *campaign);

/* For a campaign that is not fruitful: whether the target seems to reject everything, rather than
 * the search to need more runs. */
bool campaign_is_stuck(const struct campaign *campaign);

const struct store *campaign_store(const struct campaign *campaign);
const struct stats *campaign_stats(const struct campaign *campaign);
