#include "executor/trial.h"

#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/rng.h"
#include "executor/sanitizers.h"

enum {
	LONG_INPUT_PLACE = 3,
	MIN_TRIAL_INPUTS = LONG_INPUT_PLACE + 1,
	FRESH_BUDGET_US = 600000,
	/* The first run may have to wait for a slow start, of which nothing is known yet. */
	FIRST_RUN_TIMEOUT_MS = 10000,
	/* A trial of runs this long takes seconds, which must not pass in silence. */
	MENTIONED_RUN_US = 400000,
	LONG_INPUT_BYTES = 9000,
	/* A snapshot at the first read is a little less sure, so it has to be much faster. */
	SLOW_RUN_US = 300,
	WORTHWHILE_SPEED_UP = 2,
	MIN_DISTINCT_RESPONSES = 2,
};

/* What came of trying one executor at one point. */
struct attempt {
	bool started;
	bool works;
	bool reads_elsewhere;
	uint64_t run_us;
	char reason[192];
};

/* Between them these are accepted by most kinds of parser, and rejected in several ways. The order
 * puts variety first, since a slow target gets only the first few. */
static void make_inputs(struct bytes_list *inputs)
{
	static const char *const texts[] = {
		"1\n",  "",       ")\n\n]", "[1,{\"a\":[]}]", "a=1;\n", "\"ab",  "<a></a>\n",
		" \n",  "{}",     "(",      "a b c\nd,e\n",   ";",      "# a\n", "[a]\nb=c\n",
		"a(1)", "0 1 + ",
	};
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		bytes_list_add(inputs, bytes_of_string(texts[i]));
		if (i + 1 != LONG_INPUT_PLACE)
			continue;
		/* Longer than a stdio buffer, and wrong only at its very end. */
		struct buffer padded = { 0 };
		buffer_append_format(&padded, "%*s\n)", LONG_INPUT_BYTES, "");
		bytes_list_add(inputs, buffer_view(&padded));
		buffer_finish(&padded);
	}
	struct rng rng = { 0 };
	uint64_t noise[] = { rng_next(&rng), rng_next(&rng), 0, rng_next(&rng) };
	bytes_list_add(inputs, (struct bytes){ (const uint8_t *)noise, sizeof noise });
}

