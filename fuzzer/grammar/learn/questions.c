#include "grammar/learn/questions.h"

#include <stdlib.h>

#include "base/alloc.h"

#define BATCH 256
#define MAX_KNOWN ((size_t)2 << 20) /* 64 MiB */

/* Questions that the target has yet to see. */
struct unknowns {
	struct bytes texts[BATCH];
	uint8_t *answers[BATCH];
	size_t count;
};

void questions_finish(struct questions *questions)
{
	hash_map_finish(&questions->known);
	buffer_finish(&questions->texts);
	buffer_finish(&questions->answers);
	free(questions->ends);
}

void questions_add(struct questions *questions, const struct bytes *parts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_append(&questions->texts, parts[i]);
	questions->ends = alloc_reserve(questions->ends, &questions->capacity, questions->count + 1,
	                                sizeof *questions->ends);
	questions->ends[questions->count++] = questions->texts.size;
}

void questions_add_within(struct questions *questions, struct surroundings around,
                          struct bytes text)
{
	questions_add(questions, (struct bytes[]){ around.left, text, around.right }, 3);
}

static void settle(struct questions *questions, struct unknowns *unknowns)
{
	struct verdict verdicts[BATCH];
	struct validator validator = questions->validator;
	size_t count = unknowns->count;
	unknowns->count = 0;
	if (count == 0 || questions->over)
		return;
	questions->over = !validator.validate(validator.context, unknowns->texts, count, verdicts);
	if (questions->known.count + count >= MAX_KNOWN)
		hash_map_finish(&questions->known);
	for (size_t i = 0; i < count && !questions->over; i++) {
		enum answer answer = verdicts[i].kind == VERDICT_COMPLETE     ? ANSWER_YES
		                     : verdicts[i].kind == VERDICT_INCOMPLETE ? ANSWER_NOT_YET
		                                                              : ANSWER_NO;
		*unknowns->answers[i] = (uint8_t)answer;
		*hash_map_at(&questions->known, bytes_hash(unknowns->texts[i], 0)) = answer;
	}
}

static void look_up(struct questions *questions, struct unknowns *unknowns, struct bytes text,
                    uint8_t *answer)
{
	const uint64_t *known = hash_map_find(&questions->known, bytes_hash(text, 0));
	*answer = known ? (uint8_t)*known : ANSWER_NO;
	if (known)
		return;
	unknowns->texts[unknowns->count] = text;
	unknowns->answers[unknowns->count++] = answer;
	if (unknowns->count == BATCH)
		settle(questions, unknowns);
}

const uint8_t *questions_ask(struct questions *questions)
{
	struct unknowns unknowns;
	unknowns.count = 0;
	buffer_reserve(&questions->answers, questions->count + 1);
	for (size_t i = 0; i < questions->count; i++)
		look_up(questions, &unknowns,
		        bytes_slice(buffer_view(&questions->texts), i ? questions->ends[i - 1] : 0,
		                    questions->ends[i]),
		        &questions->answers.data[i]);
	settle(questions, &unknowns);
	questions->count = questions->texts.size = 0;
	return questions->answers.data;
}

bool questions_accept(struct questions *questions, struct bytes text)
{
	struct unknowns unknowns;
	unknowns.count = 0;
	uint8_t answer;
	look_up(questions, &unknowns, text, &answer);
	settle(questions, &unknowns);
	return answer == ANSWER_YES;
}

bool questions_accept_within(struct questions *questions, struct surroundings around,
                             struct bytes text)
{
	struct buffer whole = { 0 };
	buffer_append(&whole, around.left);
	buffer_append(&whole, text);
	buffer_append(&whole, around.right);
	bool accepted = questions_accept(questions, buffer_view(&whole));
	buffer_finish(&whole);
	return accepted;
}
