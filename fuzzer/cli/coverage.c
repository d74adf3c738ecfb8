/* coverage.c: `bfuzz coverage`. */
#include "base/clock.h"
#include "base/file.h"
#include "campaign/block_table.h"
#include "campaign/input_files.h"
#include "campaign/replay.h"
#include "cli/command.h"
#include "executor/observe/watcher.h"

static bool is_observed(const struct oracle *oracle)
{
	return watcher_is_active(executor_watcher(oracle->executor));
}

static bool replay_files(struct oracle *oracle, const struct bytes_list *files,
                         struct replay_counts *counts, struct error *err)
{
	struct buffer contents = { 0 };
	struct buffer whole = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < files->count && is_observed(oracle); i++) {
		const char *path = (const char *)files->items[i].data;
		uint64_t skipped = counts->skipped;
		ok = (budget_has_time(oracle->budget, clock_now_us()) ||
		      command_explain_stop(oracle, err)) &&
		     file_read(path, RUN_MAX_INPUT_BYTES, &contents, err);
		struct bytes input = oracle_unwrap(oracle, buffer_view(&contents));
		ok = ok && replay_input(oracle, oracle_wrap(oracle, input, &whole), counts, err);
		if (counts->skipped > skipped)
			command_say("%s was not run: it is too long for the target, or holds a NUL",
			            path);
	}
	buffer_finish(&contents);
	buffer_finish(&whole);
	return ok;
}

/* Only after the last input, since any of them may make the target load a library. */
static bool check_observed(const struct oracle *oracle, struct error *err)
{
	const char *program = oracle->options.executor.argv[0];
	const char *name = coverage_unmatched_name(oracle->options.executor.coverage);
	if (name && executor_status(oracle->executor)->kind != EXECUTOR_SPAWN)
		return fail(err,
		            "--observe '%s' matches no file that %s has loaded. Give part of the "
		            "file name of the program or of a library, as ldd lists them",
		            name, program);
	return is_observed(oracle) ||
	       fail(err, "%s cannot be observed, for the reason above, so there are no counts",
	            program);
}

static bool print_result(struct coverage *coverage, size_t inputs,
                         const struct replay_counts *counts, struct error *err)
{
	struct coverage_summary summary;
	struct buffer text = { 0 };
	coverage_summarise(coverage, &summary);
	block_table_print_functions(&summary, &text);
	block_table_print_overview(&summary, &text);
	block_table_print_figure("inputs", inputs, &text);
	block_table_print_figure("inputs_valid", counts->valid, &text);
	block_table_print_figure("inputs_adding", counts->adding, &text);
	block_table_print_figure("inputs_crashing", counts->crashing, &text);
	block_table_print_figure("inputs_hanging", counts->hanging, &text);
	bool ok = command_print(buffer_view(&text), err);
	buffer_finish(&text);
	coverage_summary_finish(&summary);
	return ok;
}

static bool measure(const struct settings *given, const struct input_files *inputs,
                    struct error *err)
{
	struct coverage *coverage = coverage_create(&given->campaign.observed);
	struct settings settings = *given;
	settings.campaign.oracle.executor.coverage = coverage;
	/* Each file gets the full time limit. */
	settings.campaign.oracle.scale_timeout = false;
	if (!settings.campaign.adapter && inputs->adapter.text[0]) {
		settings.campaign.adapter = inputs->adapter.text;
		command_say("adapter: %s", inputs->adapter.text);
	}

	struct budget budget;
	struct oracle oracle = { 0 };
	struct replay_counts counts = { 0 };
	bool ok = command_start_oracle(&settings, &budget, &oracle, err) &&
	          command_settle_adapter(&settings, &oracle, err) &&
	          executor_observe(oracle.executor, err) &&
	          replay_files(&oracle, &inputs->paths, &counts, err) &&
	          check_observed(&oracle, err) &&
	          print_result(coverage, inputs->paths.count, &counts, err);
	oracle_finish(&oracle);
	coverage_destroy(coverage);
	return ok;
}

static enum exit_status show_coverage(const struct settings *settings, struct error *err)
{
	struct input_files inputs = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < settings->operand_count; i++)
		ok = input_files_add(&inputs, settings->operands[i], err);
	if (ok && inputs.paths.count == 0)
		command_say("no input file was found, so only the empty input counts");
	ok = ok && measure(settings, &inputs, err);
	input_files_finish(&inputs);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

const struct command coverage_command = {
	.name = "coverage",
	.usage = "[options] PATH... -- TARGET [ARGUMENTS]",
	.summary = "Count the target's blocks that files or a campaign reach",
	.description =
		"Prints the basic blocks that valid inputs reach, that any input reaches, and that "
		"there are: by function, by module and in all, with the largest functions not "
		"entered. PATH is a file, a folder of files, or the output folder or an instance "
		"of "
		"bfuzz or AFL++. A campaign stands for its queue/ and rejected/, and its saved "
		"adapter is the default.",
	.option_groups = OPTIONS_TO_RUN_A_TARGET | OPTIONS_ADAPTER | OPTIONS_SAMPLES |
	                 OPTIONS_OBSERVE | OPTIONS_TIME,
	.operand = "path",
	.many_operands = true,
	.run = show_coverage,
};
