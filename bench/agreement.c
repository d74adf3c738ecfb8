/* agreement.c: count the inputs on which the chosen executor and a fresh process respond
 * differently. The status and every byte of output must match, which is more than a verdict needs.
 * Inputs that end alike, and whose output differs among fresh processes too, count apart.
 *
 * With --observe the runs have breakpoints, and each input is traced as well. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/rng.h"
#include "executor/executor.h"
#include "executor/observe/watcher.h"

enum {
	BATCH = 100,
	RETRIES = 15, /* an output that varies may have only two forms */
	TIMEOUT_MS = 1000,
	SHOWN_BYTES = 200,
};

struct tally {
	size_t inputs;
	size_t accepted; /* with status 0 */
	size_t varying;
	size_t differing;
	size_t ending_otherwise; /* of the differing */
	size_t comparisons;
	size_t traced_otherwise; /* traced runs that end or print unlike the executor's */
};

static bool read_samples(const char *folder, struct bytes_list *samples, struct error *err)
{
	char *pattern = alloc_format("%s/*", folder);
	glob_t found = { 0 };
	struct buffer contents = { 0 };
	bool ok = glob(pattern, 0, NULL, &found) == 0 || fail(err, "%s holds no inputs", folder);
	for (size_t i = 0; ok && i < found.gl_pathc; i++) {
		ok = file_read(found.gl_pathv[i], RUN_MAX_INPUT_BYTES, &contents, err);
		bytes_list_add(samples, buffer_view(&contents));
	}
	buffer_finish(&contents);
	globfree(&found);
	free(pattern);
	return ok;
}

/* A sample as it is, cut short, with one byte put in, or joined to the end of another. */
static void make_input(const struct bytes_list *samples, struct rng *rng, struct buffer *input)
{
	struct bytes first = samples->items[rng_below(rng, samples->count)];
	struct bytes second = samples->items[rng_below(rng, samples->count)];
	size_t way = rng_below(rng, 4);
	size_t cut = way == 0 ? first.size : rng_below(rng, first.size + 1);
	input->size = 0;
	buffer_append(input, bytes_slice(first, 0, cut));
	if (way == 2) {
		buffer_append_byte(input, (uint8_t)rng_next(rng));
		buffer_append(input, bytes_slice(first, cut, first.size));
	} else if (way == 3) {
		buffer_append(input,
		              bytes_slice(second, rng_below(rng, second.size + 1), second.size));
	}
}

static bool end_alike(const struct observation *a, const struct observation *b)
{
	return a->end == b->end && a->code == b->code;
}

static uint64_t hash_output(const struct observation *seen)
{
	return seen->end == RUN_EXITED ? bytes_hash(seen->out, bytes_hash(seen->err, 0)) : 0;
}

static void show_difference(const char *what, struct bytes input)
{
	struct buffer text = { 0 };
	escape_for_display(&text, input, SHOWN_BYTES);
	fprintf(stderr, "%s on \"%s\"\n", what, buffer_string(&text));
	buffer_finish(&text);
}

static bool compare_one(struct executor *executor, struct bytes input,
                        const struct observation *fast, struct tally *tally, struct error *err)
{
	struct observation fresh;
	if (!executor_run_fresh(executor, input, TIMEOUT_MS, &fresh, NULL, err))
		return false;
	tally->inputs++;
	tally->accepted += fresh.end == RUN_EXITED && fresh.code == 0;
	if (end_alike(fast, &fresh)) {
		uint64_t fresh_output = hash_output(&fresh);
		if (fresh_output == hash_output(fast))
			return true;
		for (size_t retry = 0; retry < RETRIES; retry++) {
			if (!executor_run_fresh(executor, input, TIMEOUT_MS, &fresh, NULL, err))
				return false;
			if (end_alike(fast, &fresh) && hash_output(&fresh) != fresh_output) {
				tally->varying++;
				return true;
			}
		}
	}
	tally->differing++;
	tally->ending_otherwise += !end_alike(fast, &fresh);
	show_difference("differs", input);
	return true;
}

