#include "search/solver/records.h"

#define DRAWS 16
#define MAX_SHARED_BYTES 3 /* at the start of two records of different kinds */

size_t records_next(const struct seed *seed, size_t at, uint32_t site)
{
	while (++at < seed_body_size(seed))
		if (seed->roles[at].site == site && seed->roles[at - 1].site != site)
			return at;
	return size_max(at, seed_body_size(seed));
}

bool records_pick(const struct seed *seed, uint32_t site, struct rng *rng, size_t *at)
{
	if (!seed->roles || seed->text.size == 0)
		return false;
	size_t choices = seed->roles[0].site == site;
	*at = 0;
	for (size_t next = 0; (next = records_next(seed, next, site)) < seed_body_size(seed);)
		if (rng_one_in(rng, (++choices + 1) / 2))
			*at = next;
	return choices > 0;
}

static bool find_joint(const struct seed *head, const struct seed *tail, struct rng *rng,
                       size_t *at)
{
	/* A trailer hides what would have come after the last record, so any of the tail's is
	 * tried. */
	if (head->trailer_size > 0 && tail->roles)
		return records_pick(
			tail, tail->roles[rng_below(rng, seed_body_size(tail) + 1)].site, rng, at);
	if (head->roles && tail->roles && head->roles[head->text.size].site)
		return records_pick(tail, head->roles[head->text.size].site, rng, at);
	/* Without roles, the first record of each is taken to start about where the two part. */
	size_t common = bytes_common_start(buffer_view(&head->text), buffer_view(&tail->text));
	*at = common - rng_below(rng, size_min(common, MAX_SHARED_BYTES) + 1);
	return common < head->text.size && common < tail->text.size;
}

void records_join(const struct corpus *corpus, const struct seed *seed, struct rng *rng,
                  struct buffer *joined)
{
	const struct seed_list *others =
		corpus->with_roles.count && rng_one_in(rng, 2) ? &corpus->with_roles : &corpus->all;
	for (size_t draw = 0; draw < DRAWS; draw++) {
		const struct seed *other = others->items[rng_below(rng, others->count)];
		const struct seed *head = rng_one_in(rng, 2) ? seed : other;
		const struct seed *tail = head == seed ? other : seed;
		size_t at;
		if (!find_joint(head, tail, rng, &at))
			continue;
		buffer_append(joined,
		              bytes_slice(buffer_view(&head->text), 0, seed_body_size(head)));
		buffer_append(joined, bytes_from(buffer_view(&tail->text), at));
		return;
	}
}
