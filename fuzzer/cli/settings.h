/* settings.h: everything that a command line can say. */
#pragma once
#include "campaign/campaign.h"
#include "campaign/store/dictionary.h"

/* What was not given is zero, except as settings_init says. Strings point into argv. */
struct settings {
	struct campaign_options
		campaign;         /* other commands use its target, adapter and search too */
	struct dictionary tokens; /* from -x; campaign.search.tokens is a view of them */
	struct buffer alphabet;   /* campaign.search.alphabet is a view of it */
	bool seed_given;
	bool fail_on_findings;
	bool require_valid;
	bool diff;
	bool raw;
	bool shows_response;
	bool help;
	const char *result_path; /* -o, for the commands that write one file */
	const char *prune;
	uint64_t count;
	char **operands;
	size_t operand_count;
	struct buffer command_line;
};

/* Sets the defaults: a random seed, the auto strategy, a scaled time-out and a --max-len. */
void settings_init(struct settings *settings);

void settings_finish(struct settings *settings);
