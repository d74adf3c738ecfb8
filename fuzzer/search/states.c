#include "search/states.h"

#include <stdlib.h>

#include "base/alloc.h"

/* The first cell that the state is known to answer otherwise, or the count. */
static size_t find_disagreement(const struct state *state, const struct cell *cells, size_t count)
{
	size_t i = 0;
	while (i < count &&
	       (!state->row[cells[i].token] || state->row[cells[i].token] == cells[i].value))
		i++;
	return i;
}

struct state *states_find(const struct states *states, uint32_t signature, const struct cell *cells,
                          size_t count)
{
	for (size_t i = 0; i < states->count; i++)
		if ((!signature || states->items[i]->signature == signature) &&
		    find_disagreement(states->items[i], cells, count) == count)
			return states->items[i];
	return NULL;
}

static bool do_probes_part(const struct states *states, const struct state *a,
                           const struct state *b)
{
	for (size_t i = 0; i < states->probe_count; i++)
		if (a->row[states->probes[i]] != b->row[states->probes[i]])
			return true;
	return false;
}

void state_fill(struct state *state, const struct cell *cells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		state->row[cells[i].token] = cells[i].value;
}

struct state *states_add(struct states *states, struct slot slot, uint32_t signature,
                         const struct cell *cells, size_t count)
{
	if (states->count == MAX_STATES)
		return NULL;
	struct state *state = alloc_zeroed(1, sizeof *state);
	buffer_append(&state->prefix, slot.before);
	buffer_append(&state->completion, slot.after);
	state->signature = signature;
	state_fill(state, cells, count);
	for (size_t i = 0; i < states->count && states->probe_count < MAX_PROBES; i++) {
		size_t cell = find_disagreement(states->items[i], cells, count);
		if (cell < count && !do_probes_part(states, state, states->items[i]))
			states->probes[states->probe_count++] = cells[cell].token;
	}
	return states->items[states->count++] = state;
}

void states_finish(struct states *states)
{
	for (size_t i = 0; i < states->count; i++) {
		buffer_finish(&states->items[i]->prefix);
		buffer_finish(&states->items[i]->completion);
		free(states->items[i]);
	}
}
