#include "campaign/store/queue.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/observation.h"

bool queue_name_id(const char *name, size_t *id)
{
	if (strncmp(name, "id:", 3) != 0 || !isdigit((uint8_t)name[3]))
		return false;
	*id = strtoul(name + 3, NULL, 10);
	return true;
}

bool queue_init_listing(struct queue *queue, const char *instance, const char *name,
                        struct error *err)
{
	*queue = (struct queue){ .instance = instance, .name = name };
	struct bytes_list all = { 0 };
	struct path folder = path_join(instance, name);
	bool ok = !path_exists(folder.text) || folder_list(folder.text, &all, err);
	for (size_t i = 0, id; i < all.count; i++)
		if (queue_name_id((const char *)all.items[i].data, &id))
			bytes_list_add(&queue->names, all.items[i]);
	bytes_list_finish(&all);
	return ok;
}

struct path queue_path(const struct queue *queue, size_t index)
{
	struct path folder = path_join(queue->instance, queue->name);
	return path_join(folder.text, (const char *)queue->names.items[index].data);
}

bool queue_read(const struct queue *queue, size_t index, struct buffer *input, struct error *err)
{
	return file_read(queue_path(queue, index).text, RUN_MAX_INPUT_BYTES, input, err);
}

bool queue_init(struct queue *queue, const char *instance, const char *name, struct error *err)
{
	bool ok = queue_init_listing(queue, instance, name, err) &&
	          folder_make(path_join(instance, name).text, err);
	struct buffer input = { 0 };
	for (size_t i = 0, id = 0; ok && i < queue->names.count; i++) {
		ok = queue_read(queue, i, &input, err);
		hash_map_add(&queue->hashes, bytes_hash(buffer_view(&input), 0));
		queue->total_bytes += input.size;
		queue_name_id((const char *)queue->names.items[i].data, &id);
		queue->next_id = size_max(queue->next_id, id + 1);
	}
	buffer_finish(&input);
	return ok;
}

void queue_finish(struct queue *queue)
{
	bytes_list_finish(&queue->names);
	hash_map_finish(&queue->hashes);
}

bool queue_is_full(const struct queue *queue)
{
	return queue->names.count >= QUEUE_MAX_ENTRIES || queue->total_bytes >= QUEUE_MAX_BYTES;
}

bool queue_add(struct queue *queue, struct bytes input, const char *fields, struct error *err)
{
	uint64_t hash = bytes_hash(input, 0);
	if (input.size == 0 || queue_is_full(queue) || hash_map_find(&queue->hashes, hash))
		return true;
	char name[NAME_MAX + 1];
	snprintf(name, sizeof name, "id:%06zu,%s", queue->next_id, fields);
	struct path relative = path_join(queue->name, name);
	if (!folder_put(queue->instance, relative.text, input, err))
		return false;
	hash_map_add(&queue->hashes, hash);
	bytes_list_add(&queue->names, bytes_of_string(name));
	queue->next_id++;
	queue->total_bytes += input.size;
	return true;
}
