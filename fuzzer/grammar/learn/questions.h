/* questions.h: ask the target in batches, and remember its answers. */
#pragma once
#include "base/hash_map.h"
#include "base/verdict.h"

enum answer {
	ANSWER_NO,      /* incorrect, a crash or a hang */
	ANSWER_NOT_YET, /* incomplete */
	ANSWER_YES,
};

/* Set the validator and leave the rest zero. */
struct questions {
	struct validator validator;
	/* The validator has ended the work. From then on a "no" may be false: change nothing on
	 * the strength of it. */
	bool over;
	struct hash_map known;
	struct buffer texts; /* of the questions that wait, end to end */
	size_t *ends;
	size_t count;
	size_t capacity;
	struct buffer answers;
};

/* The bytes on either side of something in a valid input. */
struct surroundings {
	struct bytes left, right;
};

void questions_finish(struct questions *questions);

/* Queues the text that is made of these parts. */
void questions_add(struct questions *questions, const struct bytes *parts, size_t count);

/* Queues a text in its surroundings. */
void questions_add_within(struct questions *questions, struct surroundings around,
                          struct bytes text);

/* Answers what was queued, in order, each as an enum answer. Valid until the next call. */
const uint8_t *questions_ask(struct questions *questions);

/* Asks about one text at once, and leaves the queue and its answers alone. */
bool questions_accept(struct questions *questions, struct bytes text);
bool questions_accept_within(struct questions *questions, struct surroundings around,
                             struct bytes text);

static inline struct surroundings surroundings_of(struct bytes whole, size_t start, size_t end)
{
	return (struct surroundings){ bytes_slice(whole, 0, start),
		                      bytes_slice(whole, end, whole.size) };
}
