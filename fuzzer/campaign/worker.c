#include "campaign/worker.h"

#include <bsd/string.h>

#include "base/clock.h"
#include "base/text.h"
#include "campaign/diff/candidates.h"

enum {
	IMPORT_EVERY_SECONDS = 3,
	/* An inherited queue is guarded for this long at a time, in one part of so many. */
	INHERITED_STINT_US = 100 * 1000,
	INHERITED_SHARE = 4,
};

static void add_growth(uint64_t *total, uint64_t *published, uint64_t now)
{
	*total += now - *published;
	*published = now;
}

static void publish_figures(struct worker *worker)
{
	if (worker->is_second)
		return;
	const struct executor_status *executor = executor_status(worker->oracle.executor);
	const struct run_counts *counts = budgeted_runner_counts(worker->oracle.runner);
	struct status *status = &worker->hub->status;
	struct stats *total = &status->stats;
	struct stats *own = &worker->published;
	if (executor->step_downs != own->step_downs || !total->target_mode[0])
		strlcpy(total->target_mode, executor_kind_name(executor->kind),
		        sizeof total->target_mode);
	add_growth(&total->step_downs, &own->step_downs, executor->step_downs);
	add_growth(&total->execs_cut, &own->execs_cut, executor->cut_runs);
	add_growth(&total->samples, &own->samples, executor->samples);
	add_growth(&total->stable_samples, &own->stable_samples, executor->stable_samples);
	add_growth(&total->total_crashes, &own->total_crashes, counts->crashes);
	add_growth(&total->total_timeouts, &own->total_timeouts, counts->timeouts);
	total->exec_timeout = counts->working_timeout_ms;
	responses_add_to(&worker->hub->responses, &worker->responses);
	status->responses_vary |= counts->responses_vary;
	status->expects_valid = worker->pending.line_count > 0 ||
	                        (worker->responses.is_empty_promising && !worker->responses.judged);
	status->makes_headway |= worker->saw_dead_end && worker->saw_way_on;
	if (!status->first_response[0])
		strlcpy(status->first_response, counts->first_response,
		        sizeof status->first_response);
}

static void on_tick(void *context, uint64_t now_us)
{
	struct worker *worker = context;
	hub_lock(worker->hub);
	publish_figures(worker);
	hub_refresh(worker->hub, now_us);
	hub_unlock(worker->hub);
}

static void on_suspect(void *context, struct bytes input, const struct observation *observation)
{
	struct worker *worker = context;
	triage_note(&worker->triage, input, observation);
}

static void on_slow(void *context, struct bytes input, bool reached_new_blocks)
{
	struct worker *worker = context;
	hangs_note_slow(&worker->triage.hangs, input, reached_new_blocks);
}

static void on_odd(void *context, struct bytes input, const struct observation *observation,
                   const char *why)
{
	struct worker *worker = context;
	if (worker->is_second)
		return;
	hub_lock(worker->hub);
	oddities_add(&worker->hub->status.oddities, input, observation, why);
	hub_unlock(worker->hub);
}

/* Guarding can take seconds to start, and a second target is there to be compared with. */
static bool seeks_heap_errors(const struct worker *worker)
{
	return !worker->is_second || worker->oracle.options.guard_use == GUARD_USE_ALL;
}

/* One step of the search may keep many inputs, and each takes several runs. */
static void guard_kept(struct worker *worker, struct bytes input, bool is_valid)
{
	if (seeks_heap_errors(worker) && budgeted_runner_count(worker->oracle.runner, 0))
		guarding_check_soon(&worker->guarding,
		                    oracle_wrap(&worker->oracle, input, &worker->whole), is_valid);
}

static void propose(struct worker *worker, enum candidate_kind kind, struct bytes input)
{
	if (worker->candidates && kind != CANDIDATE_KINDS)
		candidates_add(worker->candidates, kind,
		               oracle_wrap(&worker->oracle, input, &worker->whole));
}

static void on_keep(void *context, struct bytes input, const char *reason)
{
	struct worker *worker = context;
	propose(worker, CANDIDATE_KEPT, input);
	if (worker->is_second || pending_inputs_keep(&worker->pending, input, reason))
		guard_kept(worker, input, true);
	pending_inputs_relieve(&worker->pending);
}

static void on_keep_rejected(void *context, struct bytes input)
{
	struct worker *worker = context;
	propose(worker, CANDIDATE_NEW_REJECTED, input);
	if (!worker->is_second)
		pending_inputs_keep_rejected(&worker->pending, input);
	guard_kept(worker, input, false);
}

static void on_token(void *context, struct bytes token)
{
	struct worker *worker = context;
	bytes_list_add(&worker->new_tokens, token);
}

