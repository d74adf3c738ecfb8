/* probe.c: `bfuzz probe`. */
#include "cli/command.h"

static enum exit_status probe(const struct settings *settings, struct error *err)
{
	struct budget budget;
	struct oracle oracle;
	struct buffer text = { 0 };
	bool ok = command_start_oracle(settings, &budget, &oracle, err) &&
	          command_settle_adapter(settings, &oracle, err);
	if (ok) {
		oracle_print_adapter(&oracle, &text);
		ok = command_print(buffer_view(&text), err);
	}
	buffer_finish(&text);
	oracle_finish(&oracle);
	return ok ? EXIT_FINE : EXIT_ERROR;
}

const struct command probe_command = {
	.name = "probe",
	.usage = "[options] -- TARGET [ARGUMENTS]",
	.summary = "Work out how the target answers, and print that as an adapter",
	.description =
		"Prints the adapter that a campaign would infer, as a commented rule file to "
		"edit and pass to --adapter. With --adapter, prints that one instead.",
	.option_groups = OPTIONS_TO_RUN_A_TARGET | OPTIONS_ADAPTER | OPTIONS_SAMPLES |
	                 OPTIONS_TIME | OPTIONS_SEED,
	.run = probe,
};
