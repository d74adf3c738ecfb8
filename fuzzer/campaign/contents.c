#include "campaign/contents.h"

bool contents_init(struct contents *contents, const char *folder, struct error *err)
{
	*contents = (struct contents){ .folder = folder };
	struct path tokens = path_join(folder, DICTIONARY_NAME);
	return identity_load(&contents->identity, folder, err) &&
	       stats_load(&contents->stats, folder, err) &&
	       queue_init_listing(&contents->queue, folder, QUEUE_NAME, err) &&
	       findings_init(&contents->findings, folder, err) &&
	       (!path_exists(tokens.text) ||
	        dictionary_load(&contents->dictionary, tokens.text, err));
}

void contents_finish(struct contents *contents)
{
	queue_finish(&contents->queue);
	dictionary_finish(&contents->dictionary);
	findings_finish(&contents->findings);
}
