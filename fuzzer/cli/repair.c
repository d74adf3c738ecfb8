/* repair.c: `bfuzz repair`. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "executor/observe/coverage.h"
#include "repair/repair.h"
#include "target/observing.h"

#define DEFAULT_SECONDS 60
#define MAX_SHOWN_BYTES 60
#define MAX_SHOWN_CHANGES 100

struct repair_job {
	const char *path;
	struct bytes file;
	struct oracle oracle;
	struct observing observing;
	struct buffer whole;
	bool was_refuted; /* a fresh process has rejected a result */
};

static bool validate(void *context, const struct bytes *inputs, size_t count,
                     struct verdict *verdicts)
{
	struct repair_job *job = context;
	struct validator judge = judge_validator(job->oracle.judge);
	bool going = judge.validate(judge.context, inputs, count, verdicts);
	/* Each holds a copy of an input, and nothing here has a use for them. */
	struct observer observer = observing_observer(&job->observing);
	for (struct discovery unused; observer.take_discovery(observer.context, &unused);)
		;
	return going;
}

static bool confirm(void *context, struct bytes text)
{
	struct repair_job *job = context;
	struct oracle *oracle = &job->oracle;
	struct bytes whole = oracle_wrap(oracle, text, &job->whole);
	struct observation seen;
	struct error err;
	if (!executor_run_fresh(oracle->executor, whole, oracle->options.executor.timeout_ms, &seen,
	                        NULL, &err))
		return budgeted_runner_fail(oracle->runner, &err);
	bool accepts = seen.end == RUN_EXITED && judge_accepts(oracle->judge, whole, &seen);
	job->was_refuted |= !accepts;
	return accepts;
}

static bool observe(void *context, struct observer *observer)
{
	struct repair_job *job = context;
	struct error err;
	*observer = observing_observer(&job->observing);
	return observing_init(&job->observing, &job->oracle, &err) ||
	       budgeted_runner_fail(job->oracle.runner, &err);
}

/* Whatever the names and links, and also if the shell has put standard output there. */
static bool check_spares_original(const char *path, const char *result_path, struct error *err)
{
	struct stat original, result;
	bool is_stdout = strcmp(result_path, "-") == 0;
	if (stat(path, &original) != 0 || !S_ISREG(original.st_mode) ||
	    (is_stdout ? fstat(STDOUT_FILENO, &result) : stat(result_path, &result)) != 0 ||
	    original.st_dev != result.st_dev || original.st_ino != result.st_ino)
		return true;
	return fail(err, "%s is %s itself, which is never overwritten. Name another file with -o",
	            is_stdout ? "standard output" : result_path, path);
}

static void append_quoted(struct buffer *line, const char *before, struct bytes bytes)
{
	buffer_append_format(line, "%s`", before);
	escape_for_display(line, bytes, MAX_SHOWN_BYTES);
	buffer_append_byte(line, '`');
	if (bytes.size > MAX_SHOWN_BYTES)
		buffer_append_format(line, " (%s bytes)", text_of_count(bytes.size).text);
}

static void say_change(struct bytes file, size_t at, struct bytes old, struct bytes new)
{
	size_t line_number = 1;
	for (size_t i = 0; i < at; i++)
		line_number += file.data[i] == '\n';
	struct buffer line = { 0 };
	if (old.size > 0)
		append_quoted(&line, new.size > 0 ? "replaced " : "removed ", old);
	if (new.size > 0)
		append_quoted(&line, old.size > 0 ? " with " : "inserted ", new);
	command_say("byte %zu, line %zu: %s", at, line_number, buffer_string(&line));
	buffer_finish(&line);
}

/* The draft lacks the adapter's prefix and suffix, and so may the file. */
static void say_changes(const struct repair_job *job, const struct draft *draft)
{
	struct bytes prefix = adapter_prefix(job->oracle.adapter), none = { 0 };
	struct bytes suffix = adapter_suffix(job->oracle.adapter);
	size_t offset = bytes_common_start(job->file, prefix) == prefix.size ? prefix.size : 0;
	size_t count = 0;
	if (offset < prefix.size && ++count)
		say_change(job->file, 0, none, prefix);
	for (struct change change = { 0 }; draft_next_change(draft, &change);)
		if (++count <= MAX_SHOWN_CHANGES)
			say_change(
				job->file, offset + change.old_start,
				bytes_slice(draft->original, change.old_start, change.old_end),
				bytes_slice(draft_view(draft), change.new_start, change.new_end));
	if (count > MAX_SHOWN_CHANGES)
		command_say("and %zu more", count - MAX_SHOWN_CHANGES);
	if (offset + draft->original.size + suffix.size > job->file.size && ++count)
		say_change(job->file, job->file.size, none, suffix);
	if (count == 0)
		command_say("%s is valid as it is", job->path);
	else
		command_say("kept %s of %s bytes, with %zu change%s; a fresh process accepts the "
		            "result",
		            text_of_count(job->file.size - draft_lost(draft)).text,
		            text_of_count(job->file.size).text, count, count == 1 ? "" : "s");
}

