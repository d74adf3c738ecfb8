/* coverage.c: `bfuzz coverage`. */
#include "base/file.h"
#include "campaign/store/block_table.h"
#include "campaign/store/input_files.h"
#include "cli/command.h"
#include "target/observing.h"

/* Of inputs. */
struct replay_counts {
	uint64_t valid;
	uint64_t adding; /* valid, and the first such to reach a block beyond the empty input's */
	uint64_t crashing;
	uint64_t hanging;
	uint64_t skipped; /* they cannot be passed to the target */
};

/* The judge makes no runs of its own here, so no other input's blocks count. False as for a
 * validator. */
static bool replay_input(struct observing *observing, struct bytes input,
                         struct replay_counts *counts)
{
	struct oracle *oracle = observing->oracle;
	struct coverage *coverage = oracle->options.executor.coverage;
	struct runner runner = budgeted_runner_interface(oracle->runner);
	struct buffer wrapped = { 0 };
	struct bytes whole = oracle_wrap(oracle, input, &wrapped);
	struct observation seen;
	bool going = runner.run(runner.context, &whole, 1, RUN_PLAIN, &seen);
	bool is_valid =
		going && seen.end == RUN_EXITED && judge_accepts(oracle->judge, whole, &seen);
	buffer_finish(&wrapped);
	if (!going)
		return false;
	counts->valid += is_valid;
	counts->crashing += seen.end == RUN_SIGNALED;
	counts->hanging += seen.end == RUN_TIMED_OUT;
	counts->skipped += seen.end == RUN_SKIPPED;

	uint64_t before = coverage_totals(coverage).valid_beyond_empty;
	if (is_valid)
		going = observing_review(observing, &input,
		                         &(struct verdict){ .kind = VERDICT_COMPLETE }, 1);
	counts->adding += coverage_totals(coverage).valid_beyond_empty > before;
	observing_forget_discoveries(observing);
	return going;
}

static bool replay_files(struct observing *observing, const struct bytes_list *files,
                         struct replay_counts *counts, struct error *err)
{
	const struct oracle *oracle = observing->oracle;
	struct buffer contents = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < files->count && observing_is_active(observing); i++) {
		const char *path = (const char *)files->items[i].data;
		uint64_t skipped = counts->skipped;
		ok = file_read(path, RUN_MAX_INPUT_BYTES, &contents, err) &&
		     (replay_input(observing, oracle_unwrap(oracle, buffer_view(&contents)),
		                   counts) ||
		      command_explain_stop(oracle, err));
		if (counts->skipped > skipped)
			command_say("%s was not run: it is too long for the target, or holds a NUL",
			            path);
	}
	buffer_finish(&contents);
	return ok;
}

/* Only after the last input, since any of them may make the target load a library. */
static bool check_observed(const struct observing *observing, struct error *err)
{
	const struct oracle *oracle = observing->oracle;
	const char *program = oracle->options.executor.argv[0];
	const char *name = coverage_unmatched_name(oracle->options.executor.coverage);
	if (name && executor_status(oracle->executor)->kind != EXECUTOR_SPAWN)
		return fail(err,
		            "--observe '%s' matches no file that %s has loaded. Give part of the "
		            "file name of the program or of a library, as ldd lists them",
		            name, program);
	return observing_is_active(observing) ||
	       fail(err, "%s cannot be observed, so there are no counts", program);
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
	settings.campaign.oracle.executor.needs_coverage = true;
	/* Each file gets the full time limit. */
	settings.campaign.oracle.scale_timeout = false;
	if (!settings.campaign.adapter && inputs->adapter.text[0]) {
		settings.campaign.adapter = inputs->adapter.text;
		command_say("adapter: %s", inputs->adapter.text);
	}

	struct budget budget;
	struct oracle oracle = { 0 };
	struct observing observing = { 0 };
	struct replay_counts counts = { 0 };
	bool ok = command_start_oracle(&settings, &budget, &oracle, err) &&
	          command_settle_adapter(&settings, &oracle, err) &&
	          observing_init(&observing, &oracle, err) &&
	          replay_files(&observing, &inputs->paths, &counts, err) &&
	          check_observed(&observing, err) &&
	          print_result(coverage, inputs->paths.count, &counts, err);
	observing_finish(&observing);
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
