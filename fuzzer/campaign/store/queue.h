/* queue.h: queue/, the valid inputs worth keeping, under the names that AFL++ imports: numbered
 * from zero, with no gaps, and never renamed or removed. rejected/ is kept in the same way. */
#pragma once
#include "base/hash_map.h"
#include "campaign/store/folder.h"

#define QUEUE_NAME "queue"
#define REJECTED_NAME "rejected"
#define QUEUE_MAX_ENTRIES 10000
#define QUEUE_MAX_BYTES ((size_t)256 << 20)

struct queue {
	const char *instance;    /* the folder that holds this one */
	const char *name;        /* QUEUE_NAME or REJECTED_NAME */
	struct bytes_list names; /* in the order of their numbers */
	struct hash_map hashes;
	size_t next_id;
	size_t total_bytes;
};

/* Borrows instance, makes the folder of that name in it if need be, and reads what is there. Call
 * queue_finish whether or not this succeeds. */
bool queue_init(struct queue *queue, const char *instance, const char *name, struct error *err);

/* Likewise for someone else's queue: only lists it, so that it can be read but not added to. */
bool queue_init_listing(struct queue *queue, const char *instance, const char *name,
                        struct error *err);

/* Accepts all zeros. */
void queue_finish(struct queue *queue);

bool queue_is_full(const struct queue *queue);

/* Saves the input as "id:NNNNNN,<fields>", unless it is empty (which AFL++ cannot use) or there
 * already, or the queue is full. */
bool queue_add(struct queue *queue, struct bytes input, const char *fields, struct error *err);

/* The index must be below names.count. */
struct path queue_path(const struct queue *queue, size_t index);
bool queue_read(const struct queue *queue, size_t index, struct buffer *input, struct error *err);

/* Reads the number from a name of the form "id:NNNNNN...". False for any other name. */
bool queue_name_id(const char *name, size_t *id);