static int compare_durations(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static size_t count_distinct_responses(const struct trial *trial)
{
	size_t distinct = 0;
	for (size_t i = 0; i < trial->count; i++) {
		size_t first = 0;
		while (trial->fresh[first].shape != trial->fresh[i].shape)
			first++;
		distinct += first == i;
	}
	return distinct;
}

/* A store that is left to itself makes room for a whole batch, and clearing that takes longer than
 * the run. */
static struct output_store store_for_one_run(void)
{
	return (struct output_store){ .data = alloc_zeroed(CAPTURE_STREAMS, CAPTURE_BYTES) };
}

/* The kernel reports each read of the input, by any process. A mapping is not reported, so for a
 * target that is given the path, opening it counts. */
static bool check_input_is_ignored(struct trial *trial, struct ladder *ladder, struct error *err)
{
	const struct launch *launch = &ladder->launch;
	if (count_distinct_responses(trial) > 1 || launch->target.route == INPUT_AS_TEXT ||
	    trial->fresh[0].ending / 256 >= RUN_TIMED_OUT)
		return true;
	int watcher = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	uint32_t events = IN_ACCESS | (launch->target.route == INPUT_BY_PATH ? IN_OPEN : 0);
	bool watching = inotify_add_watch(watcher, launch->scratch.input_path, events) >= 0;
	struct observation observation;
	struct output_store store = store_for_one_run();
	struct run_request request = { trial->inputs.items[0], RUN_PLAIN, ladder->timeout_ms, 0 };
	bool ran = ladder_spawn(ladder, request, &observation, &store, err);
	int waiting = 1;
	trial->ignores_input = watching && ioctl(watcher, FIONREAD, &waiting) == 0 && !waiting;
	output_store_finish(&store);
	close_if_open(&watcher);
	return ran;
}

bool trial_run_fresh(struct trial *trial, struct ladder *ladder, struct error *err)
{
	trial_finish(trial);
	make_inputs(&trial->inputs);
	return trial_run_inputs(trial, ladder, err);
}

static void mention_slowness(struct ladder *ladder, uint64_t run_us)
{
	const struct executor_options *options = ladder->launch.options;
	if (run_us < MENTIONED_RUN_US || ladder->has_mentioned_slowness || !options->notice)
		return;
	ladder->has_mentioned_slowness = true;
	char line[128];
	snprintf(line, sizeof line,
	         "a fresh process takes %.1f s, so choosing an executor will take a while",
	         (double)run_us / 1e6);
	options->notice(options->notice_context, line);
}

bool trial_run_inputs(struct trial *trial, struct ladder *ladder, struct error *err)
{
	uint64_t durations_us[MAX_TRIAL_INPUTS];
	uint64_t spent_us = 0;
	uint64_t fastest_us = UINT64_MAX;
	ladder->start_up_ms = FIRST_RUN_TIMEOUT_MS;
	while (trial->count < trial->inputs.count &&
	       (trial->count < MIN_TRIAL_INPUTS || spent_us < FRESH_BUDGET_US)) {
		struct run_request request = { trial->inputs.items[trial->count], RUN_PLAIN,
			                       ladder->timeout_ms, 0 };
		struct output_store store = store_for_one_run();
		struct observation observation;
		uint64_t began_us = clock_now_us();
		if (!ladder_spawn(ladder, request, &observation, &store, err))
			return false;
		uint64_t took_us = clock_now_us() - began_us;
		trial->sanitizer_lacks_memory |= sanitizers_lack_memory(observation.err);
		trial->fresh[trial->count] = response_of(&observation);
		output_store_finish(&store);

		durations_us[trial->count++] = took_us;
		spent_us += took_us;
		if (observation.end == RUN_EXITED || observation.end == RUN_SIGNALED)
			fastest_us = took_us < fastest_us ? took_us : fastest_us;
		/* The first run alone may have waited for the disk. */
		if (trial->count == 2 && fastest_us != UINT64_MAX)
			mention_slowness(ladder, fastest_us);
		/* Doubled, since on a busy machine the start takes longer too. */
		ladder->start_up_ms =
			fastest_us == UINT64_MAX ? 0 : (uint32_t)(fastest_us * 2 / 1000);
	}
	qsort(durations_us, trial->count, sizeof *durations_us, compare_durations);
	trial->median_us = durations_us[trial->count / 2];
	return check_input_is_ignored(trial, ladder, err);
}

void trial_finish(struct trial *trial)
{
	bytes_list_finish(&trial->inputs);
	*trial = (struct trial){ 0 };
}

struct bench {
	const struct trial *trial;
	struct ladder *ladder;
	struct auditor *auditor;
};

void trial_explain_deferral(int cause, char *reason, size_t capacity)
{
	char *name = cause >= 0 ? seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, cause) : NULL;
	if (name)
		snprintf(reason, capacity, "the target's calls to %s cannot be undone in place",
		         name);
	else
		snprintf(reason, capacity,
		         "the target raises signals that cannot be undone in place");
	free(name);
}

/* Twice over, so that each input also runs after every other. */
static bool compare_runs(const struct bench *bench, enum executor_kind kind,
                         struct attempt *attempt, struct error *err)
{
	const struct trial *trial = bench->trial;
	uint64_t durations_us[2 * MAX_TRIAL_INPUTS];
	size_t runs = 0;
	size_t deferred = 0;
	for (size_t i = 0; i < 2 * trial->count; i++) {
		struct bytes input = trial->inputs.items[i % trial->count];
		struct response fresh = trial->fresh[i % trial->count];
		if (fresh.ending / 256 >= RUN_TIMED_OUT)
			continue;
		struct response fast;
		enum audit_result result;
		uint64_t began_us = clock_now_us();
		uint64_t deferred_before = bench->ladder->deferred_runs;
		if (!audit_run(bench->auditor, bench->ladder, kind, input, &fast, err))
			return false;
		durations_us[runs++] = clock_now_us() - began_us;
		deferred += bench->ladder->deferred_runs > deferred_before;
		if (!audit_difference(bench->auditor, bench->ladder, kind, input, fast, fresh,
		                      &result, err))
			return false;
		if (result == AUDIT_MISMATCH) {
			snprintf(attempt->reason, sizeof attempt->reason,
			         "%s mode disagreed with a fresh process",
			         executor_kind_name(kind));
			return true;
		}
	}
	if (runs && deferred * 10 > runs * 9) {
		trial_explain_deferral(bench->ladder->deferred_for, attempt->reason,
		                       sizeof attempt->reason);
		return true;
	}
	qsort(durations_us, runs, sizeof *durations_us, compare_durations);
	attempt->run_us = runs ? durations_us[runs / 2] : 0;
	attempt->works = true;
	return true;
}

static void set_point(struct ladder *ladder, enum shim_point point)
{
	struct server *servers[] = { &ladder->fork, &ladder->persistent };
	for (size_t i = 0; i < COUNT_OF(servers); i++) {
		if (servers[i]->point != point)
			server_stop(servers[i]);
		servers[i]->point = point;
		servers[i]->failed_starts = 0;
		servers[i]->start_timeout_ms =
			FIRST_RUN_TIMEOUT_MS + 4 * ladder->start_up_ms + ladder->timeout_ms;
	}
}

