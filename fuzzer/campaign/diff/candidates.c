#include "campaign/diff/candidates.h"

#include <stdlib.h>

#include "base/ascii.h"
#include "base/rng.h"

enum {
	MAX_UNUSUAL = 4096,
	MAX_ORDINARY = 1024,
	MAX_WAITING_BYTES = 16 << 20,
	MAX_MESSAGES = 1 << 16,
};

void candidates_finish(struct candidates *candidates)
{
	for (enum candidate_kind kind = 0; kind < CANDIDATE_KINDS; kind++)
		bytes_list_finish(&candidates->waiting[kind]);
	hash_map_finish(&candidates->messages);
}

uint8_t candidates_kind_of_byte(uint8_t byte)
{
	if (is_letter(byte))
		return is_lower(byte) ? 'a' : 'A';
	if (is_digit(byte))
		return byte == '0' ? '0' : '1';
	if (byte >= 0x80)
		return byte & 0xe0;
	return byte > 0 && byte < ' ' && !is_space(byte) ? 1 : byte;
}

static bool has_new_pair(uint8_t *has_pair, struct bytes input)
{
	bool is_new = false;
	size_t last = 2; /* which stands for no byte, and so for either end */
	for (size_t i = 0; i <= input.size; i++) {
		size_t next = i < input.size ? candidates_kind_of_byte(input.data[i]) : 2;
		size_t pair = last << 8 | next;
		is_new |= !(has_pair[pair / 8] >> pair % 8 & 1);
		has_pair[pair / 8] |= (uint8_t)(1 << pair % 8);
		last = next;
	}
	return is_new;
}

static bool has_room(const struct candidates *candidates, enum candidate_kind kind)
{
	return candidates->waiting_bytes[kind] < MAX_WAITING_BYTES &&
	       candidates->waiting[kind].count <
	               (kind == CANDIDATE_ANY_VALID ? MAX_ORDINARY : MAX_UNUSUAL);
}

enum candidate_kind candidates_rate(struct candidates *candidates, struct bytes input,
                                    const struct verdict *verdict)
{
	if (verdict->kind == VERDICT_COMPLETE) {
		if (has_room(candidates, CANDIDATE_NEW_VALID) &&
		    has_new_pair(candidates->has_pair[1], input))
			return CANDIDATE_NEW_VALID;
		return has_room(candidates, CANDIDATE_ANY_VALID) ? CANDIDATE_ANY_VALID
		                                                 : CANDIDATE_KINDS;
	}
	if (verdict->kind == VERDICT_CRASH || verdict->kind == VERDICT_HANG ||
	    !has_room(candidates, CANDIDATE_NEW_REJECTED))
		return CANDIDATE_KINDS;
	if (candidates->messages.count >= MAX_MESSAGES)
		hash_map_finish(&candidates->messages);
	uint64_t count = ++*hash_map_at(&candidates->messages, mix_bits(verdict->signature + 1));
	return has_new_pair(candidates->has_pair[0], input) || (count & (count - 1)) == 0
	               ? CANDIDATE_NEW_REJECTED
	               : CANDIDATE_KINDS;
}

void candidates_add(struct candidates *candidates, enum candidate_kind kind, struct bytes whole)
{
	if (!has_room(candidates, kind))
		return;
	bytes_list_add(&candidates->waiting[kind], whole);
	candidates->waiting_bytes[kind] += whole.size;
}

bool candidates_are_waiting(const struct candidates *candidates)
{
	for (enum candidate_kind kind = 0; kind < CANDIDATE_KINDS; kind++)
		if (candidates->waiting[kind].count)
			return true;
	return false;
}

enum candidate_kind candidates_take(struct candidates *candidates, size_t most,
                                    struct bytes_list *inputs)
{
	if (!candidates_are_waiting(candidates))
		return CANDIDATE_KINDS;
	enum candidate_kind kind = candidates->next;
	while (candidates->waiting[kind].count == 0)
		kind = (kind + 1) % CANDIDATE_KINDS;
	candidates->next = (kind + 1) % CANDIDATE_KINDS;

	/* Neighbours are much alike, so those taken are spread over all that wait. */
	struct bytes_list *waiting = &candidates->waiting[kind];
	size_t step = (waiting->count + most - 1) / most, left = 0;
	for (size_t i = 0; i < waiting->count; i++) {
		struct bytes input = waiting->items[i];
		if (i % step) {
			waiting->items[left++] = input;
			continue;
		}
		bytes_list_add(inputs, input);
		candidates->waiting_bytes[kind] -= input.size;
		free((void *)input.data);
	}
	waiting->count = left;
	return kind;
}
