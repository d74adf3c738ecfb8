#include "grammar/learn/spacing.h"

#include "lexicon/priors.h"

#define MAX_EXAMPLES 300
#define MAX_EXAMPLE_BYTES 60
#define CONTROLS 32 /* the bytes below the space, any of which may be a blank too */

struct trial_count {
	unsigned tried, accepted;
};

struct spacing_survey {
	struct query *query;
	struct hash_map joints; /* the kinds of place that have been tried */
	struct trial_count space, leading, trailing, tail;
	struct trial_count as_space[CONTROLS]; /* it does where a space does */
	struct trial_count by_space[CONTROLS]; /* a space does where it does */
	struct spacing spacing;
};

static bool count(struct trial_count *tally, bool accepted)
{
	tally->tried++;
	tally->accepted += accepted;
	return accepted;
}

static bool nearly_always(struct trial_count tally)
{
	return tally.accepted * 20 >= tally.tried * 19;
}

static bool takes_byte(struct spacing_survey *study, struct slot around, uint8_t byte)
{
	return slot_accepts(study->query, around, (struct bytes){ &byte, 1 });
}

static uint8_t kind_of(uint8_t byte)
{
	return is_name_byte(byte) ? 'a' : is_digit(byte) ? '0' : byte;
}

/* Each kind of place counts once, so that many numbers or escapes cannot outvote the rest. */
static void study_joint(struct spacing_survey *study, struct bytes example, size_t at)
{
	struct slot around = slot_around(example, at, at);
	uint8_t kinds[] = { kind_of(example.data[at - 1]), kind_of(example.data[at]) };
	uint64_t key = bytes_hash((struct bytes){ kinds, 2 }, 0);
	if (hash_map_find(&study->joints, key) || kinds[0] == '\\' ||
	    slot_accepts(study->query, around, JUNK))
		return;
	hash_map_add(&study->joints, key);
	if (!count(&study->space, takes_byte(study, around, ' ')))
		return;
	for (uint8_t i = 0; i < CONTROLS; i++) {
		count(&study->as_space[i], takes_byte(study, around, i));
		if (example.data[at] == i)
			count(&study->by_space[i],
			      takes_byte(study, slot_around(example, at, at + 1), ' '));
	}
	if (study->spacing.gap_count < SPACING_MAX_GAPS &&
	    !query_accepts(study->query, around.before) &&
	    !memchr(example.data, '\n', example.size))
		study->spacing.gaps[study->spacing.gap_count++] = around;
}

static void study_example(struct spacing_survey *study, struct bytes example)
{
	struct slot end = { .before = example };
	count(&study->leading, takes_byte(study, (struct slot){ .after = example }, ' '));
	count(&study->trailing, takes_byte(study, end, ' '));
	count(&study->tail, slot_accepts(study->query, end, CLOSING_JUNK));
	for (size_t at = 1; at < example.size; at++)
		if (may_part(example.data[at - 1], example.data[at]))
			study_joint(study, example, at);
}

struct spacing spacing_learn(struct query *query, const struct bytes_list *examples)
{
	struct spacing_survey study = { .query = query };
	/* An even spread, since the very shortest are much alike. */
	size_t usable = 0;
	while (usable < examples->count && examples->items[usable].size <= MAX_EXAMPLE_BYTES)
		usable++;
	for (size_t i = 0; i < usable; i += 1 + usable / MAX_EXAMPLES)
		study_example(&study, examples->items[i]);
	hash_map_finish(&study.joints);

	struct spacing spacing = study.spacing;
	spacing.free = study.space.accepted > 0 && study.space.accepted * 3 >= study.space.tried;
	spacing.ignores_tail = study.tail.accepted * 2 > study.tail.tried;
	if (!spacing.free)
		return spacing;
	spacing.leading = study.leading.accepted * 2 > study.leading.tried;
	spacing.trailing = nearly_always(study.trailing);
	byte_set_add(&spacing.blanks, ' ');
	for (uint8_t i = 0; i < CONTROLS; i++)
		if (nearly_always(study.as_space[i]) && nearly_always(study.by_space[i]))
			byte_set_add(&spacing.blanks, i);
	return spacing;
}
