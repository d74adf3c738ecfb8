#include "repair/polish.h"

#define MAX_QUESTIONS 2000
#define MAX_SCANNED_BYTES 64 /* of new ones in a change, that are tried one by one */

static bool try_restoring(struct prober *prober, struct draft *draft, struct change part)
{
	struct bytes old = bytes_slice(draft->original, part.old_start, part.old_end);
	struct probe probe = { { part.new_start, part.new_end, old }, draft->text.size };
	struct verdict verdict;
	prober_ask(prober, draft_view(draft), &probe, 1, &verdict);
	if (verdict.kind == VERDICT_COMPLETE)
		draft_restore(draft, part);
	return verdict.kind == VERDICT_COMPLETE;
}

/* Puts old bytes back at one end of the change, with or without taking as many new ones away. */
static bool try_ends(struct prober *prober, struct draft *draft, struct change change, size_t size)
{
	size_t most = size_min(size, change.new_end - change.new_start);
	for (size_t taken = most;; taken = 0) {
		struct change first = { change.old_start, change.old_start + size, change.new_start,
			                change.new_start + taken };
		struct change last = { change.old_end - size, change.old_end,
			               change.new_end - taken, change.new_end };
		if (try_restoring(prober, draft, first) || try_restoring(prober, draft, last))
			return true;
		if (taken == 0)
			return false;
	}
}

static bool shrink(struct prober *prober, struct draft *draft, struct change change)
{
	if (try_restoring(prober, draft, change))
		return true;
	/* A byte that only replaces another is left, to keep what follows in its place. */
	size_t old_size = change.old_end - change.old_start;
	size_t new_size = change.new_end - change.new_start;
	for (size_t size = old_size / 2; size > 0; size /= 2)
		if (try_ends(prober, draft, change, size))
			return true;
	for (size_t i = 0; new_size > old_size && i < size_min(new_size, MAX_SCANNED_BYTES); i++) {
		size_t at = change.new_start + i;
		if (try_restoring(prober, draft, (struct change){ 0, 0, at, at + 1 }))
			return true;
	}
	return false;
}

void polish(struct prober *prober, struct draft *draft)
{
	uint64_t last_question = prober->questions + MAX_QUESTIONS;
	for (struct change done = { 0 }, change = done;
	     prober->questions < last_question && !prober->stopped &&
	     draft_next_change(draft, &change);
	     change = done)
		if (!shrink(prober, draft, change))
			done = change;
}
