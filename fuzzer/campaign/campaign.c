#include "campaign/campaign.h"

#include <bsd/string.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "base/text.h"
#include "campaign/diff/partner.h"
#include "campaign/rebuild.h"
#include "campaign/samples.h"
#include "campaign/ui/summary.h"
#include "campaign/worker.h"
#include "executor/observe/coverage.h"

#define STAND_IN_ADAPTER "exit"

enum {
	/* With fewer runs, inference included, the search has hardly tried each byte once. */
	RUNS_TO_SHOW_HEADWAY = 500
};

struct campaign {
	struct campaign_options options;
	struct hub hub;
	struct worker *workers;
	pthread_t *threads; /* for the workers after the first */
	size_t thread_count;
	bool stepping;
	struct dictionary tokens; /* the user's and the adapter's */
	struct search_options *searches;
	struct identity identity;
	struct rebuild rebuild;
	struct partner *partners; /* one for each worker with a second target, or else NULL */
	struct coverage *second_coverage;
};

void campaign_notice(struct campaign *campaign, const char *line)
{
	hub_notice(&campaign->hub, "%s", line);
}

static void on_executor_notice(void *context, const char *line)
{
	campaign_notice(context, line);
}

static void on_second_notice(void *context, const char *line)
{
	struct campaign *campaign = context;
	hub_notice(&campaign->hub, "second target: %s", line);
}

static bool start_targets(struct campaign *campaign, struct error *err)
{
	const struct campaign_options *options = &campaign->options;
	/* All claims come first, since a thread that is bound can no longer see the other cores. */
	for (size_t i = 0; i < options->jobs && !options->no_affinity; i++)
		core_claim_init(&campaign->workers[i].core);
	for (size_t i = 0; i < options->jobs; i++) {
		struct oracle_options oracle = options->oracle;
		oracle.executor.seed = options->search.seed + i;
		if (!worker_init(&campaign->workers[i], &campaign->hub, &oracle, err))
			return false;
		oracle.executor.argv = options->second_argv;
		oracle.executor.coverage = campaign->second_coverage;
		oracle.executor.notice = on_second_notice;
		oracle.executor.has_given_adapter = false;
		if (campaign->partners &&
		    !partner_init(&campaign->partners[i], &campaign->workers[i], &oracle, err))
			return false;
	}
	core_claim_enter(&campaign->workers[0].core);
	return true;
}

static struct identity identity_of(const struct oracle *oracle)
{
	char *const *argv = oracle->options.executor.argv;
	const struct bytes_list *files = executor_target_files(oracle->executor);
	return identity_of_target(argv,
	                          files->count ? (const char *)files->items[0].data : argv[0]);
}

static bool open_store(struct campaign *campaign, struct error *err)
{
	const struct campaign_options *options = &campaign->options;
	struct hub *hub = &campaign->hub;
	char *const *argv = options->oracle.executor.argv;
	const struct executor *executor = campaign_oracle(campaign)->executor;
	campaign->identity = identity_of(campaign_oracle(campaign));
	if (campaign->partners) {
		struct identity second = identity_of(&campaign->partners[0].second.oracle);
		campaign->identity = identity_of_pair(&campaign->identity, &second);
	}
	campaign->identity.may_be_rebuilt = options->rebuilt;
	if (!store_init(&hub->store, options->output, options->name, &campaign->identity,
	                options->caps, err))
		return false;

	if (campaign->partners &&
	    !differences_init(&hub->store.differences, hub->store.instance.folder.text, err))
		return false;
	if (hub->store.instance.is_of_another_build) {
		struct stats *earlier = &hub->store.earlier;
		earlier->blocks_valid = earlier->blocks_any = earlier->blocks_total = 0;
	}
	hub_start(hub);
	const struct executor_status *status = executor_status(executor);
	struct stats *stats = &hub->status.stats;
	stats->workers = options->jobs;
	stats->seed = options->search.seed;
	strlcpy(stats->banner, basename(argv[0]), sizeof stats->banner);
	strlcpy(stats->strategy, options->strategy_name, sizeof stats->strategy);
	strlcpy(stats->target_mode, executor_kind_name(status->kind), sizeof stats->target_mode);
	if (hub->store.instance.resumed)
		hub_notice(hub, "resuming %s after %s runs, with %s valid inputs, %s queued",
		           hub->status.folder, text_of_count(stats->execs_done).text,
		           text_of_count(stats->valid_inputs).text,
		           text_of_count(stats->corpus_count).text);
	hub_notice(hub, "executor: %s (%s)", stats->target_mode, status->reason);
	return true;
}

