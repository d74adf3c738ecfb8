#include "search/agenda.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/bits.h"

#define MAX_TASKS 50000
#define MAX_CHARGED_KEYS 200000

static size_t level_of(const struct hash_map *charges, const struct task *task)
{
	size_t level = task->level;
	for (size_t i = 0; i < TASK_KEYS && task->keys[i]; i++)
		level += bit_length(hash_map_get(charges, task->keys[i]));
	return size_min(level, AGENDA_LEVELS - 1);
}

static void push(struct agenda *agenda, struct task *task, size_t level)
{
	struct task_list *list = &agenda->levels[level];
	task->next = NULL;
	*(list->first ? &list->last->next : &list->first) = task;
	list->last = task;
	agenda->count++;
}

static struct task *pop(struct agenda *agenda, size_t level)
{
	struct task *task = agenda->levels[level].first;
	agenda->levels[level].first = task->next;
	agenda->count--;
	return task;
}

void agenda_add(struct agenda *agenda, const struct hash_map *charges, struct task task)
{
	struct slot slot = task.slot;
	struct task *added = alloc_zeroed(1, sizeof task + slot.before.size + slot.after.size + 1);
	struct buffer text = { (uint8_t *)(added + 1), 0, slot.before.size + slot.after.size + 1 };
	buffer_append(&text, slot.before);
	buffer_append(&text, slot.after);
	*added = task;
	added->slot = slot_around(buffer_view(&text), slot.before.size, slot.before.size);
	push(agenda, added, level_of(charges, added));
	for (size_t level = AGENDA_LEVELS; agenda->count > MAX_TASKS && level-- > 0;)
		if (agenda->levels[level].first)
			free(pop(agenda, level));
}

/* A task stays where it was put until its turn comes, and only then sinks. */
struct task *agenda_take(struct agenda *agenda, const struct hash_map *charges)
{
	for (size_t level = 0; level < AGENDA_LEVELS; level++) {
		while (agenda->levels[level].first) {
			struct task *task = pop(agenda, level);
			size_t due = level_of(charges, task);
			if (due <= level)
				return task;
			push(agenda, task, due);
		}
	}
	return NULL;
}

uint64_t *agenda_charge(struct hash_map *charges, uint64_t key)
{
	if (charges->count == MAX_CHARGED_KEYS)
		hash_map_finish(charges);
	return hash_map_at(charges, key);
}

void agenda_finish(struct agenda *agenda)
{
	for (size_t level = 0; level < AGENDA_LEVELS; level++)
		while (agenda->levels[level].first)
			free(pop(agenda, level));
}