/* Output is compared only where `is_steady`. */
static bool compare_traced(struct watcher *watcher, const struct bytes *inputs, size_t count,
                           const struct observation *fast, const bool *is_steady,
                           struct tally *tally, struct error *err)
{
	for (size_t at = 0, size; at < count && watcher_is_active(watcher); at += size) {
		struct observation traced[OBSERVER_MAX_TRACES];
		struct trace traces[OBSERVER_MAX_TRACES];
		size = size_min(count - at, OBSERVER_MAX_TRACES);
		if (!watcher_trace(watcher, inputs + at, size, traced, traces, err))
			return false;
		for (size_t i = 0; i < size; i++) {
			const struct observation *plain = &fast[at + i];
			tally->comparisons += traces[i].count;
			if (end_alike(plain, &traced[i]) &&
			    (!is_steady[at + i] || hash_output(plain) == hash_output(&traced[i])))
				continue;
			tally->traced_otherwise++;
			char what[64];
			snprintf(what, sizeof what, "differs when traced (code %d for %d)",
			         traced[i].code, plain->code);
			show_difference(what, inputs[at + i]);
		}
	}
	return true;
}

static bool compare_batch(struct executor *executor, const struct bytes *inputs, size_t count,
                          struct tally *tally, struct error *err)
{
	struct observation fast[BATCH];
	bool is_steady[BATCH];
	/* With no watcher, this is a plain run. */
	if (!executor_explore(executor, inputs, count, RUN_PLAIN, fast, err))
		return false;
	for (size_t i = 0; i < count; i++) {
		size_t varying = tally->varying;
		if (!compare_one(executor, inputs[i], &fast[i], tally, err))
			return false;
		is_steady[i] = tally->varying == varying;
	}
	return compare_traced(executor_watcher(executor), inputs, count, fast, is_steady, tally,
	                      err);
}

static bool compare(struct executor *executor, struct coverage *coverage,
                    const struct bytes_list *samples, size_t total, struct error *err)
{
	struct buffer made[BATCH] = { 0 };
	struct tally tally = { 0 };
	struct rng rng = { 1 };
	bool ok = true;
	while (ok && tally.inputs < total) {
		struct bytes inputs[BATCH];
		size_t count = size_min(BATCH, total - tally.inputs);
		for (size_t i = 0; i < count; i++) {
			make_input(samples, &rng, &made[i]);
			inputs[i] = buffer_view(&made[i]);
		}
		ok = compare_batch(executor, inputs, count, &tally, err);
		if (coverage)
			watcher_mark_hits(executor_watcher(executor), REACHED_BY_ANY);
	}
	for (size_t i = 0; i < BATCH; i++)
		buffer_finish(&made[i]);
	const struct executor_status *status = executor_status(executor);
	printf("executor : %s\ninputs : %zu\nexit_zero : %zu\ndeferred : %llu\n",
	       executor_kind_name(status->kind), tally.inputs, tally.accepted,
	       (unsigned long long)status->deferred_runs);
	printf("varying : %zu\ndiffering : %zu\nending_otherwise : %zu\n", tally.varying,
	       tally.differing, tally.ending_otherwise);
	if (coverage)
		printf("observed_to_the_end : %d\nblocks : %llu\ncomparisons : %zu\n"
		       "traced_otherwise : %zu\n",
		       watcher_is_active(executor_watcher(executor)),
		       (unsigned long long)coverage_totals(coverage).any, tally.comparisons,
		       tally.traced_otherwise);
	return ok;
}

static void print_notice(void *context, const char *line)
{
	(void)context;
	fprintf(stderr, "agreement: %s\n", line);
}

static bool take_flag(int *argc, char ***argv, const char *flag)
{
	bool is_there = *argc > 1 && strcmp((*argv)[1], flag) == 0;
	*argc -= is_there;
	*argv += is_there;
	return is_there;
}

int main(int argc, char **argv)
{
	bool observes = take_flag(&argc, &argv, "--observe");
	bool forks = take_flag(&argc, &argv, "--fork");
	if (argc < 4) {
		fputs("usage: agreement [--observe] [--fork] COUNT SAMPLE_FOLDER TARGET...\n",
		      stderr);
		return 2;
	}
	const struct bytes_list no_names = { 0 };
	struct executor_options options = {
		.argv = argv + 3,
		.kind = forks ? EXECUTOR_FORK : EXECUTOR_AUTO,
		.timeout_ms = TIMEOUT_MS,
		.coverage = observes ? coverage_create(&no_names) : NULL,
		.notice = print_notice,
	};
	struct bytes_list samples = { 0 };
	struct error err;
	struct executor *executor = NULL;
	bool ok = read_samples(argv[2], &samples, &err) && samples.count > 0 &&
	          (executor = executor_create(&options, &err)) &&
	          (!observes || executor_observe(executor, &err)) &&
	          compare(executor, options.coverage, &samples, strtoul(argv[1], NULL, 10), &err);
	if (!ok)
		fprintf(stderr, "agreement: %s\n", err.message);
	executor_destroy(executor);
	coverage_destroy(options.coverage);
	bytes_list_finish(&samples);
	return !ok;
}
