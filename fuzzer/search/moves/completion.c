#include "search/moves/completion.h"

#include "search/knowledge/endings.h"
#include "search/knowledge/inspect.h"

#define TRIMMING_ROUNDS 4
#define LONGEST_TRIM 3 /* tokens */

static size_t first_token_from(const struct sample *sample, size_t offset)
{
	size_t first = 0;
	while (first < sample->count && sample->tokens[first].start < offset)
		first++;
	return first;
}

/* Drops one run of tokens after the first `fixed` bytes, if the text stays valid without it. */
static bool trim_once(struct knowledge *knowledge, struct buffer *text, size_t fixed)
{
	struct reading reading;
	reading_init(&reading, &knowledge->vocabulary, buffer_view(text), 0);
	const struct sample *sample = &reading.sample;
	struct slate slate = { 0 };
	size_t first = first_token_from(sample, fixed);
	for (size_t size = LONGEST_TRIM; size > 0; size--) {
		for (size_t start = first; start + size <= sample->count; start++) {
			if (!sample_is_balanced(&knowledge->vocabulary, sample, start,
			                        start + size))
				continue;
			slate_write(&slate, sample_span(sample, 0, start));
			vocabulary_join(&knowledge->vocabulary, &slate,
			                sample_rest(sample, start + size));
			slate_end(&slate, 0);
		}
	}
	asker_ask(&knowledge->asker, &slate);
	size_t found = 0;
	while (found < slate.count && !is_valid(slate_answer(&slate, found)))
		found++;
	bool trimmed = found < slate.count;
	if (trimmed) {
		text->size = 0;
		buffer_append(text, slate_text(&slate, found));
	}
	slate_finish(&slate);
	return trimmed;
}

void completion_learn(struct knowledge *knowledge, struct buffer *text, size_t fixed,
                      bool may_wander)
{
	for (size_t round = 0; round < TRIMMING_ROUNDS && may_wander; round++)
		if (!trim_once(knowledge, text, fixed))
			break;
	struct reading reading;
	reading_init(&reading, &knowledge->vocabulary, buffer_view(text), 0);
	const struct sample *sample = &reading.sample;
	size_t first = first_token_from(sample, fixed);
	struct context context = { 0 };
	for (size_t i = 0; i < sample->count; i++) {
		if (i >= first) {
			struct answer answer = asker_recall(&knowledge->asker,
			                                    sample_span(sample, 0, i), NO_BYTES);
			struct model_view view =
				model_view(&knowledge->model, &context, answer.signature);
			model_note_needed(&view, sample->tokens[i].symbol);
			endings_learn(knowledge, &view, sample, i);
		}
		context_advance(&context, &knowledge->vocabulary, sample->tokens[i].symbol);
	}
}
