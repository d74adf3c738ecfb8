/* guess.c: look for kinds of token that no input has shown. */
#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"

#define MAX_WORD_BYTES 16
#define MAX_BRANCHES                                                                \
	3 /* more bytes than this after a part of a word mean that it is no keyword \
	   */

/* What may follow a mark, as in $a, #111 or 1.1. A letter that is also a hex digit serves twice. */
static const char *const bodies[] = {
	"a", "A", "1", "aa", "11", "aaa", "111", "1111", "111111", "11111111",
};
static const char *const heads[] = { "", "1", "a" };

/* The text around a hole, with the blanks that part it from what goes there. */
static struct surroundings spell_place(const struct lexicon *lexicon, const struct place *place,
                                       struct buffer *left, struct buffer *right)
{
	lexicon_spell(lexicon, &place->left, left);
	if (place->left.count > 0 ? lexicon->spacing.free : lexicon->spacing.leading)
		buffer_append_byte(left, ' ');
	if (place->right.count > 0 && lexicon->spacing.free)
		buffer_append_byte(right, ' ');
	lexicon_spell(lexicon, &place->right, right);
	return (struct surroundings){ buffer_view(left), buffer_view(right) };
}

static void add_guesses(char mark, struct bytes_list *guesses)
{
	struct buffer guess = { 0 };
	for (size_t i = 0; i < COUNT_OF(bodies); i++) {
		for (size_t k = 0; k < COUNT_OF(heads); k++) {
			guess.size = 0;
			buffer_append_format(&guess, "%s%c%s", heads[k], mark, bodies[i]);
			if (k == 0 || !bodies[i][1])
				bytes_list_add(guesses, buffer_view(&guess));
		}
	}
	bytes_list_add(guesses,
	               (struct bytes){ (uint8_t[]){ (uint8_t)mark, 'a', (uint8_t)mark }, 3 });
	for (uint8_t second = '!'; second <= '~'; second++)
		if (is_punctuation(second))
			bytes_list_add(guesses,
			               (struct bytes){ (uint8_t[]){ (uint8_t)mark, second }, 2 });
	bytes_list_add(guesses, (struct bytes){ (uint8_t[]){ (uint8_t)mark }, 1 });
	buffer_finish(&guess);
}

void syntax_guess_tokens(struct syntax *syntax, size_t hole, struct bytes_list *inputs)
{
	struct lexicon *lexicon = syntax->lexicon;
	struct bytes_list guesses = { 0 };
	struct buffer left = { 0 }, right = { 0 }, text = { 0 };
	struct surroundings around =
		spell_place(lexicon, &syntax->sketch->holes[hole].place, &left, &right);
	for (char mark = '!'; mark <= '~'; mark++)
		if (!is_word_byte((uint8_t)mark) || strchr("_0Aa", mark))
			add_guesses(mark, &guesses);
	for (size_t i = 0; i < guesses.count; i++)
		questions_add_within(lexicon->questions, around, guesses.items[i]);
	const uint8_t *answers = questions_ask(lexicon->questions);
	for (size_t i = 0; i < guesses.count; i++) {
		if (answers[i] != ANSWER_YES)
			continue;
		text.size = 0;
		buffer_append(&text, around.left);
		buffer_append(&text, guesses.items[i]);
		buffer_append(&text, around.right);
		bytes_list_add(inputs, buffer_view(&text));
	}
	bytes_list_finish(&guesses);
	buffer_finish(&left);
	buffer_finish(&right);
	buffer_finish(&text);
}

/* The bytes that the target does not reject after a text. */
static size_t find_next_bytes(struct questions *questions, struct bytes text, uint8_t *next)
{
	for (uint8_t byte = '!'; byte <= '~'; byte++)
		questions_add(questions, (struct bytes[]){ text, { &byte, 1 } }, 2);
	const uint8_t *answers = questions_ask(questions);
	size_t count = 0;
	for (uint8_t byte = '!'; byte <= '~'; byte++)
		if (*answers++ != ANSWER_NO)
			next[count++] = byte;
	return count;
}

/* Follows the one or few ways in which a word at the end of the text can go on. */
static void spell_on(struct questions *questions, struct buffer *text, size_t start,
                     struct bytes_list *tokens)
{
	buffer_append_byte(text, ' ');
	questions_add(questions, (struct bytes[]){ buffer_view(text) }, 1);
	text->size--;
	if (*questions_ask(questions) != ANSWER_NO) {
		bytes_list_add(tokens, bytes_slice(buffer_view(text), start, text->size));
		return;
	}
	uint8_t next[BYTE_VALUES];
	size_t count = find_next_bytes(questions, buffer_view(text), next);
	for (size_t i = 0;
	     i < count && count <= MAX_BRANCHES && text->size - start < MAX_WORD_BYTES; i++) {
		buffer_append_byte(text, next[i]);
		spell_on(questions, text, start, tokens);
		text->size--;
	}
}

void syntax_spell_keywords(struct syntax *syntax, const struct phrase *prefix,
                           struct bytes_list *tokens)
{
	struct questions *questions = syntax->lexicon->questions;
	struct buffer text = { 0 }, unused = { 0 };
	spell_place(syntax->lexicon, &(struct place){ .left = *prefix }, &text, &unused);
	size_t start = text.size;
	uint8_t firsts[BYTE_VALUES], seconds[BYTE_VALUES];
	size_t count = find_next_bytes(questions, buffer_view(&text), firsts);
	for (size_t i = 0; i < count && count < '~' - '!'; i++) {
		text.size = start;
		buffer_append_byte(&text, firsts[i]);
		/* A letter may be a name by itself, and still start a keyword. */
		size_t ways = is_letter(firsts[i])
		                      ? find_next_bytes(questions, buffer_view(&text), seconds)
		                      : 0;
		size_t letters = 0;
		for (size_t k = 0; k < ways; k++)
			if (is_letter(seconds[k]))
				seconds[letters++] = seconds[k];
		for (size_t k = 0; k < letters && letters <= MAX_BRANCHES; k++) {
			text.size = start + 1;
			buffer_append_byte(&text, seconds[k]);
			spell_on(questions, &text, start, tokens);
		}
	}
	buffer_finish(&text);
}
