#include "cli/settings.h"

#include <bsd/stdlib.h>

enum {
	DEFAULT_MAX_LEN = 1000
};

void settings_init(struct settings *settings)
{
	*settings = (struct settings){ 0 };
	struct campaign_options *campaign = &settings->campaign;
	campaign->oracle.scale_timeout = true;
	campaign->strategy_name = "auto";
	campaign->search.seed = arc4random();
	campaign->search.max_len = DEFAULT_MAX_LEN;
	campaign->search.overapprox = 1;
}

void settings_finish(struct settings *settings)
{
	bytes_list_finish(&settings->campaign.samples);
	bytes_list_finish(&settings->campaign.sample_paths);
	bytes_list_finish(&settings->campaign.observed);
	dictionary_finish(&settings->tokens);
	buffer_finish(&settings->alphabet);
	buffer_finish(&settings->command_line);
	free(settings->operands);
}
