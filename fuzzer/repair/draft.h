/* draft.h: a file under repair, which remembers where each of its bytes came from. */
#pragma once
#include "base/bytes.h"

/* Puts `text` in place of the bytes from start up to end. */
struct edit {
	size_t start;
	size_t end;
	struct bytes text;
};

/* A stretch of the original, and the stretch of the draft that stands for it. */
struct change {
	size_t old_start;
	size_t old_end;
	size_t new_start;
	size_t new_end;
};

/* All zeros may be finished or copied to. */
struct draft {
	struct bytes original; /* borrowed; under 4 GiB */
	struct buffer text;
	uint32_t *origins; /* for each byte, its offset in the original plus one; 0 if it is new */
	size_t origin_capacity;
};

void draft_init(struct draft *draft, struct bytes original);
void draft_finish(struct draft *draft);
void draft_copy(struct draft *draft, const struct draft *source);

static inline struct bytes draft_view(const struct draft *draft)
{
	return buffer_view(&draft->text);
}

/* The edit's text must not point into the draft. */
void draft_apply(struct draft *draft, struct edit edit);

/* Edits the draft until it reads as `text`, which should differ in size at one place at most. */
void draft_become(struct draft *draft, struct bytes text);

/* Puts a stretch of the original back, in place of a stretch of new bytes. */
void draft_restore(struct draft *draft, struct change part);

/* How many bytes of the original it lacks, and how many it has that are new. */
size_t draft_lost(const struct draft *draft);
size_t draft_added(const struct draft *draft);

/* Moves to the next change, or to the first if *change is all zeros. False if there is none. */
bool draft_next_change(const struct draft *draft, struct change *change);
