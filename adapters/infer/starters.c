/* starters.c: find words that may begin an input. Where every input begins with a keyword, no probe
 * gets past the first token, and so none shows how the target tells one error from another. */
#include "adapters/infer/study.h"
#include "base/ascii.h"

#define MAX_WORDS_TRIED 1024
#define MAX_STARTER_BYTES 24
#define WORDS_AT_ONCE 128

/* Away from the first byte, so that a position which lags behind shows too. */
static const struct note *ask(struct study *study, struct bytes word)
{
	struct buffer head = { 0 };
	buffer_append_format(&head, "  %.*s", (int)word.size, (const char *)word.data);
	const struct note *note = notebook_ask(&study->notebook, buffer_view(&head),
	                                       bytes_of_string(" ) "), RUN_PLAIN);
	buffer_finish(&head);
	return note;
}

/* Whether the responses differ in more than their echoes of these words, which are of one size. */
static bool differ(const struct study *study, const struct note *note, struct bytes word,
                   const struct note *control, struct bytes control_word)
{
	struct buffer seen = { 0 }, usual = { 0 };
	bool different = note->response.end != control->response.end ||
	                 note->response.code != control->response.code;
	for (enum source stream = 0; stream < SOURCE_MESSAGE && !different; stream++) {
		study_masked(study, note, stream, &seen);
		study_masked(study, control, stream, &usual);
		for (size_t at = 0; at + word.size <= usual.size; at++)
			if (memcmp(usual.data + at, control_word.data, word.size) == 0)
				memcpy(usual.data + at, word.data, word.size);
		different = !bytes_equal(buffer_view(&seen), buffer_view(&usual));
	}
	buffer_finish(&seen);
	buffer_finish(&usual);
	return different;
}

static bool is_plain_word(struct bytes word)
{
	for (size_t i = 0; i < word.size; i++)
		if (!is_letter(word.data[i]))
			return false;
	return word.size >= 2 && word.size <= MAX_STARTER_BYTES;
}

void find_starters(struct study *study, const struct bytes_list *words, struct bytes_list *starters)
{
	static const char nonsense[MAX_STARTER_BYTES + 1] = "qzxjqvzkqzxjqvzkqzxjqvzk";
	size_t count = size_min(words->count, MAX_WORDS_TRIED);
	for (size_t first = 0; first < count && starters->count < MAX_STARTERS;
	     first += WORDS_AT_ONCE) {
		/* The first pass asks, and the second finds the answers in the notebook. */
		for (int pass = 0; pass < 2; pass++) {
			for (size_t i = first; i < size_min(first + WORDS_AT_ONCE, count); i++) {
				struct bytes word = words->items[i];
				if (!is_plain_word(word))
					continue;
				struct bytes control = { (const uint8_t *)nonsense, word.size };
				const struct note *note = ask(study, word),
						  *usual = ask(study, control);
				if (pass == 1 && starters->count < MAX_STARTERS &&
				    note->response.end == RUN_EXITED &&
				    differ(study, note, word, usual, control))
					bytes_list_add(starters, word);
			}
			notebook_run(&study->notebook);
		}
	}
}
