#include "campaign/store/contents.h"

#include "base/file.h"
#include "campaign/store/block_table.h"

enum {
	MAX_BLOCK_TABLE_BYTES = 16 << 20,
	MAX_RESPONSE_TABLE_BYTES = 1 << 20,
};

static bool load_responses(struct contents *contents, struct error *err)
{
	struct path path = path_join(contents->folder, RESPONSE_TABLE_NAME);
	struct buffer text = { 0 };
	bool ok = !path_exists(path.text) ||
	          file_read(path.text, MAX_RESPONSE_TABLE_BYTES, &text, err);
	response_table_parse(&contents->responses, buffer_view(&text));
	buffer_finish(&text);
	return ok;
}

bool contents_init(struct contents *contents, const char *folder, struct error *err)
{
	*contents = (struct contents){ .folder = folder };
	struct path tokens = path_join(folder, DICTIONARY_NAME);
	struct path blocks = path_join(folder, BLOCK_TABLE_NAME);
	return identity_load(&contents->identity, folder, err) &&
	       stats_load(&contents->stats, folder, err) &&
	       queue_init_listing(&contents->queue, folder, QUEUE_NAME, err) &&
	       queue_init_listing(&contents->rejected, folder, REJECTED_NAME, err) &&
	       (!path_exists(blocks.text) ||
	        file_read(blocks.text, MAX_BLOCK_TABLE_BYTES, &contents->block_table, err)) &&
	       load_responses(contents, err) && findings_init(&contents->findings, folder, err) &&
	       (!path_holds_text(tokens.text) ||
	        dictionary_load(&contents->dictionary, tokens.text, err));
}

void contents_finish(struct contents *contents)
{
	queue_finish(&contents->queue);
	queue_finish(&contents->rejected);
	buffer_finish(&contents->block_table);
	dictionary_finish(&contents->dictionary);
	findings_finish(&contents->findings);
}