bool campaign_save_file(struct campaign *campaign, const char *name, struct bytes contents,
                        struct error *err)
{
	hub_lock(&campaign->hub);
	bool ok = folder_put(campaign->hub.status.folder, name, contents, err);
	hub_unlock(&campaign->hub);
	return ok;
}

static struct path adapter_path(const struct campaign *campaign)
{
	return path_join(campaign->hub.status.folder, INSTANCE_ADAPTER_NAME);
}

static bool save_adapter(struct campaign *campaign, struct error *err)
{
	if (campaign->hub.status.inference_cut_short)
		return true;
	struct buffer text = { 0 };
	oracle_print_adapter(campaign_oracle(campaign), &text);
	bool ok = campaign_save_file(campaign, INSTANCE_ADAPTER_NAME, buffer_view(&text), err);
	buffer_finish(&text);
	return ok;
}

/* A limit or Ctrl-C during inference ends the campaign like any other, with its figures and
 * findings written. The stand-in judges nothing and is not saved, so a resumption infers anew. */
static bool stand_in_for_adapter(struct campaign *campaign, struct oracle *oracle,
                                 struct error *err)
{
	if (campaign->hub.budget.reason == STOP_NOT_YET ||
	    campaign->hub.budget.reason == STOP_FAILED)
		return false;
	campaign_notice(campaign, err->message);
	campaign->hub.status.inference_cut_short = true;
	return oracle_load_adapter(oracle, STAND_IN_ADAPTER, err);
}

static bool infer_adapter(struct campaign *campaign, struct error *err)
{
	struct status *status = &campaign->hub.status;
	struct inference_report report = { 0 };
	strlcpy(status->stats.adapter, "inferred", sizeof status->stats.adapter);
	responses_foresee(&campaign->workers[0].responses, campaign_oracle(campaign));
	if (!oracle_infer_adapter(campaign_oracle(campaign), &campaign->options.samples,
	                          campaign->options.search.prefix.size > 0, &report, err))
		return stand_in_for_adapter(campaign, campaign_oracle(campaign), err);
	hub_notice(&campaign->hub, "adapter: inferred (%s)", report.summary);
	if (report.advice[0])
		campaign_notice(campaign, report.advice);
	strlcpy(status->feedback_advice, report.advice, sizeof status->feedback_advice);
	return true;
}

/* The first worker's adapter is the user's, the saved one or an inferred one. It is saved, and the
 * other workers load that. */
static bool settle_adapter(struct campaign *campaign, struct error *err)
{
	struct oracle *oracle = campaign_oracle(campaign);
	struct stats *stats = &campaign->hub.status.stats;
	struct path saved = adapter_path(campaign);
	const char *named = campaign->options.adapter;
	if (named) {
		strlcpy(stats->adapter, basename(named), sizeof stats->adapter);
	} else if (path_holds_text(saved.text)) {
		if (!oracle_load_adapter(oracle, saved.text, err))
			return false;
		hub_notice(&campaign->hub, "adapter: %s", saved.text);
	} else if (!infer_adapter(campaign, err)) {
		return false;
	}
	bool ok = save_adapter(campaign, err);
	const char *shared =
		campaign->hub.status.inference_cut_short ? STAND_IN_ADAPTER : saved.text;
	for (size_t i = 1; ok && i < campaign->options.jobs; i++) {
		ok = oracle_load_adapter(&campaign->workers[i].oracle, shared, err);
		executor_set_waiting(campaign->workers[i].oracle.executor,
		                     executor_waiting(oracle->executor));
	}
	return ok;
}

static bool settle_second_adapters(struct campaign *campaign, struct error *err)
{
	const struct campaign_options *options = &campaign->options;
	for (size_t i = 0; campaign->partners && i < options->jobs; i++) {
		struct partner *partner = &campaign->partners[i];
		if (!partner_settle_adapter(partner, &options->samples,
		                            options->search.prefix.size > 0, err) &&
		    !stand_in_for_adapter(campaign, &partner->second.oracle, err))
			return false;
	}
	return true;
}

