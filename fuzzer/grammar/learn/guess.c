/* guess.c: look for kinds of token that no input has shown. */
#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"

#define MAX_BRANCHES 3
#define MAX_SPELLING_STEPS 32 /* from one first letter */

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
	for (uint8_t second = '!'; is_graphic(second); second++) {
		for (size_t k = 0; k < COUNT_OF(heads) && is_punctuation(second); k++) {
			guess.size = 0;
			buffer_append_format(&guess, "%s%c%c%s", heads[k], mark, second, heads[k]);
			bytes_list_add(guesses, buffer_view(&guess));
		}
	}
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
	for (char mark = '!'; is_graphic((uint8_t)mark); mark++)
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
	for (uint8_t byte = '!'; is_graphic(byte); byte++)
		questions_add(questions, (struct bytes[]){ text, { &byte, 1 } }, 2);
	const uint8_t *answers = questions_ask(questions);
	size_t count = 0;
	for (uint8_t byte = '!'; is_graphic(byte); byte++)
		if (*answers++ != ANSWER_NO)
			next[count++] = byte;
	return count;
}

static bool may_end(struct questions *questions, struct bytes text)
{
	questions_add(questions, (struct bytes[]){ text, bytes_of_string(" ") }, 2);
	return *questions_ask(questions) != ANSWER_NO;
}

/* The letters that may follow a text; none if there are too many for it to be part of a keyword. */
static size_t find_next_letters(struct questions *questions, struct bytes text, uint8_t *letters)
{
	size_t count = 0;
	for (size_t i = 0, bytes = find_next_bytes(questions, text, letters); i < bytes; i++)
		if (is_letter(letters[i]))
			letters[count++] = letters[i];
	return count <= MAX_BRANCHES ? count : 0;
}

/* Follows the few ways in which a word at the end of the text can go on. A single letter may be a
 * name by itself, and still start a keyword. */
static void spell_on(struct questions *questions, struct buffer *text, size_t start, size_t *steps,
                     struct bytes_list *tokens)
{
	if (text->size > start + 1 && may_end(questions, buffer_view(text))) {
		bytes_list_add(tokens, bytes_slice(buffer_view(text), start, text->size));
		return;
	}
	uint8_t letters[BYTE_VALUES];
	size_t count = find_next_letters(questions, buffer_view(text), letters);
	for (size_t i = 0; i < count && *steps < MAX_SPELLING_STEPS; i++) {
		++*steps;
		buffer_append_byte(text, letters[i]);
		spell_on(questions, text, start, steps, tokens);
		text->size--;
	}
}

void syntax_spell_keywords(struct syntax *syntax, const struct phrase *prefix,
                           struct bytes_list *tokens)
{
	struct questions *questions = syntax->lexicon->questions;
	struct buffer text = { 0 }, unused = { 0 };
	spell_place(syntax->lexicon, &(struct place){ .left = *prefix }, &text, &unused);
	uint8_t firsts[BYTE_VALUES];
	size_t start = text.size, count = find_next_bytes(questions, buffer_view(&text), firsts);
	/* A target that lets every byte follow is not saying. */
	for (size_t i = 0; i < count && count < '~' - '!'; i++) {
		text.size = start;
		buffer_append_byte(&text, firsts[i]);
		if (is_letter(firsts[i]))
			spell_on(questions, &text, start, &(size_t){ 0 }, tokens);
	}
	buffer_finish(&text);
	buffer_finish(&unused);
}
