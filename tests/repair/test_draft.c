/* A draft's account of its changes. */
#include <criterion/criterion.h>

#include "base/rng.h"
#include "repair/draft.h"

static void edit_at_random(struct draft *draft, struct rng *rng)
{
	size_t start = rng_below(rng, draft->text.size + 1);
	size_t end = start + rng_below(rng, size_min(draft->text.size - start, 4) + 1);
	struct bytes text = bytes_slice(bytes_of_string("XYZ"), 0, rng_below(rng, 4));
	if (rng_one_in(rng, 2)) {
		draft_apply(draft, (struct edit){ start, end, text });
		return;
	}
	struct buffer edited = { 0 };
	buffer_append(&edited, bytes_slice(draft_view(draft), 0, start));
	buffer_append(&edited, text);
	buffer_append(&edited, bytes_slice(draft_view(draft), end, draft->text.size));
	draft_become(draft, buffer_view(&edited));
	cr_assert(bytes_equal(draft_view(draft), buffer_view(&edited)));
	buffer_finish(&edited);
}

Test(draft, its_changes_turn_the_original_into_it_and_can_be_taken_back)
{
	struct rng rng = { 1 };
	for (size_t round = 0; round < 300; round++) {
		struct bytes original =
			bytes_slice(bytes_of_string("abcdefghijklmnop"), 0, round % 17);
		struct draft draft;
		draft_init(&draft, original);
		for (size_t edits = rng_below(&rng, 5); edits > 0; edits--)
			edit_at_random(&draft, &rng);

		struct buffer patched = { 0 };
		size_t at = 0, capitals = 0;
		for (struct change change = { 0 }; draft_next_change(&draft, &change);
		     at = change.old_end) {
			buffer_append(&patched, bytes_slice(original, at, change.old_start));
			buffer_append(&patched, bytes_slice(draft_view(&draft), change.new_start,
			                                    change.new_end));
		}
		buffer_append(&patched, bytes_slice(original, at, original.size));
		for (size_t i = 0; i < patched.size; i++)
			capitals += patched.data[i] < 'a';
		cr_assert(bytes_equal(buffer_view(&patched), draft_view(&draft)) &&
		                  draft_added(&draft) == capitals &&
		                  draft_lost(&draft) == original.size - (patched.size - capitals),
		          "round %zu", round);

		for (struct change change = { 0 }; draft_next_change(&draft, &change);
		     change = (struct change){ 0 })
			draft_restore(&draft, change);
		cr_assert(bytes_equal(draft_view(&draft), original));
		buffer_finish(&patched);
		draft_finish(&draft);
	}
}