/* A library may have changed even if the program has not. The folder is the old build's until the
 * replay is whole, so the time limit must not cut that short. */
static bool replay_if_rebuilt(struct campaign *campaign, struct error *err)
{
	struct hub *hub = &campaign->hub;
	if (!campaign->options.rebuilt || !hub->store.instance.resumed ||
	    hub->status.inference_cut_short)
		return true;
	budget_hold_clock(&hub->budget);
	bool ok = rebuild_replay(&campaign->rebuild, &campaign->workers[0], err) &&
	          instance_adopt_build(&hub->store.instance, &campaign->identity, err);
	budget_restart_clock(&hub->budget);
	return ok;
}

/* Each worker, and each resumption, needs a stream of its own, or it would repeat another's work.
 */
static uint64_t seed_for(const struct campaign *campaign, size_t worker)
{
	uint64_t earlier_execs = campaign->hub.store.earlier.execs_done;
	return campaign->options.search.seed ^ mix_bits(mix_bits(earlier_execs) + worker);
}

static void add_tokens(struct dictionary *dictionary, const struct bytes_list *tokens)
{
	for (size_t i = 0; i < tokens->count; i++)
		dictionary_add(dictionary, tokens->items[i]);
}

/* Gathers the samples, and fits the length limit to them. */
static void take_samples(struct campaign *campaign, struct bytes_list *samples)
{
	struct campaign_options *options = &campaign->options;
	struct oracle *oracle = campaign_oracle(campaign);
	samples_gather(&options->samples, &campaign->hub.store.queue, samples);
	size_t limit = samples_length_limit(samples, oracle->adapter);
	if (!options->max_len_given && limit > options->search.max_len) {
		options->search.max_len = limit;
		hub_notice(&campaign->hub, "length limit: %s bytes, to suit the samples",
		           text_of_count(limit).text);
	}
}

static bool prepare_searches(struct campaign *campaign, struct error *err)
{
	const struct campaign_options *options = &campaign->options;
	struct oracle *oracle = &campaign->workers[0].oracle;
	add_tokens(&campaign->tokens, &options->search.tokens);
	add_tokens(&campaign->tokens, adapter_tokens(oracle->adapter));
	struct bytes_list samples = { 0 };
	take_samples(campaign, &samples);

	bool ok = true;
	for (size_t i = 0; ok && i < options->jobs; i++) {
		struct search_options *search = &campaign->searches[i];
		*search = options->search;
		search->seed = seed_for(campaign, i);
		search->tokens = campaign->tokens.tokens;
		if (search->strategy == STRATEGY_AUTO)
			search->words = *oracle_words(oracle);
		ok = worker_prepare(&campaign->workers[i], search, err) &&
		     (!campaign->partners ||
		      partner_prepare(&campaign->partners[i], search, &samples, err));
		for (size_t sample = i; ok && sample < samples.count; sample += options->jobs)
			search_offer_sample(campaign->workers[i].search,
			                    oracle_unwrap(oracle, samples.items[sample]));
	}
	bytes_list_finish(&samples);
	if (!ok)
		return false;
	campaign->workers[0].peers =
		(struct peers){ .output = options->output, .own_name = options->name };
	hub_notice(&campaign->hub, "strategy: %s, seed %" PRIu64, options->strategy_name,
	           options->search.seed);
	return true;
}

static bool check_search_options(const struct campaign_options *options, struct error *err)
{
	struct search *trial = search_create(&options->search, (struct validator){ 0 },
	                                     (struct search_listener){ 0 }, err);
	search_destroy(trial);
	return trial != NULL;
}

