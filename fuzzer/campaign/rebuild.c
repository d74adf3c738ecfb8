#include "campaign/rebuild.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/text.h"
#include "campaign/diff/partner.h"
#include "campaign/findings/recheck.h"
#include "campaign/findings/recipe.h"

#define REBUILDS_NAME "rebuilds"
#define REPORT_NAME "report"

enum {
	/* A bug that shows in one run of three is then called mended once in 600 times. */
	TRIES_FOR_A_FINDING = 16,
	/* After so many, the working limit decides: a build may hang on the whole queue. */
	MAX_FULL_TIMEOUTS = 5,
	MAX_RECIPE_US = 5 * 1000 * 1000,
	MAX_REPORT_BYTES = 16 << 20,
	MAX_SHOWN_OF_A_KIND = 10,
	MAX_SHOWN_BYTES = 40,
};

enum rebuilt_standing {
	STANDING_VALID,
	STANDING_REJECTED,
	STANDING_CRASH,
	STANDING_HANG,
	STANDING_DIFFERS, /* these two are of an input in differences/ */
	STANDING_AGREES,
	STANDINGS,
};

enum news {
	NEWS_MENDED,
	NEWS_REMAINS,
	NEWS_RETURNED,
	NEWS_UNCHECKED,
	NEWS_CHANGED,
	NEWS_NONE, /* recorded only so that the next rebuild knows how the input stands */
	NEWS_KINDS,
};

static const char *const standing_names[] = { "valid", "rejected", "crash",
	                                      "hang",  "differs",  "agrees" };
static const char *const news_names[] = { "mended",    "remains", "returned",
	                                  "unchecked", "changed", "same" };

struct replay {
	struct rebuild *rebuild;
	struct worker *worker;
	struct store *store;
	struct path folder;      /* rebuilds/N, within the instance */
	struct hash_map earlier; /* the last report's standings, by path */
	struct buffer report;
	struct buffer shown[NEWS_KINDS];
	size_t counts[NEWS_KINDS];
	size_t other_inputs; /* than findings */
	size_t full_timeouts;
};

static struct path folder_of(size_t number)
{
	struct path path;
	snprintf(path.text, sizeof path.text, REBUILDS_NAME "/%06zu", number);
	return path;
}

static struct path report_path(const struct replay *replay, struct path folder)
{
	return path_join(replay->store->instance.folder.text,
	                 path_join(folder.text, REPORT_NAME).text);
}

static void parse_report(struct replay *replay, struct bytes text)
{
	for (struct bytes line; text_next_line(&text, &line);) {
		char *copy = text_printable_copy(line), now[16], path[512];
		/* That copy has question marks for tabs. */
		bool is_whole = sscanf(copy, "%*[a-z]?%*[a-z]?%15[a-z]?%511[^?]", now, path) == 2;
		for (enum rebuilt_standing standing = 0; is_whole && standing < STANDINGS;
		     standing++)
			if (strcmp(now, standing_names[standing]) == 0)
				*hash_map_at(&replay->earlier,
				             bytes_hash(bytes_of_string(path), 0)) = standing;
		free(copy);
	}
}

/* A folder without its report is that of a replay which was cut short, and is taken over. */
static bool open_folder(struct replay *replay, struct error *err)
{
	const char *instance = replay->store->instance.folder.text;
	struct path all = path_join(instance, REBUILDS_NAME);
	struct bytes_list names = { 0 };
	struct buffer text = { 0 };
	size_t last = 0;
	bool ok = folder_make(all.text, err) && folder_list(all.text, &names, err);
	for (size_t i = 0; i < names.count; i++) {
		size_t number = strtoul((const char *)names.items[i].data, NULL, 10);
		if (path_exists(report_path(replay, folder_of(number)).text))
			last = size_max(last, number);
	}
	ok = ok && (last == 0 || file_read(report_path(replay, folder_of(last)).text,
	                                   MAX_REPORT_BYTES, &text, err));
	parse_report(replay, buffer_view(&text));
	replay->folder = folder_of(last + 1);
	buffer_finish(&text);
	bytes_list_finish(&names);
	return ok && folder_make(path_join(instance, replay->folder.text).text, err);
}

static enum rebuilt_standing standing_before(const struct replay *replay, const char *path,
                                             enum rebuilt_standing when_saved)
{
	const uint64_t *earlier =
		hash_map_find(&replay->earlier, bytes_hash(bytes_of_string(path), 0));
	return earlier ? (enum rebuilt_standing)(*earlier) : when_saved;
}

static void record(struct replay *replay, enum news news, enum rebuilt_standing before,
                   enum rebuilt_standing now, const char *path, const char *remark)
{
	struct buffer name = { 0 };
	escape_for_display(&name, bytes_of_string(path), PATH_MAX);
	buffer_append_format(&replay->report, "%s\t%s\t%s\t%s\t%s\n", news_names[news],
	                     standing_names[before], standing_names[now], buffer_string(&name),
	                     remark);
	struct buffer *shown = &replay->shown[news];
	if (replay->counts[news]++ < MAX_SHOWN_OF_A_KIND) {
		buffer_append_format(shown, "  %-9s  %s  ", news_names[news], buffer_string(&name));
		if (news == NEWS_CHANGED)
			buffer_append_format(shown, "%s -> %s: ", standing_names[before],
			                     standing_names[now]);
		buffer_append_format(shown, "%s\n", remark);
	}
	buffer_finish(&name);
}

