/* enumerate.c: `bfuzz enumerate`. */
#include "grammar/enumerate.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/ascii.h"
#include "base/clock.h"
#include "base/text.h"
#include "campaign/cores.h"
#include "campaign/store/valid_line.h"
#include "cli/command.h"

#define PROGRESS_EVERY_US (2 * US_PER_SECOND)

struct input_listing;

struct listed_target {
	struct input_listing *listing;
	struct oracle oracle;
	struct validator validator;
};

struct input_listing {
	struct budget budget;
	struct listed_target sides[ENUMERATE_MAX_TARGETS];
	struct enumerate_options options;
	struct enumerate_counts counts;
	uint64_t found;
	uint64_t next_progress_us;
	struct buffer lines, whole;
	bool output_failed;
	struct error *err;
};

static void on_accepted(void *context, struct bytes text, unsigned targets)
{
	struct input_listing *listing = context;
	bool compares = listing->options.target_count > 1;
	if (compares && targets == 3)
		return;
	struct valid_stamp stamp =
		valid_stamp_at(clock_now_us() - listing->budget.start_us, listing->budget.execs);
	const struct oracle *oracle = &listing->sides[targets == 2].oracle;
	valid_line_append(&listing->lines, &stamp, oracle_wrap(oracle, text, &listing->whole));
	if (compares) {
		listing->lines.size -= strlen("}\n");
		buffer_append_format(&listing->lines, ",\"accepted_by\":%u}\n", targets);
	}
	listing->found++;
}

static bool flush(struct input_listing *listing)
{
	listing->output_failed = listing->output_failed ||
	                         !command_print(buffer_view(&listing->lines), listing->err);
	listing->lines.size = 0;
	return !listing->output_failed;
}

static void say_counts(const struct input_listing *listing, const char *lead)
{
	command_say("%s: %s %s, %s inputs tried in %s runs, %s dead prefixes pruned", lead,
	            text_of_count(listing->found).text,
	            listing->options.target_count > 1 ? "differences" : "valid inputs",
	            text_of_count(listing->counts.tried).text,
	            text_of_count(listing->budget.execs).text,
	            text_of_count(listing->counts.pruned).text);
}

/* Release with free. */
static char *describe_share(const struct input_listing *listing)
{
	double percent = 100 * listing->counts.share_done;
	return listing->options.shortest_first
	               ? alloc_format("about %.0f%% of length %zu", percent, listing->counts.length)
	               : alloc_format("about %.0f%%", percent);
}

/* Prints what has been found, and now and then the progress, before each batch. */
static bool validate(void *context, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	struct listed_target *side = context;
	struct input_listing *listing = side->listing;
	if (clock_now_us() >= listing->next_progress_us) {
		char *share = describe_share(listing), *lead = alloc_format("%s walked", share);
		free(share);
		say_counts(listing, lead);
		free(lead);
		listing->next_progress_us = clock_now_us() + PROGRESS_EVERY_US;
	}
	/* A batch that the clock cuts short has verdicts that mean nothing. */
	return flush(listing) &&
	       side->validator.validate(side->validator.context, inputs, count, verdicts) &&
	       (listing->budget.reason == STOP_NOT_YET || listing->budget.reason == STOP_EXECS);
}

static bool read_pruning(const char *name, enum pruning *pruning, struct error *err)
{
	static const char *const names[] = {
		[PRUNE_CAREFULLY] = "careful",
		[PRUNE_EAGERLY] = "eager",
		[PRUNE_NOTHING] = "none",
	};
	for (*pruning = 0; *pruning < COUNT_OF(names); ++*pruning)
		if (!name || strcmp(name, names[*pruning]) == 0)
			return true;
	return fail(err, "--prune '%.200s': expected careful, eager or none", name);
}

static void choose_symbols(const struct settings *settings, struct bytes_list *symbols)
{
	const struct bytes_list *tokens = &settings->tokens.tokens;
	struct bytes alphabet = settings->campaign.search.alphabet;
	for (size_t i = 0; i < alphabet.size; i++)
		bytes_list_add(symbols, bytes_slice(alphabet, i, i + 1));
	for (size_t i = 0; i < tokens->count; i++)
		bytes_list_add(symbols, tokens->items[i]);
	if (symbols->count > 0)
		return;
	for (uint8_t byte = 0; byte < 0x80; byte++)
		if (is_graphic(byte) || is_space(byte))
			bytes_list_add(symbols, (struct bytes){ &byte, 1 });
}