struct campaign *campaign_create(const struct campaign_options *options, struct error *err)
{
	struct campaign *campaign = alloc_zeroed(1, sizeof *campaign);
	size_t jobs = size_max(options->jobs, 1);
	campaign->options = *options;
	campaign->options.jobs = jobs;
	campaign->options.name = options->name ? options->name : INSTANCE_DEFAULT_NAME;
	campaign->options.oracle.executor.notice = on_executor_notice;
	campaign->options.oracle.executor.notice_context = campaign;
	campaign->workers = alloc_zeroed(jobs, sizeof *campaign->workers);
	campaign->threads = alloc_zeroed(jobs, sizeof *campaign->threads);
	campaign->searches = alloc_zeroed(jobs, sizeof *campaign->searches);
	hub_init(&campaign->hub, options->limits, options->command_line, !options->no_screen);
	if (!options->black_box && options->search.strategy == STRATEGY_AUTO)
		campaign->hub.coverage = coverage_create(&campaign->options.observed);
	campaign->options.oracle.executor.coverage = campaign->hub.coverage;
	if (options->second_argv)
		campaign->partners = alloc_zeroed(jobs, sizeof *campaign->partners);
	if (options->second_argv && campaign->hub.coverage)
		campaign->second_coverage = coverage_create(&campaign->options.observed);

	/* What the user may have got wrong is checked before the folder is touched. */
	if (check_search_options(options, err) && start_targets(campaign, err) &&
	    (!options->adapter ||
	     oracle_load_adapter(campaign_oracle(campaign), options->adapter, err)) &&
	    open_store(campaign, err) && settle_adapter(campaign, err) &&
	    settle_second_adapters(campaign, err) && replay_if_rebuilt(campaign, err) &&
	    prepare_searches(campaign, err))
		return campaign;
	/* Whatever was at work then knows only that it was stopped. */
	if (campaign->hub.failed)
		*err = campaign->hub.error;
	campaign_destroy(campaign);
	return NULL;
}

static void join_threads(struct campaign *campaign)
{
	for (; campaign->thread_count > 0; campaign->thread_count--)
		pthread_join(campaign->threads[campaign->thread_count - 1], NULL);
}

void campaign_destroy(struct campaign *campaign)
{
	if (!campaign)
		return;
	budget_stop(&campaign->hub.budget, STOP_DONE);
	join_threads(campaign);
	for (size_t i = campaign->options.jobs; i-- > 0;) {
		if (campaign->partners)
			partner_finish(&campaign->partners[i]);
		worker_finish(&campaign->workers[i]);
	}
	free(campaign->partners);
	coverage_destroy(campaign->second_coverage);
	hub_finish(&campaign->hub);
	dictionary_finish(&campaign->tokens);
	rebuild_finish(&campaign->rebuild);
	free(campaign->searches);
	free(campaign->threads);
	free(campaign->workers);
	free(campaign);
}

static bool step(struct worker *worker)
{
	return worker->partner ? partner_step(worker->partner) : worker_step(worker);
}

static void end(struct worker *worker)
{
	if (worker->partner)
		partner_end(worker->partner);
	else
		worker_end(worker);
}

static void *work_to_the_end(void *context)
{
	struct worker *worker = context;
	core_claim_enter(&worker->core);
	while (step(worker))
		;
	end(worker);
	return NULL;
}

static void start_threads(struct campaign *campaign)
{
	for (size_t i = 1; i < campaign->options.jobs; i++) {
		int cause = pthread_create(&campaign->threads[campaign->thread_count], NULL,
		                           work_to_the_end, &campaign->workers[i]);
		if (cause) {
			struct error err;
			error_set(&err, cause, "cannot start worker %zu; try a lower -j", i + 1);
			hub_fail(&campaign->hub, &err);
			return;
		}
		campaign->thread_count++;
	}
}

/* This is part of the campaign, so that a sample that crashes or hangs is a finding. */
static void report_samples(struct campaign *campaign)
{
	struct bytes_list lines = { 0 };
	samples_report(campaign_oracle(campaign), &campaign->options.samples,
	               &campaign->options.sample_paths, &campaign->searches[0], &lines);
	for (size_t i = 0; i < lines.count; i++)
		campaign_notice(campaign, (const char *)lines.items[i].data);
	bytes_list_finish(&lines);
}

bool campaign_step(struct campaign *campaign)
{
	if (!campaign->stepping) {
		start_threads(campaign);
		report_samples(campaign);
	}
	campaign->stepping = true;
	if (step(&campaign->workers[0]))
		return true;
	budget_stop(&campaign->hub.budget, STOP_EXHAUSTED);
	return false;
}