bool worker_init(struct worker *worker, struct hub *hub, const struct oracle_options *options,
                 struct error *err)
{
	worker->hub = hub;
	worker->pending = (struct pending_inputs){ .hub = hub, .oracle = &worker->oracle };
	worker->guarding = (struct guarding){ .oracle = &worker->oracle };
	triage_init(&worker->triage, hub, &worker->oracle, &worker->guarding);
	core_claim_enter(&worker->core);
	struct oracle_options guarded = *options;
	guarded.executor.guards = true;
	struct run_listener listener = { on_tick, on_suspect, on_slow, on_odd, worker };
	return oracle_init(&worker->oracle, &guarded, &hub->budget, listener, err);
}

void worker_finish(struct worker *worker)
{
	search_destroy(worker->search);
	peers_finish(&worker->peers);
	bytes_list_finish(&worker->new_tokens);
	triage_finish(&worker->triage);
	responses_finish(&worker->responses);
	near_misses_finish(&worker->misses);
	guarding_finish(&worker->guarding);
	buffer_finish(&worker->whole);
	pending_inputs_finish(&worker->pending);
	observing_finish(&worker->observing);
	oracle_finish(&worker->oracle);
	core_claim_finish(&worker->core);
}

/* One byte proves nothing: an error that is reported just after it looks like an early end. */
static void note_headway(struct worker *worker, const struct bytes *inputs,
                         const struct verdict *verdicts, size_t count)
{
	for (size_t i = 0; i < count && !(worker->saw_dead_end && worker->saw_way_on); i++) {
		worker->saw_dead_end |=
			verdicts[i].kind == VERDICT_INCORRECT && !verdicts[i].is_rough;
		worker->saw_way_on |= verdicts[i].kind == VERDICT_INCOMPLETE && inputs[i].size > 1;
	}
}

static bool judge_batch(struct worker *worker, const struct bytes *inputs, size_t count,
                        struct verdict *verdicts, bool sifts)
{
	struct validator judge = judge_validator(worker->oracle.judge);
	budgeted_runner_allow_cuts(worker->oracle.runner, !worker->oracle.options.runs_whole);
	bool is_judged =
		(sifts ? judge.sift : judge.validate)(judge.context, inputs, count, verdicts);
	if (is_judged && !worker->is_second)
		pending_inputs_record(&worker->pending, inputs, verdicts, count);
	budgeted_runner_allow_cuts(worker->oracle.runner, false);
	if (!is_judged)
		return false;
	/* The rejections in a batch that was cut short must not teach the search anything. */
	if (worker->hub->budget.reason != STOP_NOT_YET)
		return false;
	note_headway(worker, inputs, verdicts, count);
	for (size_t i = 0; worker->candidates && i < count; i++)
		propose(worker, candidates_rate(worker->candidates, inputs[i], &verdicts[i]),
		        inputs[i]);
	pending_inputs_relieve(&worker->pending);
	return responses_count(&worker->responses, &worker->oracle, inputs, verdicts, count) &&
	       observing_review(&worker->observing, inputs, verdicts, count) &&
	       (!seeks_heap_errors(worker) ||
	        guarding_sample(&worker->guarding, inputs, verdicts, count));
}

static bool validate(void *worker, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	return judge_batch(worker, inputs, count, verdicts, false);
}

static bool sift(void *worker, const struct bytes *inputs, size_t count, struct verdict *verdicts)
{
	return judge_batch(worker, inputs, count, verdicts, true);
}

struct validator worker_validator(struct worker *worker)
{
	return (struct validator){ validate, worker, sift };
}

void worker_offer(struct worker *worker, struct bytes whole, bool already_kept)
{
	search_offer_input(worker->search, oracle_unwrap(&worker->oracle, whole), already_kept);
}

/* What other workers and earlier runs have found. Needs the hub's lock. */
static void take_news(struct worker *worker)
{
	const struct store *store = &worker->hub->store;
	for (; worker->tokens_seen < store->dictionary.tokens.count; worker->tokens_seen++)
		search_offer_token(worker->search,
		                   store->dictionary.tokens.items[worker->tokens_seen]);

	struct buffer input = { 0 };
	struct error ignored; /* someone removed the file; the search can do without */
	for (; worker->queue_seen < store->queue.names.count; worker->queue_seen++)
		if (queue_read(&store->queue, worker->queue_seen, &input, &ignored))
			worker_offer(worker, buffer_view(&input), true);
	for (; worker->rejected_seen < store->rejected.names.count; worker->rejected_seen++)
		if (observing_is_active(&worker->observing) &&
		    queue_read(&store->rejected, worker->rejected_seen, &input, &ignored))
			worker_offer(worker, buffer_view(&input), false);
	buffer_finish(&input);
}

