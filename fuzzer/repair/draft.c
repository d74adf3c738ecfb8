#include "repair/draft.h"

#include <stdlib.h>

#include "base/alloc.h"

void draft_init(struct draft *draft, struct bytes original)
{
	*draft = (struct draft){ .original = original };
	draft_restore(draft, (struct change){ .old_end = original.size });
}

void draft_finish(struct draft *draft)
{
	buffer_finish(&draft->text);
	free(draft->origins);
	*draft = (struct draft){ 0 };
}

void draft_copy(struct draft *draft, const struct draft *source)
{
	draft->original = source->original;
	draft_apply(draft, (struct edit){ 0, draft->text.size, draft_view(source) });
	memcpy(draft->origins, source->origins, source->text.size * sizeof *source->origins);
}

void draft_apply(struct draft *draft, struct edit edit)
{
	size_t rest = draft->text.size - edit.end, new_end = edit.start + edit.text.size;
	buffer_reserve(&draft->text, edit.text.size + 1);
	draft->origins = alloc_reserve(draft->origins, &draft->origin_capacity, new_end + rest + 1,
	                               sizeof *draft->origins);
	memmove(draft->text.data + new_end, draft->text.data + edit.end, rest);
	memmove(draft->origins + new_end, draft->origins + edit.end, rest * sizeof *draft->origins);
	for (size_t i = 0; i < edit.text.size; i++) {
		draft->text.data[edit.start + i] = edit.text.data[i];
		draft->origins[edit.start + i] = 0;
	}
	draft->text.size = new_end + rest;
}

void draft_become(struct draft *draft, struct bytes text)
{
	size_t size = draft->text.size, shorter = size_min(size, text.size), same_end = 0;
	size_t same_start = bytes_common_start(draft_view(draft), text);
	while (same_end < shorter - same_start &&
	       draft->text.data[size - 1 - same_end] == text.data[text.size - 1 - same_end])
		same_end++;
	size_t joint = shorter - same_end;
	draft_apply(draft, (struct edit){ joint, size - same_end,
	                                  bytes_slice(text, joint, text.size - same_end) });
	for (size_t at = same_start; at < joint; at++) {
		if (draft->text.data[at] != text.data[at])
			draft->origins[at] = 0;
		draft->text.data[at] = text.data[at];
	}
}

void draft_restore(struct draft *draft, struct change part)
{
	struct bytes old = bytes_slice(draft->original, part.old_start, part.old_end);
	draft_apply(draft, (struct edit){ part.new_start, part.new_end, old });
	for (size_t i = 0; i < old.size; i++)
		draft->origins[part.new_start + i] = (uint32_t)(part.old_start + i + 1);
}

size_t draft_added(const struct draft *draft)
{
	size_t count = 0;
	for (size_t i = 0; i < draft->text.size; i++)
		count += draft->origins[i] == 0;
	return count;
}

size_t draft_lost(const struct draft *draft)
{
	return draft->original.size - (draft->text.size - draft_added(draft));
}

bool draft_next_change(const struct draft *draft, struct change *change)
{
	size_t old = change->old_end, at = change->new_end, size = draft->text.size;
	for (; at < size && draft->origins[at] == old + 1; at++)
		old++;
	*change = (struct change){ .old_start = old, .new_start = at };
	while (at < size && draft->origins[at] == 0)
		at++;
	change->new_end = at;
	change->old_end = at < size ? draft->origins[at] - 1 : draft->original.size;
	return change->old_end > old || at > change->new_start;
}