static bool is_failure(enum rebuilt_standing standing)
{
	return standing == STANDING_CRASH || standing == STANDING_HANG;
}

static enum rebuilt_standing standing_of(const struct oracle *oracle, struct bytes whole,
                                         const struct observation *seen)
{
	if (seen->end == RUN_SIGNALED || seen->end == RUN_TIMED_OUT)
		return seen->end == RUN_SIGNALED ? STANDING_CRASH : STANDING_HANG;
	return seen->end == RUN_EXITED && judge_accepts(oracle->judge, whole, seen)
	               ? STANDING_VALID
	               : STANDING_REJECTED;
}

static bool judge_freshly(struct oracle *oracle, struct bytes whole,
                          enum rebuilt_standing *standing)
{
	struct observation seen;
	if (!budgeted_runner_run_fresh(oracle->runner, whole, oracle->options.executor.timeout_ms,
	                               NULL, &seen))
		return false;
	*standing = standing_of(oracle, whole, &seen);
	if (is_failure(*standing))
		budgeted_runner_report(oracle->runner, whole, &seen);
	return true;
}

static bool explain_stop(const struct replay *replay, struct error *err)
{
	const struct partner *partner = replay->worker->partner;
	return budgeted_runner_check(replay->worker->oracle.runner, err) &&
	       (!partner || budgeted_runner_check(partner->second.oracle.runner, err)) &&
	       fail(err, "the stored inputs were not all replayed, so give --rebuilt again");
}

/* Addresses move from build to build, and the bug must not be taken for a new one. */
static void describe_anew(struct oracle *oracle, struct finding *finding, struct recheck *recheck)
{
	if (recheck->outcome.end != RUN_SIGNALED)
		return;
	free(finding->command);
	free(finding->output);
	finding->cause = recheck->cause;
	finding->output = alloc_format("%s", buffer_string(&recheck->output));
	finding->command = recipe_write(oracle, buffer_view(&finding->input), &recheck->outcome,
	                                clock_now_us() + MAX_RECIPE_US);
}

/* Why a run that ends well would prove nothing, or NULL. */
static const char *find_blind_spot(const struct worker *worker, const struct finding *finding)
{
	if (strstr(finding->command, GUARD_ENV_LAYOUT "=") &&
	    (worker->guarding.end_layout == GUARD_OFF ||
	     (worker->partner && worker->partner->second.guarding.end_layout == GUARD_OFF)))
		return "only the guarding allocator showed it, and that is off";
	return NULL;
}

static bool replay_finding(struct replay *replay, struct finding *finding, struct recheck *recheck,
                           struct error *err)
{
	struct worker *worker = replay->worker;
	struct bytes input = buffer_view(&finding->input);
	struct path path = finding_path(finding);
	enum rebuilt_standing before = standing_before(
		replay, path.text, finding->kind == FINDING_CRASH ? STANDING_CRASH : STANDING_HANG);
	if (!recheck_input(&worker->guarding, input, TRIES_FOR_A_FINDING, recheck))
		return explain_stop(replay, err);
	struct worker *failing = worker;
	if (!recheck_has_failed(recheck) && worker->partner) {
		failing = &worker->partner->second;
		if (!recheck_input(&failing->guarding, input, TRIES_FOR_A_FINDING, recheck))
			return explain_stop(replay, err);
	}
	enum rebuilt_standing now =
		recheck->outcome.end == RUN_SIGNALED ? STANDING_CRASH : STANDING_HANG;
	if (recheck_has_failed(recheck)) {
		describe_anew(&failing->oracle, finding, recheck);
	} else if (is_failure(before) && find_blind_spot(worker, finding)) {
		record(replay, NEWS_UNCHECKED, before, before, path.text,
		       find_blind_spot(worker, finding));
		return true;
	} else if (!judge_freshly(&worker->oracle, input, &now)) {
		return explain_stop(replay, err);
	}
	enum news news = is_failure(now) ? (is_failure(before) ? NEWS_REMAINS : NEWS_RETURNED)
	                                 : (is_failure(before) ? NEWS_MENDED : NEWS_NONE);
	record(replay, news, before, now, path.text, finding->cause.text);
	finding->is_mended = !is_failure(now);
	return findings_revise(&replay->store->findings, finding, replay->folder.text, err);
}

static bool replay_findings(struct replay *replay, struct error *err)
{
	const char *instance = replay->store->instance.folder.text;
	struct findings all;
	struct recheck recheck = { 0 };
	bool ok = findings_init_with_mended(&all, instance, err);
	for (size_t i = 0; ok && i < all.count; i++)
		ok = replay_finding(replay, &all.items[i], &recheck, err);
	recheck_finish(&recheck);
	findings_finish(&all);
	findings_finish(&replay->store->findings);
	return ok && findings_init(&replay->store->findings, instance, err);
}

