/* check.c: `bfuzz check`. */
#include "base/file.h"
#include "campaign/findings/recheck.h"
#include "campaign/store/input_files.h"
#include "cli/command.h"
#include "target/quote.h"

enum {
	/* As often as a campaign tries to confirm a crash. */
	FRESH_TRIES = 4
};

/* A path that is no folder is read as it is, so it may be a pipe. */
static bool find_files(const struct settings *settings, struct input_files *inputs,
                       struct error *err)
{
	for (size_t i = 0; i < settings->operand_count; i++) {
		const char *path = settings->operands[i];
		size_t before = inputs->paths.count;
		if (!path_is_folder(path))
			bytes_list_add(&inputs->paths, bytes_of_string(path));
		else if (!input_files_add(inputs, path, err))
			return false;
		if (inputs->paths.count == before)
			command_say("%s holds no input file", path);
	}
	/* A finding may be one only by the [crash] rules of its campaign's adapter. */
	for (size_t i = 0; settings->fail_on_findings && i < inputs->paths.count; i++)
		input_files_trace_finding(inputs, (const char *)inputs->paths.items[i].data);
	return true;
}

static bool read_files(const struct bytes_list *paths, struct bytes_list *files, struct error *err)
{
	struct buffer contents = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < paths->count; i++) {
		ok = file_read((const char *)paths->items[i].data, RUN_MAX_INPUT_BYTES, &contents,
		               err);
		bytes_list_add(files, buffer_view(&contents));
	}
	buffer_finish(&contents);
	return ok;
}

static bool is_finding(enum verdict_kind kind)
{
	return kind == VERDICT_CRASH || kind == VERDICT_HANG;
}

/* The file goes in as it is, since minimising may have taken the adapter's prefix off a finding. */
static bool look_harder(struct guarding *guarding, struct bytes whole, const char *path,
                        struct verdict *verdict)
{
	struct recheck recheck = { 0 };
	bool going = recheck_input(guarding, whole, FRESH_TRIES, &recheck);
	if (going && recheck_has_failed(&recheck))
		verdict->kind = recheck.outcome.end == RUN_SIGNALED ? VERDICT_CRASH : VERDICT_HANG;
	if (going && recheck.outcome.end == RUN_SIGNALED)
		command_say("%s: %s", path, recheck.cause.text);
	recheck_finish(&recheck);
	return going;
}

static bool check_one(struct guarding *guarding, struct bytes whole, const char *path,
                      size_t *findings, struct error *err)
{
	const struct oracle *oracle = guarding->oracle;
	struct bytes input = oracle_unwrap(oracle, whole);
	struct validator validator = judge_validator(oracle->judge);
	struct verdict verdict;
	if (!validator.validate(validator.context, &input, 1, &verdict) ||
	    oracle->budget->reason != STOP_NOT_YET ||
	    (findings && verdict.kind != VERDICT_HANG &&
	     !look_harder(guarding, whole, path, &verdict)))
		return command_explain_stop(oracle, err);
	if (findings)
		*findings += is_finding(verdict.kind);

	struct buffer line = { 0 };
	buffer_append_format(&line, "%s\t", verdict_name(verdict.kind));
	if (verdict.kind == VERDICT_INCORRECT && verdict.index != VERDICT_NO_INDEX)
		buffer_append_format(&line, "%zu\t",
		                     (size_t)(input.data - whole.data) + verdict.index);
	else
		buffer_append_format(&line, "-\t");
	for (; *path; path++)
		buffer_append_byte(&line, (uint8_t)*path < ' ' ? '?' : (uint8_t)*path);
	buffer_append_byte(&line, '\n');
	bool ok = command_print(buffer_view(&line), err);
	buffer_finish(&line);
	return ok;
}

static bool show_response(const struct oracle *oracle, struct bytes file, struct error *err)
{
	struct buffer whole = { 0 }, text = { 0 };
	struct observation seen;
	bool ok = budgeted_runner_run_fresh(
			  oracle->runner, oracle_wrap(oracle, oracle_unwrap(oracle, file), &whole),
			  oracle->options.executor.timeout_ms, NULL, &seen) ||
	          command_explain_stop(oracle, err);
	if (ok)
		quote_print_whole(oracle->executor, &seen, &text);
	ok = ok && command_print(buffer_view(&text), err);
	buffer_finish(&whole);
	buffer_finish(&text);
	return ok;
}

static enum exit_status check(const struct settings *settings, struct error *err)
{
	/* Each file gets the full time limit. */
	struct settings patient = *settings;
	patient.campaign.oracle.scale_timeout = false;
	/* Nothing can be inferred from such a target, but a given adapter can read its answer. */
	patient.campaign.oracle.may_ignore_input = settings->campaign.adapter != NULL;
	patient.campaign.oracle.executor.guards = settings->fail_on_findings;

	struct input_files inputs = { .with_findings = true };
	struct bytes_list files = { 0 };
	struct budget budget;
	struct oracle oracle = { 0 };
	struct guarding guarding = { .oracle = &oracle };
	size_t findings = 0;
	bool ok = find_files(settings, &inputs, err) && read_files(&inputs.paths, &files, err);
	if (ok && !patient.campaign.adapter && inputs.adapter.text[0]) {
		patient.campaign.adapter = inputs.adapter.text;
		command_say("adapter: %s", inputs.adapter.text);
	}
	ok = ok && command_start_oracle(&patient, &budget, &oracle, err) &&
	     command_settle_adapter(&patient, &oracle, err);
	struct error warning;
	if (ok && !oracle_check_reads(&oracle, &warning))
		command_say("%s", warning.message);
	for (size_t i = 0; ok && i < files.count; i++)
		ok = check_one(&guarding, files.items[i], (const char *)inputs.paths.items[i].data,
		               settings->fail_on_findings ? &findings : NULL, err) &&
		     (!settings->shows_response || show_response(&oracle, files.items[i], err));
	if (ok && findings)
		error_set(err, 0,
		          "%zu of %zu files crash or hang the target, and --fail-on-findings was "
		          "given",
		          findings, files.count);
	guarding_finish(&guarding);
	oracle_finish(&oracle);
	bytes_list_finish(&files);
	input_files_finish(&inputs);
	return !ok ? EXIT_ERROR : findings ? EXIT_FINDINGS : EXIT_FINE;
}

const struct command check_command = {
	.name = "check",
	.usage = "[options] PATH... -- TARGET [ARGUMENTS]",
	.summary = "Show the target's verdict on each file",
	.description =
		"Prints a line for each file: the verdict (complete, incomplete, incorrect, "
		"crash or hang), a tab, the offset of the error or -, a tab, and the path. The "
		"adapter's prefix and suffix are added to a file that lacks them. PATH is a file, "
		"a folder of files, or a campaign, which stands for its crashes/, hangs/, queue/ "
		"and rejected/ and whose saved adapter is the default.",
	.option_groups = OPTIONS_TO_RUN_A_TARGET | OPTIONS_ADAPTER | OPTIONS_SAMPLES |
	                 OPTIONS_TIME | OPTIONS_SEED | OPTIONS_CHECK,
	.operand = "file",
	.many_operands = true,
	.run = check,
};