static bool read_settings(struct input_listing *listing, const struct settings *settings)
{
	const struct search_options *search = &settings->campaign.search;
	struct enumerate_options *options = &listing->options;
	if (!settings->campaign.max_len_given || search->max_len > ENUMERATE_MAX_LEN)
		return fail(listing->err, "give the longest input with --max-len N, up to %d",
		            ENUMERATE_MAX_LEN);
	if (search->prefix.size > search->max_len)
		return fail(listing->err, "--prefix is longer than --max-len, which includes it");
	options->prefix = search->prefix;
	options->max_len = search->max_len;
	options->target_count = settings->diff ? 2 : 1;
	options->shortest_first = settings->diff;
	options->accepted = on_accepted;
	options->context = listing;
	choose_symbols(settings, &options->symbols);
	return read_pruning(settings->prune, &options->pruning, listing->err);
}

/* Every word that the target may know is a token that could be half typed. */
static void collect_tokens(struct oracle *oracle, struct bytes_list *tokens)
{
	const struct bytes_list *lists[] = { &oracle_words(oracle)->ranked,
		                             adapter_tokens(oracle->adapter) };
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		for (size_t k = 0; k < lists[i]->count; k++)
			bytes_list_add(tokens, lists[i]->items[k]);
}

/* --adapter is the first target's. A slow run must not pass for a hang, so no time-out is scaled.
 */
static bool start_targets(struct input_listing *listing, const struct settings *settings)
{
	struct settings own[ENUMERATE_MAX_TARGETS] = { *settings, *settings };
	own[1].campaign.oracle.executor.argv = settings->campaign.second_argv;
	own[1].campaign.adapter = NULL;
	own[1].campaign.oracle.executor.has_given_adapter = false;
	for (size_t i = 0; i < listing->options.target_count; i++) {
		own[i].campaign.oracle.scale_timeout = false;
		if (!command_start_oracle(&own[i], &listing->budget, &listing->sides[i].oracle,
		                          listing->err))
			return false;
	}
	for (size_t i = 0; i < listing->options.target_count; i++) {
		struct listed_target *side = &listing->sides[i];
		if (!command_settle_adapter(&own[i], &side->oracle, listing->err))
			return false;
		side->listing = listing;
		side->validator = judge_validator(side->oracle.judge);
		listing->options.targets[i] = (struct validator){ validate, .context = side };
		collect_tokens(&side->oracle, &listing->options.tokens);
	}
	return true;
}

static bool walk(struct input_listing *listing)
{
	listing->next_progress_us = clock_now_us() + PROGRESS_EVERY_US;
	bool whole = enumerate(&listing->options, &listing->counts);
	if (!flush(listing))
		return false;
	for (size_t i = 0; i < listing->options.target_count; i++)
		if (!budgeted_runner_check(listing->sides[i].oracle.runner, listing->err))
			return false;
	char *share = describe_share(listing);
	char *lead = whole ? alloc_format("the walk was whole")
	                   : alloc_format("the walk was cut short at %s, because %s", share,
	                                  stop_reason_text(listing->budget.reason));
	if (listing->counts.undecided)
		command_say("%s runs crashed or hung, and count as not valid; bfuzz run saves such "
		            "inputs",
		            text_of_count(listing->counts.undecided).text);
	say_counts(listing, lead);
	free(lead);
	free(share);
	return true;
}

static enum exit_status list_inputs(const struct settings *settings, struct error *err)
{
	struct input_listing listing = { .err = err };
	struct core_claim core = { 0 };
	enum exit_status status = EXIT_USAGE;
	if (read_settings(&listing, settings)) {
		core_claim_init(&core);
		core_claim_enter(&core);
		bool ok = start_targets(&listing, settings) && walk(&listing);
		status = ok ? EXIT_FINE : EXIT_ERROR;
	}
	for (size_t i = ENUMERATE_MAX_TARGETS; i-- > 0;)
		oracle_finish(&listing.sides[i].oracle);
	core_claim_finish(&core);
	bytes_list_finish(&listing.options.symbols);
	bytes_list_finish(&listing.options.tokens);
	buffer_finish(&listing.lines);
	buffer_finish(&listing.whole);
	return status;
}

const struct command enumerate_command = {
	.name = "enumerate",
	.usage = "--max-len N [options] -- TARGET [ARGUMENTS]",
	.summary = "Print every valid input up to a length",
	.description =
		"Prints each valid input of up to N bytes (at most 1024) once, as a line like "
		"those "
		"of valid.jsonl. The inputs are made of the bytes of --alphabet and the tokens of "
		"-x; with neither, of printable ASCII. The last line on standard error says "
		"whether "
		"the walk was whole.",
	.option_groups = OPTIONS_TO_RUN_A_TARGET | OPTIONS_LIMITS | OPTIONS_ADAPTER |
	                 OPTIONS_SAMPLES | OPTIONS_ALPHABET | OPTIONS_SEED | OPTIONS_ENUMERATE,
	.run = list_inputs,
};
