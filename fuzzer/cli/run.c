/* run.c: `bfuzz run`. */
#include "cli/command.h"

static enum exit_status conclude(const struct settings *settings, const struct campaign *campaign,
                                 struct error *err)
{
	if (!campaign_check_fruitful(campaign, err) && campaign_is_stuck(campaign)) {
		campaign_print_responses(campaign);
		return EXIT_NOTHING_FOUND;
	}
	campaign_print_summary(campaign);
	const struct stats *stats = campaign_stats(campaign);
	if (settings->fail_on_findings && stats->saved_crashes + stats->saved_hangs > 0) {
		error_set(err, 0, "the campaign has findings, and --fail-on-findings was given");
		return EXIT_FINDINGS;
	}
	if (settings->require_valid && !campaign_has_valid_input(campaign)) {
		error_set(err, 0, "the target accepted no input, and --require-valid was given");
		return EXIT_NOTHING_FOUND;
	}
	return EXIT_FINE;
}

static enum exit_status run(const struct settings *settings, struct error *err)
{
	struct campaign *campaign = campaign_create(&settings->campaign, err);
	if (!campaign && *settings->campaign.limits.interrupted) {
		command_say("stopped before the campaign began: %s", err->message);
		return EXIT_FINE;
	}
	if (!campaign)
		return EXIT_ERROR;
	while (campaign_step(campaign))
		;
	enum exit_status status =
		campaign_end(campaign, err) ? conclude(settings, campaign, err) : EXIT_ERROR;
	campaign_destroy(campaign);
	return status;
}

const struct command run_command = {
	.name = "run",
	.usage = "-o DIR [options] -- TARGET [ARGUMENTS]",
	.summary = "Run a campaign: make valid inputs, and save crashes and hangs",
	.description =
		"Runs a campaign until a limit or Ctrl-C. The same command again resumes it. "
		"@@ in the target's arguments stands for the input's path; without it, the "
		"input is standard input.",
	.option_groups = OPTIONS_TO_RUN_A_CAMPAIGN | OPTIONS_OBSERVE | OPTIONS_RUN,
	.run = run,
};
