#include "campaign/diff/partner.h"

#include "base/clock.h"

bool partner_init(struct partner *partner, struct worker *first,
                  const struct oracle_options *options, struct error *err)
{
	partner->first = first;
	first->partner = partner;
	first->candidates = &partner->candidates[0];
	partner->second.candidates = &partner->candidates[1];
	partner->second.is_second = true;
	return worker_init(&partner->second, first->hub, options, err);
}

void partner_finish(struct partner *partner)
{
	comparer_finish(&partner->comparer);
	worker_finish(&partner->second);
	for (size_t i = 0; i < SIDES; i++)
		candidates_finish(&partner->candidates[i]);
	dictionary_finish(&partner->tokens);
}

bool partner_save_adapter(const struct partner *partner, struct error *err)
{
	struct hub *hub = partner->first->hub;
	struct buffer text = { 0 };
	adapter_print(partner->second.oracle.adapter, &text);
	bool ok = folder_put(hub->status.folder, PARTNER_ADAPTER_NAME, buffer_view(&text), err);
	buffer_finish(&text);
	return ok;
}

bool partner_settle_adapter(struct partner *partner, const struct bytes_list *samples,
                            bool has_prefix, struct error *err)
{
	struct hub *hub = partner->first->hub;
	struct oracle *oracle = &partner->second.oracle;
	struct path saved = path_join(hub->status.folder, PARTNER_ADAPTER_NAME);
	struct inference_report report = { 0 };
	if (path_holds_text(saved.text))
		return oracle_load_adapter(oracle, saved.text, err);
	if (!oracle_infer_adapter(oracle, samples, has_prefix, &report, err))
		return false;
	hub_notice(hub, "second target's adapter: inferred (%s)", report.summary);
	if (report.advice[0])
		hub_notice(hub, "second target: %s", report.advice);
	return partner_save_adapter(partner, err);
}

bool partner_prepare(struct partner *partner, const struct search_options *first,
                     const struct bytes_list *samples, struct error *err)
{
	struct oracle *oracle = &partner->second.oracle;
	const struct bytes_list *lists[] = { &first->tokens, adapter_tokens(oracle->adapter) };
	for (size_t i = 0; i < SIDES; i++)
		for (size_t k = 0; k < lists[i]->count; k++)
			dictionary_add(&partner->tokens, lists[i]->items[k]);
	partner->search = *first;
	partner->search.seed = ~first->seed;
	partner->search.tokens = partner->tokens.tokens;
	if (first->strategy == STRATEGY_AUTO)
		partner->search.words = *oracle_words(oracle);
	if (!worker_prepare(&partner->second, &partner->search, err))
		return false;
	for (size_t i = 0; i < samples->count; i++)
		search_offer_sample(partner->second.search,
		                    oracle_unwrap(oracle, samples->items[i]));
	comparer_init(&partner->comparer, partner->first->hub, &partner->first->oracle, oracle);
	return true;
}

/* One target may be a thousand times as slow as the other, so the tasks share the time. Under a
 * limit on runs alone they share the runs, which keeps a campaign repeatable. */
static uint64_t spending(const struct partner *partner)
{
	const struct budget *budget = &partner->first->hub->budget;
	const struct side *sides = partner->comparer.sides;
	return budget->limits.execs && !budget->limits.seconds
	               ? budget->execs + sides[0].runs + sides[1].runs
	               : clock_now_us();
}

static bool has_work(const struct partner *partner, enum partner_task task)
{
	if (task == TASK_EXAMINE)
		return partner->comparer.suspects.count > 0;
	if (task >= TASK_TRY_FIRSTS)
		return candidates_are_waiting(&partner->candidates[task - TASK_TRY_FIRSTS]);
	return !partner->is_exhausted[task];
}

/* What the second search has kept reaches queue/ only by way of the first. */
static void try_candidates(struct partner *partner, size_t source)
{
	struct bytes_list kept = { 0 };
	comparer_try(&partner->comparer, source, &partner->candidates[source], &kept);
	for (size_t i = 0; source == 1 && i < kept.count; i++)
		worker_offer(partner->first, kept.items[i], false);
	bytes_list_finish(&kept);
}

bool partner_step(struct partner *partner)
{
	enum partner_task task = TASKS;
	for (enum partner_task next = 0; next < TASKS; next++)
		if (has_work(partner, next) &&
		    (task == TASKS || partner->spent[next] < partner->spent[task]))
			task = next;
	if (task == TASKS || !budgeted_runner_may_run(partner->first->oracle.runner))
		return false;

	uint64_t before = spending(partner);
	if (task == TASK_EXAMINE)
		comparer_examine(&partner->comparer);
	else if (task >= TASK_TRY_FIRSTS)
		try_candidates(partner, task - TASK_TRY_FIRSTS);
	else
		partner->is_exhausted[task] =
			!worker_step(task == TASK_SEARCH_FIRST ? partner->first : &partner->second);
	partner->spent[task] += spending(partner) - before + 1;
	return true;
}

void partner_end(struct partner *partner)
{
	comparer_drain(&partner->comparer);
	worker_end(partner->first);
	worker_end(&partner->second);
}