struct validator campaign_validator(struct campaign *campaign)
{
	return worker_validator(&campaign->workers[0]);
}

struct oracle *campaign_oracle(struct campaign *campaign)
{
	return &campaign->workers[0].oracle;
}

bool campaign_copy_results(struct campaign *campaign, struct bytes_list *inputs,
                           struct bytes_list *tokens, struct error *err)
{
	const struct store *store = &campaign->hub.store;
	struct buffer input = { 0 };
	bool ok = true;
	worker_exchange_news(&campaign->workers[0]);
	hub_lock(&campaign->hub);
	for (size_t i = 0; ok && i < store->queue.names.count; i++) {
		ok = queue_read(&store->queue, i, &input, err);
		if (ok)
			bytes_list_add(inputs, oracle_unwrap(campaign_oracle(campaign),
			                                     buffer_view(&input)));
	}
	for (size_t i = 0; i < store->dictionary.tokens.count; i++)
		bytes_list_add(tokens, store->dictionary.tokens.items[i]);
	hub_unlock(&campaign->hub);
	buffer_finish(&input);
	return ok;
}

bool campaign_end(struct campaign *campaign, struct error *err)
{
	struct hub *hub = &campaign->hub;
	budget_stop(&hub->budget, STOP_DONE);
	end(&campaign->workers[0]);
	join_threads(campaign);
	if (!save_adapter(campaign, err) ||
	    (campaign->partners && !hub->status.inference_cut_short &&
	     !partner_save_adapter(&campaign->partners[0], err)))
		hub_fail(hub, err);
	hub_end(hub);
	if (hub->failed)
		error_set(err, 0, "%s. What was saved in %s is intact, and can be resumed",
		          hub->error.message, hub->status.folder);
	return !hub->failed;
}

void campaign_print_summary(const struct campaign *campaign)
{
	const struct hub *hub = &campaign->hub;
	struct buffer text = { 0 };
	buffer_append(&text, buffer_view(&campaign->rebuild.news));
	summary_print(&hub->status, &hub->store, hub->budget.reason,
	              campaign->options.oracle.executor.argv, &text);
	if (campaign->partners)
		differences_print(&hub->store.differences, &text);
	fputs(buffer_string(&text), stdout);
	fflush(stdout);
	buffer_finish(&text);
}

void campaign_print_responses(const struct campaign *campaign)
{
	struct buffer text = { 0 };
	summary_print_responses(&campaign->hub.status, &text);
	if (text.size)
		fprintf(stderr, "%s\n", buffer_string(&text));
	buffer_finish(&text);
}

bool campaign_check_fruitful(const struct campaign *campaign, struct error *err)
{
	const struct hub *hub = &campaign->hub;
	if (hub->status.stats.valid_inputs || hub->store.findings.count ||
	    hub->store.differences.names.count || hub->budget.reason == STOP_INTERRUPTED)
		return true;
	struct buffer why = { 0 };
	status_diagnose(&hub->status, &why);
	error_set(err, 0, "no valid input was found: %s", buffer_string(&why));
	buffer_finish(&why);
	return false;
}

bool campaign_has_valid_input(const struct campaign *campaign)
{
	if (!campaign->rebuild.has_replayed)
		return campaign->hub.status.stats.valid_inputs > 0;
	bool has_one = campaign->rebuild.valid_inputs > 0;
	for (size_t i = 0; i < campaign->options.jobs; i++)
		has_one |= campaign->workers[i].pending.has_canary;
	return has_one;
}

bool campaign_is_stuck(const struct campaign *campaign)
{
	const struct status *status = &campaign->hub.status;
	if (status->makes_headway)
		return false;
	if (status->feedback_advice[0] || campaign->hub.budget.reason == STOP_EXHAUSTED)
		return true;
	/* Blind guesses that all fail show nothing about the target. */
	return campaign->options.search.strategy != STRATEGY_RANDOM &&
	       status->execs >=
	               (status->responses_vary ? RUNS_TO_SHOW_HEADWAY : STATUS_TELLING_RUNS);
}

const struct store *campaign_store(const struct campaign *campaign)
{
	return &campaign->hub.store;
}

const struct stats *campaign_stats(const struct campaign *campaign)
{
	return &campaign->hub.status.stats;
}
