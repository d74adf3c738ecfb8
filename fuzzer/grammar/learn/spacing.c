#include "grammar/learn/spacing.h"

#include "base/alloc.h"

#define MAX_EXAMPLES 300
#define MAX_EXAMPLE_BYTES 60
#define MAX_GAPS 8
#define CONTROLS 32 /* the bytes below the space, any of which may be a blank too */

static const char *const garbage[] = { " ) ] , ; ) ", " ? ! = @ : " };

struct tally {
	unsigned tried, accepted;
};

struct study {
	struct questions *questions;
	struct hash_map joints; /* the kinds of place that have been tried */
	struct tally space, leading, trailing, tail;
	struct tally as_space[CONTROLS]; /* it does where a space does */
	struct tally by_space[CONTROLS]; /* a space does where it does */
	struct bytes_list *gaps;
};

static bool count(struct tally *tally, bool accepted)
{
	tally->tried++;
	tally->accepted += accepted;
	return accepted;
}

static bool nearly_always(struct tally tally)
{
	return tally.accepted * 20 >= tally.tried * 19;
}

bool spacing_is_hollow(struct questions *questions, struct surroundings around)
{
	for (size_t i = 0; i < COUNT_OF(garbage); i++)
		if (questions_accept_within(questions, around, bytes_of_string(garbage[i])))
			return true;
	return false;
}

static bool takes_byte(struct study *study, struct surroundings around, uint8_t byte)
{
	return questions_accept_within(study->questions, around, (struct bytes){ &byte, 1 });
}

static uint8_t kind_of(uint8_t byte)
{
	return is_name_byte(byte) ? 'a' : is_digit(byte) ? '0' : byte;
}

/* Each kind of place counts once, so that many numbers or escapes cannot outvote the rest. */
static void study_joint(struct study *study, struct bytes example, size_t at)
{
	struct surroundings around = surroundings_of(example, at, at);
	uint8_t kinds[] = { kind_of(example.data[at - 1]), kind_of(example.data[at]) };
	uint64_t key = bytes_hash((struct bytes){ kinds, 2 }, 0);
	if (hash_map_find(&study->joints, key) || kinds[0] == '\\' ||
	    spacing_is_hollow(study->questions, around))
		return;
	hash_map_add(&study->joints, key);
	if (!count(&study->space, takes_byte(study, around, ' ')))
		return;
	for (uint8_t i = 0; i < CONTROLS; i++) {
		count(&study->as_space[i], takes_byte(study, around, i));
		if (example.data[at] == i)
			count(&study->by_space[i],
			      takes_byte(study, surroundings_of(example, at, at + 1), ' '));
	}
	if (study->gaps->count < 2 * MAX_GAPS && !questions_accept(study->questions, around.left) &&
	    !memchr(example.data, '\n', example.size)) {
		bytes_list_add(study->gaps, around.left);
		bytes_list_add(study->gaps, around.right);
	}
}

static void study_example(struct study *study, struct bytes example)
{
	struct surroundings end = { .left = example };
	count(&study->leading, takes_byte(study, (struct surroundings){ .right = example }, ' '));
	count(&study->trailing, takes_byte(study, end, ' '));
	/* The line break would end a comment, and the quotes a string. */
	count(&study->tail, questions_accept_within(study->questions, end,
	                                            bytes_of_string("\n ) \" ) ' ] , ; ) ")));
	for (size_t at = 1; at < example.size; at++)
		if (may_part(example.data[at - 1], example.data[at]))
			study_joint(study, example, at);
}

struct spacing spacing_learn(struct questions *questions, const struct bytes_list *examples,
                             struct bytes_list *gaps)
{
	struct study study = { .questions = questions, .gaps = gaps };
	/* An even spread, since the very shortest are much alike. */
	size_t usable = 0;
	while (usable < examples->count && examples->items[usable].size <= MAX_EXAMPLE_BYTES)
		usable++;
	for (size_t i = 0; i < usable; i += 1 + usable / MAX_EXAMPLES)
		study_example(&study, examples->items[i]);
	hash_map_finish(&study.joints);

	struct spacing spacing = {
		.free = study.space.accepted > 0 && study.space.accepted * 3 >= study.space.tried,
		.ignores_tail = study.tail.accepted * 2 > study.tail.tried,
	};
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

static uint8_t mirrored(uint8_t byte)
{
	static const char openers[] = "([{<", closers[] = ")]}>";
	const char *opener = strchr(openers, byte);
	return opener ? (uint8_t)closers[opener - openers] : byte;
}

/* True if the comment is accepted, both with garbage in it and without. */
static bool try_comment(struct questions *questions, struct surroundings gap, struct bytes opener,
                        struct bytes closer, struct bytes_list *examples)
{
	struct buffer left = { 0 }, right = { 0 };
	buffer_append(&left, gap.left);
	buffer_append_byte(&left, ' ');
	buffer_append(&left, opener);
	buffer_append_byte(&left, ' ');
	buffer_append(&right, closer);
	buffer_append(&right, gap.right);
	bool found = spacing_is_hollow(
		questions, (struct surroundings){ buffer_view(&left), buffer_view(&right) });
	buffer_append(&left, buffer_view(&right));
	found = found && questions_accept(questions, buffer_view(&left));
	if (found)
		bytes_list_add(examples, buffer_view(&left));
	buffer_finish(&left);
	buffer_finish(&right);
	return found;
}

/* A comment runs to the end of the line, or to the mirror image of its opener. */
static bool try_opener(struct questions *questions, struct surroundings gap, struct bytes opener,
                       struct bytes_list *examples)
{
	uint8_t closer[] = { mirrored(opener.data[opener.size - 1]), mirrored(opener.data[0]) };
	return try_comment(questions, gap, opener, bytes_of_string("\n"), examples) ||
	       try_comment(questions, gap, opener, (struct bytes){ closer, opener.size }, examples);
}

void spacing_guess_comments(struct questions *questions, struct surroundings gap,
                            struct bytes_list *examples)
{
	for (uint8_t first = '!'; is_graphic(first); first++) {
		if (!is_punctuation(first) ||
		    try_opener(questions, gap, (struct bytes){ &first, 1 }, examples))
			continue;
		for (uint8_t second = '!'; is_graphic(second); second++)
			if (is_punctuation(second))
				try_opener(questions, gap,
				           (struct bytes){ (uint8_t[]){ first, second }, 2 },
				           examples);
	}
}