static void explain_failure(const struct repair_job *job, enum repair_end end, struct error *err)
{
	bool was_stopped = end == REPAIR_STOPPED;
	const char *advice = was_stopped ? "Allow more with -V or -E, or check" : "Check";
	if (job->was_refuted)
		advice = "A fresh process rejected what was found, so try --executor spawn, and "
			 "check";
	error_set(err, 0,
	          "found no repair of %s that keeps half of it, and stopped because %s. %s with "
	          "`bfuzz check` that a sound file is complete",
	          job->path,
	          was_stopped ? stop_reason_text(job->oracle.budget->reason)
	                      : "nothing is left to try",
	          advice);
}

static enum exit_status run_job(struct repair_job *job, const struct settings *settings,
                                const char *result_path, struct error *err)
{
	const struct repair_options options = {
		{ validate, .context = job }, confirm, observe, job, settings->campaign.search.seed,
	};
	struct draft draft;
	enum repair_end end = repair_file(oracle_unwrap(&job->oracle, job->file), &options, &draft);
	enum exit_status status = EXIT_ERROR;
	if (end == REPAIR_FOUND) {
		say_changes(job, &draft);
		struct bytes result = oracle_wrap(&job->oracle, draft_view(&draft), &job->whole);
		if (check_spares_original(job->path, result_path, err) &&
		    command_write_result(settings, result_path, result, err))
			status = EXIT_FINE;
	} else if (budgeted_runner_check(job->oracle.runner, err)) {
		explain_failure(job, end, err);
		status = EXIT_NOTHING_FOUND;
	}
	draft_finish(&draft);
	return status;
}

static enum exit_status repair_contents(const struct settings *given, struct bytes file,
                                        const char *result_path, struct error *err)
{
	struct settings settings = *given;
	struct campaign_options *campaign = &settings.campaign;
	struct coverage *coverage =
		campaign->black_box ? NULL : coverage_create(&campaign->observed);
	campaign->oracle.executor.coverage = coverage;
	/* A limit that suits the short inputs of the first runs would not suit the file. */
	campaign->oracle.scale_timeout = false;
	/* The file says how inputs start, so the inference is to add no prefix of its own. */
	campaign->search.prefix = file;
	if (!campaign->limits.seconds && !campaign->limits.execs)
		campaign->limits.seconds = DEFAULT_SECONDS;
	if (!settings.seed_given)
		campaign->search.seed = 0;

	struct budget budget;
	struct repair_job job = { .path = settings.operands[0], .file = file };
	enum exit_status status = EXIT_ERROR;
	if (command_start_oracle(&settings, &budget, &job.oracle, err) &&
	    command_settle_adapter(&settings, &job.oracle, err))
		status = run_job(&job, &settings, result_path, err);
	buffer_finish(&job.whole);
	observing_finish(&job.observing);
	oracle_finish(&job.oracle);
	coverage_destroy(coverage);
	return status;
}

static enum exit_status repair(const struct settings *settings, struct error *err)
{
	const char *path = settings->operands[0];
	char *usual = alloc_format("%s.repaired", path);
	const char *result_path = settings->result_path ? settings->result_path : usual;
	struct buffer file = { 0 };
	enum exit_status status = EXIT_ERROR;
	if (check_spares_original(path, result_path, err) &&
	    file_read(path, RUN_MAX_INPUT_BYTES, &file, err) &&
	    command_check_result_path(settings, usual, err))
		status = repair_contents(settings, buffer_view(&file), result_path, err);
	buffer_finish(&file);
	free(usual);
	return status;
}

const struct command repair_command = {
	.name = "repair",
	.usage = "[options] FILE -- TARGET [ARGUMENTS]",
	.summary = "Make a truncated or corrupt file valid, keeping as much of it as possible",
	.description =
		"Writes FILE.repaired, the nearest input that it finds which a fresh process of "
		"the "
		"target accepts, and lists the changes. FILE is at most 1M, and is never "
		"overwritten. The limit is 60 seconds unless -V or -E gives one. With no repair "
		"that keeps half of FILE, the exit status is 3.",
	.option_groups = OPTIONS_TO_RUN_A_TARGET | OPTIONS_RESULT_FILE | OPTIONS_LIMITS |
	                 OPTIONS_ADAPTER | OPTIONS_SAMPLES | OPTIONS_SEED | OPTIONS_BLACK_BOX,
	.operand = "file",
	.run = repair,
};
