#include "executor/cutter.h"

#include "base/clock.h"

enum {
	/* Whole runs take one part in this many of the time. */
	TIME_SHARE = 16,
	MAX_SAVED_UP_US = 1000 * 1000,
	/* However slow the teardown. Only this rule ever picks a rejected input. */
	MAX_RUNS_PER_SAMPLE = 128,
};

void cutter_finish(struct cutter *cutter)
{
	cuts_finish(&cutter->cuts);
	server_finish(&cutter->whole);
}

/* Accepted inputs get the time, since only those that have run whole are saved. */
static size_t pick_samples(struct cutter *cutter, const struct run_batch *batch, size_t *places)
{
	uint64_t now_us = clock_now_us();
	uint64_t due_us =
		size_max(cutter->next_sample_us, now_us - size_min(now_us, MAX_SAVED_UP_US));
	size_t count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		if (!batch->answered[i] || !batch->observations[i].is_cut)
			continue;
		if (++cutter->unsampled_runs == MAX_RUNS_PER_SAMPLE) {
			cutter->unsampled_runs = 0;
		} else if (batch->observations[i].code != 0 || due_us > now_us) {
			cutter->cut_runs++;
			continue;
		}
		places[count++] = i;
		due_us += cutter->sample_us ? cutter->sample_us * TIME_SHARE : MAX_SAVED_UP_US + 1;
	}
	cutter->next_sample_us = due_us;
	return count;
}

enum server_result cutter_run_whole(struct cutter *cutter, struct server *leader,
                                    const struct run_batch *batch, int *deferred_for,
                                    struct error *err)
{
	struct server *whole = &cutter->whole;
	if (cutter->cuts.trusted_count == 0)
		return persistent_run(leader, batch, deferred_for, err);
	if (!whole->launch && !server_init(whole, leader->launch, SHIM_ROLE_PERSISTENT, err))
		return SERVER_BROKEN;
	whole->point = leader->point;
	whole->start_timeout_ms = leader->start_timeout_ms;
	whole->is_aside = false;
	return persistent_run(whole, batch, deferred_for, err);
}

static enum server_result run_samples(struct cutter *cutter, struct server *leader,
                                      const struct run_batch *batch, const size_t *places,
                                      size_t count, struct error *err)
{
	struct bytes inputs[RUN_MAX_BATCH];
	struct observation observations[RUN_MAX_BATCH];
	bool answered[RUN_MAX_BATCH] = { false };
	for (size_t i = 0; i < count; i++)
		inputs[i] = batch->inputs[places[i]];
	struct run_batch samples = { inputs,       count,    batch->mode, batch->timeout_ms,
		                     observations, answered, NULL,        true };
	int ignored;
	if (cutter_run_whole(cutter, leader, &samples, &ignored, err) == SERVER_BROKEN)
		return SERVER_BROKEN;
	for (size_t i = 0; i < count; i++) {
		cutter->trails[places[i]] = &cutter->whole.shared->trails[i];
		batch->answered[places[i]] = answered[i];
		if (answered[i])
			batch->observations[places[i]] = observations[i];
	}
	return SERVER_OK;
}

enum server_result cutter_run(struct cutter *cutter, struct server *server, struct run_batch *batch,
                              int *deferred_for, struct error *err)
{
	batch->cuts = &cutter->cuts;
	batch->wants_trails = cutter->cuts.is_studying;
	uint64_t start_us = clock_now_us();
	enum server_result result = persistent_run(server, batch, deferred_for, err);
	uint64_t middle_us = clock_now_us();
	cutter->us_per_run = (middle_us - start_us) / size_max(batch->count, 1);
	if (result == SERVER_BROKEN || !batch->wants_trails)
		return result;
	for (size_t i = 0; i < batch->count; i++)
		cutter->trails[i] = &server->shared->trails[i];

	size_t places[RUN_MAX_BATCH];
	size_t count = pick_samples(cutter, batch, places);
	if (count == 0)
		return result;
	if (run_samples(cutter, server, batch, places, count, err) == SERVER_BROKEN)
		return SERVER_BROKEN;
	cutter->sample_us = (clock_now_us() - middle_us) / count + 1;
	return result;
}

void cutter_learn(struct cutter *cutter, const struct run_batch *batch)
{
	for (size_t i = 0; batch->wants_trails && i < batch->count; i++)
		if (!batch->observations[i].is_cut)
			cuts_learn(&cutter->cuts, cutter->trails[i], &batch->observations[i]);
	cuts_review(&cutter->cuts, cutter->us_per_run);
}
