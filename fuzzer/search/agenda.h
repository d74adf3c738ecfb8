/* agenda.h: a queue of places in inputs, in which the least familiar comes first.
 *
 * Each task has a few keys that say what it is like, such as its last token. Work is charged to
 * keys, and a task sinks by one level for each doubling of each of its keys' charges. */
#pragma once
#include "base/hash_map.h"
#include "lexicon/token_tests.h"

#define TASK_KEYS 5
#define AGENDA_LEVELS 64

struct task {
	uint64_t keys[TASK_KEYS]; /* 0 for none */
	uint32_t signature;
	uint16_t token; /* the last of slot.before */
	unsigned level; /* before any charges */
	uint8_t attempts;
	bool is_strong, is_like_name; /* as in its result */
	struct slot slot;
	struct task *next;
};

/* All zeros is empty. */
struct agenda {
	struct task_list {
		struct task *first;
		struct task *last;
	} levels[AGENDA_LEVELS];
	size_t count;
};

/* Copies the task and its slot's bytes. A full agenda drops a task of the lowest level. */
void agenda_add(struct agenda *agenda, const struct hash_map *charges, struct task task);

/* The most urgent task, for the caller to free; or NULL. */
struct task *agenda_take(struct agenda *agenda, const struct hash_map *charges);

/* What has been charged to the key, for the caller to change. Valid until the next call. */
uint64_t *agenda_charge(struct hash_map *charges, uint64_t key);

void agenda_finish(struct agenda *agenda);
