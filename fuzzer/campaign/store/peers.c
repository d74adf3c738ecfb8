#include "campaign/store/peers.h"

#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/observation.h"
#include "campaign/store/queue.h"

enum {
	MAX_FILES_FROM_A_PEER = 2000,
	MAX_BYTES_FROM_A_PEER = 4 << 20,
	MAX_REMEMBERED = 100 * 1000,
	SETTLED_AFTER_SECONDS = 2,
};

static bool is_settled(const struct stat *info)
{
	time_t age = time(NULL) - info->st_mtime;
	return age >= SETTLED_AFTER_SECONDS || age <= -SETTLED_AFTER_SECONDS;
}

static void collect_from(struct peers *peers, struct bytes name, struct bytes_list *inputs)
{
	struct path peer = path_join(peers->output, (const char *)name.data);
	uint64_t *next_id = hash_map_at(&peers->next_ids, bytes_hash(name, 0));
	struct error ignored;
	struct queue queue;
	queue_init_listing(&queue, peer.text, QUEUE_NAME, &ignored);

	struct buffer input = { 0 };
	size_t files = 0;
	size_t bytes = 0;
	bool all_settled = true;
	for (size_t i = 0, id = 0; i < queue.names.count; i++) {
		if (!queue_name_id((const char *)queue.names.items[i].data, &id) || id < *next_id)
			continue;
		struct path path = queue_path(&queue, i);
		struct stat info;
		if (lstat(path.text, &info) < 0 || !S_ISREG(info.st_mode))
			continue;
		if (file_read(path.text, RUN_MAX_INPUT_BYTES, &input, &ignored) && input.size &&
		    hash_map_add(&peers->given, bytes_hash(buffer_view(&input), 0)))
			bytes_list_add(inputs, buffer_view(&input));
		all_settled &= is_settled(&info);
		if (all_settled)
			*next_id = id + 1;
		bytes += input.size;
		if (++files >= MAX_FILES_FROM_A_PEER || bytes >= MAX_BYTES_FROM_A_PEER)
			break;
	}
	buffer_finish(&input);
	queue_finish(&queue);
}

void peers_collect(struct peers *peers, struct bytes_list *inputs)
{
	struct error ignored;
	struct bytes_list names = { 0 };
	folder_list(peers->output, &names, &ignored);
	if (peers->given.count > MAX_REMEMBERED)
		hash_map_finish(&peers->given);
	for (size_t i = 0; i < names.count; i++)
		if (!bytes_equal(names.items[i], bytes_of_string(peers->own_name)))
			collect_from(peers, names.items[i], inputs);
	bytes_list_finish(&names);
}

void peers_finish(struct peers *peers)
{
	hash_map_finish(&peers->next_ids);
	hash_map_finish(&peers->given);
}