static bool try_executor(const struct bench *bench, enum executor_kind kind, enum shim_point point,
                         struct attempt *attempt, struct error *err)
{
	struct ladder *ladder = bench->ladder;
	struct server *server = kind == EXECUTOR_FORK ? &ladder->fork : &ladder->persistent;
	*attempt = (struct attempt){ .works = false };
	set_point(ladder, point);
	enum server_result result = server_ensure_up(server, err);
	attempt->reads_elsewhere = result == SERVER_DOWN && server->ended_early;
	if (result == SERVER_DOWN)
		snprintf(attempt->reason, sizeof attempt->reason, "%s", server->obstacle);
	if (result != SERVER_OK)
		return result == SERVER_DOWN;
	attempt->started = true;
	target_note_mapped_files(&ladder->launch.target, tree_target_pid(&server->tree));
	target_note_opened_files(
		&ladder->launch.target, &ladder->launch.scratch,
		(struct bytes){ (const uint8_t *)server->shared->opened,
	                        size_min(server->shared->opened_size, SHIM_OPENED_BYTES) });
	return compare_runs(bench, kind, attempt, err);
}

/* Some runtimes ask for the size of their standard input long before they read it. Stopped at the
 * read, they have seen a size of 0, and only varied responses can show that it did not matter. */
static bool try_at_input(const struct bench *bench, enum executor_kind kind,
                         struct attempt *attempt, struct error *err)
{
	if (!try_executor(bench, kind, SHIM_POINT_FIRST_TOUCH, attempt, err))
		return false;
	if (!attempt->started || (attempt->works && attempt->run_us < SLOW_RUN_US) ||
	    count_distinct_responses(bench->trial) < MIN_DISTINCT_RESPONSES)
		return true;
	struct attempt at_read;
	if (!try_executor(bench, kind, SHIM_POINT_FIRST_READ, &at_read, err))
		return false;
	if (at_read.works &&
	    (!attempt->works || at_read.run_us * WORTHWHILE_SPEED_UP <= attempt->run_us))
		*attempt = at_read;
	else
		set_point(bench->ladder, SHIM_POINT_FIRST_TOUCH);
	return true;
}

static bool try_kind(const struct bench *bench, enum executor_kind kind, struct attempt *attempt,
                     struct error *err)
{
	if (bench->ladder->launch.target.route == INPUT_AS_TEXT)
		return try_executor(bench, kind, SHIM_POINT_BEFORE_MAIN, attempt, err);
	if (!try_at_input(bench, kind, attempt, err))
		return false;
	if (attempt->works || kind != EXECUTOR_FORK)
		return true;

	struct attempt at_input = *attempt;
	if (!try_executor(bench, kind, SHIM_POINT_BEFORE_MAIN, attempt, err))
		return false;
	attempt->reads_elsewhere = at_input.reads_elsewhere;
	if (attempt->works)
		snprintf(attempt->reason, sizeof attempt->reason,
		         "%.150s, so it is forked before main", at_input.reason);
	return true;
}

/* Where fork works with a drawback, why persistent mode failed still comes first. */
static void note_reason(struct choice *choice, const struct attempt *attempt, bool adds)
{
	size_t kept = adds && !strstr(attempt->reason, choice->reason) ? strlen(choice->reason) : 0;
	snprintf(choice->reason + kept, sizeof choice->reason - kept, "%s%s", kept ? "; " : "",
	         attempt->reason);
}

bool trial_choose(const struct trial *trial, struct ladder *ladder, struct auditor *auditor,
                  enum executor_kind wanted, struct choice *choice, struct error *err)
{
	const struct bench bench = { trial, ladder, auditor };
	snprintf(choice->reason, sizeof choice->reason,
	         "it agreed with a fresh process on %zu trial inputs", trial->count);
	choice->kind = wanted == EXECUTOR_FORK ? EXECUTOR_FORK : EXECUTOR_PERSISTENT;
	while (choice->kind != EXECUTOR_SPAWN) {
		struct attempt attempt;
		if (!try_kind(&bench, choice->kind, &attempt, err))
			return false;
		if (attempt.reason[0])
			note_reason(choice, &attempt, attempt.works && wanted == EXECUTOR_AUTO);
		choice->reads_elsewhere = attempt.reads_elsewhere;
		if (attempt.works)
			break;
		choice->kind = wanted == EXECUTOR_AUTO ? choice->kind + 1 : EXECUTOR_SPAWN;
	}
	return true;
}