/* Needs the hub's lock, held since take_news, so that a worker never hears its own news. */
static void give_news(struct worker *worker)
{
	struct hub *hub = worker->hub;
	for (size_t i = 0; i < worker->new_tokens.count; i++)
		if (dictionary_add(&hub->store.dictionary, worker->new_tokens.items[i]))
			recent_lines_add(&hub->status.tokens, worker->new_tokens.items[i]);
	bytes_list_finish(&worker->new_tokens);
	pending_inputs_commit(&worker->pending);
	worker->rejected_seen = hub->store.rejected.names.count;
	worker->tokens_seen = hub->store.dictionary.tokens.count;
	worker->queue_seen = hub->store.queue.names.count;
}

void worker_exchange_news(struct worker *worker)
{
	pending_inputs_vouch(&worker->pending);
	hub_lock(worker->hub);
	take_news(worker);
	give_news(worker);
	publish_figures(worker);
	hub_unlock(worker->hub);
}

bool worker_prepare(struct worker *worker, const struct search_options *options, struct error *err)
{
	struct search_listener listener = { on_keep, on_token, worker, on_keep_rejected };
	if (!observing_init(&worker->observing, &worker->oracle, err) ||
	    (!worker->hub->has_resumed_triage && !triage_resume(&worker->triage, err)))
		return false;
	if (!worker->hub->has_resumed_triage)
		worker->unguarded = worker->hub->store.queue.names.count;
	worker->hub->has_resumed_triage = true;
	if (options->strategy == STRATEGY_AUTO)
		worker->responses.misses = &worker->misses;
	struct search_options own = *options;
	own.observer = observing_observer(&worker->observing);
	worker->search = search_create(&own, worker_validator(worker), listener, err);
	if (!worker->search)
		return false;
	/* On a slow target, the search takes long to come to it. */
	if (options->strategy == STRATEGY_AUTO && worker->responses.is_empty_promising)
		search_offer_input(worker->search, bytes_of_string(""), false);
	take_news(worker);
	return true;
}

static void import_from_peers(struct worker *worker, uint64_t now_us)
{
	if (!worker->peers.output || now_us < worker->next_import_us)
		return;
	worker->next_import_us = now_us + IMPORT_EVERY_SECONDS * US_PER_SECOND;
	struct bytes_list inputs = { 0 };
	peers_collect(&worker->peers, &inputs);
	for (size_t i = 0; i < inputs.count; i++)
		worker_offer(worker, inputs.items[i], false);
	hub_lock(worker->hub);
	worker->hub->status.stats.corpus_imported += inputs.count;
	hub_unlock(worker->hub);
	bytes_list_finish(&inputs);
}

/* The run that left this queue may have had no guarding allocator. */
static void guard_inherited(struct worker *worker)
{
	uint64_t start_us = clock_now_us();
	if (start_us < worker->next_inherited_us)
		return;
	struct buffer whole = { 0 };
	struct error ignored; /* someone removed the file */
	while (worker->unguarded && clock_now_us() - start_us < INHERITED_STINT_US) {
		hub_lock(worker->hub);
		bool is_read = queue_read(&worker->hub->store.queue, --worker->unguarded, &whole,
		                          &ignored);
		hub_unlock(worker->hub);
		if (is_read && !guarding_check(&worker->guarding, buffer_view(&whole), true))
			break;
	}
	worker->next_inherited_us = start_us + (clock_now_us() - start_us) * INHERITED_SHARE;
	buffer_finish(&whole);
}

bool worker_step(struct worker *worker)
{
	uint64_t now_us = clock_now_us();
	if (!budget_has_time(&worker->hub->budget, now_us))
		return false;
	import_from_peers(worker, now_us);
	if (pending_inputs_is_due(&worker->pending, now_us))
		worker_exchange_news(worker);
	near_misses_offer(&worker->misses, worker->search);
	triage_step(&worker->triage, now_us);
	if (worker->unguarded)
		guard_inherited(worker);
	return search_step(worker->search) == SEARCH_GOING;
}

void worker_end(struct worker *worker)
{
	worker_exchange_news(worker);
	size_t unguarded =
		worker->hub->budget.reason != STOP_FAILED ? guarding_drain(&worker->guarding) : 0;
	if (unguarded)
		hub_notice(worker->hub,
		           "the guarding allocator is slow on this target, and has yet to check %s "
		           "of the queue's inputs; resume to check them",
		           text_of_count(unguarded).text);
	triage_drain(&worker->triage);
	struct error err;
	if (!budgeted_runner_check(worker->oracle.runner, &err))
		hub_fail(worker->hub, &err);
}
