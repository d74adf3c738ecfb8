/* minimize.c: `bfuzz minimize`. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "campaign/findings/recheck.h"
#include "cli/command.h"

static void say_outcome(const char *path, const struct outcome *outcome)
{
	if (outcome->end == RUN_SIGNALED)
		command_say("%s crashes the target: %s", path, outcome->cause.text);
	else if (outcome->end == RUN_TIMED_OUT)
		command_say("%s hangs the target", path);
	else
		command_say("%s neither crashes nor hangs the target, so what is kept is its exit "
		            "status, "
		            "%d, and the first line of any complaint",
		            path, outcome->code);
}

/* Hangs are shrunk with a short time limit, which an input that is merely slow passes too. */
static bool confirm_hang(struct oracle *oracle, const struct buffer *smaller, struct error *err)
{
	struct outcome again;
	if (!reproduce(oracle, buffer_view(smaller), NULL, &again, NULL)) {
		command_say("stopped before the result was seen to hang for the full limit");
		return budgeted_runner_check(oracle->runner, err);
	}
	return again.end == RUN_TIMED_OUT ||
	       fail(err,
	            "the smaller input is slow but does not hang. Give -t a limit with no + after "
	            "it, to try each candidate for that long");
}

/* A file that a plain process survives may still hold a heap error. */
static bool find_outcome(struct oracle *oracle, struct bytes input, struct outcome *outcome)
{
	struct guarding guarding = { .oracle = oracle };
	struct recheck recheck = { 0 };
	bool going = recheck_input(&guarding, input, 1, &recheck);
	*outcome = recheck.outcome;
	recheck_finish(&recheck);
	guarding_finish(&guarding);
	return going;
}

static bool minimize_input(const struct settings *settings, struct oracle *oracle,
                           struct buffer *input, struct error *err)
{
	struct outcome outcome;
	if (!find_outcome(oracle, buffer_view(input), &outcome))
		return command_explain_stop(oracle, err);
	if (outcome.end == RUN_SKIPPED)
		return fail(err,
		            "%s cannot be passed as an argument: it is too long or holds a NUL",
		            settings->operands[0]);
	say_outcome(settings->operands[0], &outcome);

	size_t size = input->size;
	bool whole =
		reproduce_smaller(oracle, input, &outcome, budget_deadline_us(oracle->budget, 0));
	if (!budgeted_runner_check(oracle->runner, err) ||
	    (outcome.end == RUN_TIMED_OUT && !confirm_hang(oracle, input, err)))
		return false;
	command_say("from %zu bytes to %zu%s", size, input->size,
	            whole ? "" : ", and stopped early; minimise the result to go on");
	return true;
}

static enum exit_status minimize(const struct settings *settings, struct error *err)
{
	char *usual = alloc_format("%s.min", settings->operands[0]);
	struct buffer input = { 0 };
	struct budget budget;
	struct oracle oracle = { 0 };
	struct settings guarded = *settings;
	guarded.campaign.oracle.executor.guards = true;
	const char *adapter = settings->campaign.adapter;
	bool ok = file_read(settings->operands[0], RUN_MAX_INPUT_BYTES, &input, err) &&
	          command_check_result_path(settings, usual, err) &&
	          command_start_oracle(&guarded, &budget, &oracle, err) &&
	          (!adapter || oracle_load_adapter(&oracle, adapter, err)) &&
	          minimize_input(settings, &oracle, &input, err) &&
	          command_write_result(settings, usual, buffer_view(&input), err);
	oracle_finish(&oracle);
	buffer_finish(&input);
	free(usual);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

const struct command minimize_command = {
	.name = "minimize",
	.usage = "[options] FILE -- TARGET [ARGUMENTS]",
	.summary = "Cut a file down to the least that the target still fails on",
	.description =
		"Writes FILE.min: as little of FILE as still gives the same crash, or a hang. "
		"For a file that does neither, it keeps the exit status and the message. At -V "
		"or Ctrl-C it writes the best so far.",
	.option_groups = OPTIONS_TO_RUN_A_TARGET | OPTIONS_ADAPTER | OPTIONS_RESULT_FILE |
	                 OPTIONS_TIME | OPTIONS_SEED,
	.operand = "file",
	.run = minimize,
};