static void record_input(struct replay *replay, struct bytes whole, const char *path,
                         enum rebuilt_standing when_saved, enum rebuilt_standing now)
{
	enum rebuilt_standing before = standing_before(replay, path, when_saved);
	replay->other_inputs++;
	if (now == before && now == when_saved)
		return;
	struct buffer start = { 0 };
	escape_for_display(&start, whole, MAX_SHOWN_BYTES);
	record(replay, now == before ? NEWS_NONE : NEWS_CHANGED, before, now, path,
	       buffer_string(&start));
	buffer_finish(&start);
}

/* The fast executor sees that most are as they were, and a fresh process judges the rest. */
static bool replay_stored(struct replay *replay, struct bytes whole, const char *path,
                          enum rebuilt_standing when_saved)
{
	struct oracle *oracle = &replay->worker->oracle;
	struct observation seen;
	if (!budgeted_runner_run_aside(oracle->runner, whole, &seen))
		return false;
	enum rebuilt_standing before = standing_before(replay, path, when_saved);
	enum rebuilt_standing now = standing_of(oracle, whole, &seen);
	if (now != before && (now != STANDING_HANG || replay->full_timeouts < MAX_FULL_TIMEOUTS)) {
		if (!judge_freshly(oracle, whole, &now))
			return false;
		replay->full_timeouts += now == STANDING_HANG;
	}
	replay->rebuild->valid_inputs += now == STANDING_VALID;
	record_input(replay, whole, path, when_saved, now);
	return is_failure(now) ||
	       guarding_check(&replay->worker->guarding, whole, now == STANDING_VALID);
}

static bool replay_queue(struct replay *replay, const struct queue *queue,
                         enum rebuilt_standing when_saved, struct error *err)
{
	struct buffer input = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < queue->names.count; i++) {
		struct path path = path_join(queue->name, (const char *)queue->names.items[i].data);
		ok = queue_read(queue, i, &input, err) &&
		     (replay_stored(replay, buffer_view(&input), path.text, when_saved) ||
		      explain_stop(replay, err));
	}
	buffer_finish(&input);
	return ok;
}

static bool replay_differences(struct replay *replay, struct error *err)
{
	const struct differences *differences = &replay->store->differences;
	struct worker *worker = replay->worker;
	for (size_t i = 0; i < differences->names.count; i++) {
		struct bytes input = differences->inputs.items[i];
		struct path path =
			path_join(DIFFERENCES_NAME, (const char *)differences->names.items[i].data);
		enum rebuilt_standing first, second;
		if (!judge_freshly(&worker->oracle, input, &first) ||
		    !judge_freshly(&worker->partner->second.oracle, input, &second))
			return explain_stop(replay, err);
		record_input(replay, input, path.text, STANDING_DIFFERS,
		             first == second ? STANDING_AGREES : STANDING_DIFFERS);
	}
	return true;
}

static void tell(struct replay *replay)
{
	const size_t *counts = replay->counts;
	struct buffer *news = &replay->rebuild->news;
	char *totals = alloc_format(
		"findings: %zu mended, %zu remain; of %zu other inputs, %zu changed their verdict",
		counts[NEWS_MENDED],
		counts[NEWS_REMAINS] + counts[NEWS_RETURNED] + counts[NEWS_UNCHECKED],
		replay->other_inputs, counts[NEWS_CHANGED]);
	hub_notice(replay->worker->hub, "replayed on this build; %s", totals);
	buffer_append_format(news, "\nSince the last build, %s.\n", totals);
	for (enum news kind = 0; kind < NEWS_NONE; kind++) {
		buffer_append(news, buffer_view(&replay->shown[kind]));
		if (counts[kind] > MAX_SHOWN_OF_A_KIND)
			buffer_append_format(news, "  ... and %zu more\n",
			                     counts[kind] - MAX_SHOWN_OF_A_KIND);
	}
	buffer_append_format(news, "The whole list is in ");
	text_append_shell_word(news, report_path(replay, replay->folder).text);
	buffer_append_byte(news, '\n');
	free(totals);
}

bool rebuild_replay(struct rebuild *rebuild, struct worker *worker, struct error *err)
{
	struct store *store = &worker->hub->store;
	struct replay replay = { .rebuild = rebuild, .worker = worker, .store = store };
	bool ok = open_folder(&replay, err) && replay_findings(&replay, err) &&
	          replay_differences(&replay, err) &&
	          replay_queue(&replay, &store->queue, STANDING_VALID, err) &&
	          replay_queue(&replay, &store->rejected, STANDING_REJECTED, err) &&
	          folder_put(store->instance.folder.text,
	                     path_join(replay.folder.text, REPORT_NAME).text,
	                     buffer_view(&replay.report), err);
	if (ok)
		tell(&replay);
	rebuild->has_replayed = ok;
	for (size_t i = 0; i < NEWS_KINDS; i++)
		buffer_finish(&replay.shown[i]);
	buffer_finish(&replay.report);
	hash_map_finish(&replay.earlier);
	return ok;
}

void rebuild_finish(struct rebuild *rebuild)
{
	buffer_finish(&rebuild->news);
}
