/* openers.c: find text that switches parsing on. A template language passes over everything outside
 * its own tags, so no probe shows how it rejects. */
#include "adapters/infer/study.h"
#include "base/ascii.h"

#define MAX_WORDS_TRIED 384
#define MAX_OPENER_BYTES 12
#define GARBAGE bytes_of_string(" ) ) ] ] } } , , = =\n) ) ] ]\n")

static bool looks_like_a_tag(struct bytes word)
{
	return word.size <= MAX_OPENER_BYTES && is_punctuation(word.data[0]) &&
	       !is_quote(word.data[0]) && word.data[0] != '-' &&
	       (is_letter(word.data[word.size - 1]) || word.size == 2);
}

static void add_guess(struct bytes_list *guesses, struct bytes tag)
{
	struct buffer line = { 0 };
	buffer_append(&line, tag);
	buffer_append_byte(&line, '\n');
	bytes_list_add(guesses, buffer_view(&line));
	buffer_finish(&line);
}

static void list_guesses(const struct bytes_list *words, struct bytes_list *guesses)
{
	for (size_t i = 0; i < words->count && guesses->count < MAX_WORDS_TRIED; i++)
		if (looks_like_a_tag(words->items[i]))
			add_guess(guesses, words->items[i]);
	for (const char *first = "<{[$#@%"; *first; first++)
		for (const char *second = "?%#{([!@"; *second; second++)
			add_guess(guesses,
			          (struct bytes){ (uint8_t[]){ (uint8_t)*first, (uint8_t)*second },
			                          2 });
}

static const struct note *ask(struct study *study, struct bytes opener, struct bytes tail)
{
	return notebook_ask(&study->notebook, opener, tail, RUN_PLAIN);
}

static bool is_refused(struct study *study, const struct note *note)
{
	return study_rejects(study, note) || is_complaint(note->response.err);
}

static bool respond_alike(const struct note *one, const struct note *other)
{
	return one->response.code == other->response.code &&
	       bytes_equal(one->response.out, other->response.out) &&
	       bytes_equal(one->response.err, other->response.err);
}

void find_opener(struct study *study, const struct bytes_list *words, struct buffer *opener)
{
	struct bytes_list guesses = { 0 };
	list_guesses(words, &guesses);
	for (size_t i = 0; i < guesses.count; i++)
		ask(study, guesses.items[i], GARBAGE);
	notebook_run(&study->notebook);
	for (size_t i = 0; i < guesses.count; i++) {
		struct bytes guess = guesses.items[i];
		const struct note *spoiled = ask(study, guess, GARBAGE);
		if (!is_refused(study, spoiled))
			continue;
		/* The complaint must be about the garbage, and not about the guess. */
		const struct note *bare = ask(study, guess, (struct bytes){ 0 });
		notebook_run(&study->notebook);
		bool is_whole = !is_refused(study, bare);
		if (is_whole || (opener->size == 0 && !respond_alike(bare, spoiled))) {
			opener->size = 0;
			buffer_append(opener, guess);
		}
		if (is_whole)
			break;
	}
	bytes_list_finish(&guesses);
}
