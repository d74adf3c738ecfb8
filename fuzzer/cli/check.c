/* check.c: `bfuzz check`. */
#include "base/file.h"
#include "cli/command.h"

static bool read_files(const struct settings *settings, struct bytes_list *files, struct error *err)
{
	struct buffer contents = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < settings->operand_count; i++) {
		ok = file_read(settings->operands[i], RUN_MAX_INPUT_BYTES, &contents, err);
		bytes_list_add(files, buffer_view(&contents));
	}
	buffer_finish(&contents);
	return ok;
}

static bool check_one(const struct oracle *oracle, struct bytes whole, const char *path,
                      struct error *err)
{
	struct bytes input = oracle_unwrap(oracle, whole);
	struct validator validator = judge_validator(oracle->judge);
	struct verdict verdict;
	if (!validator.validate(validator.context, &input, 1, &verdict) ||
	    oracle->budget->reason != STOP_NOT_YET)
		return command_explain_stop(oracle, err);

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

static enum exit_status check(const struct settings *settings, struct error *err)
{
	/* Each file gets the full time limit. */
	struct settings patient = *settings;
	patient.campaign.oracle.scale_timeout = false;
	/* Nothing can be inferred from such a target, but a given adapter can read its answer. */
	patient.campaign.oracle.may_ignore_input = settings->campaign.adapter != NULL;

	struct bytes_list files = { 0 };
	struct budget budget;
	struct oracle oracle = { 0 };
	bool ok = read_files(settings, &files, err) &&
	          command_start_oracle(&patient, &budget, &oracle, err) &&
	          command_settle_adapter(settings, &oracle, err);
	struct error warning;
	if (ok && !oracle_check_reads(&oracle, &warning))
		command_say("%s", warning.message);
	for (size_t i = 0; ok && i < files.count; i++)
		ok = check_one(&oracle, files.items[i], settings->operands[i], err);
	oracle_finish(&oracle);
	bytes_list_finish(&files);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

const struct command check_command = {
	.name = "check",
	.usage = "[options] FILE... -- TARGET [ARGUMENTS]",
	.summary = "Show the target's verdict on each file",
	.description =
		"Prints a line for each file: the verdict (complete, incomplete, incorrect, "
		"crash or hang), a tab, the offset of the error or -, a tab, and the path. The "
		"adapter's prefix and suffix are added to a file that lacks them.",
	.option_groups = OPTIONS_TO_RUN_A_TARGET | OPTIONS_ADAPTER | OPTIONS_SAMPLES |
	                 OPTIONS_TIME | OPTIONS_SEED,
	.operand = "file",
	.many_operands = true,
	.run = check,
};
