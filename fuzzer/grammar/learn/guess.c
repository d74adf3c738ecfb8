/* guess.c: look for kinds of token that no input has shown. */

#include "grammar/learn/syntax.h"
#include "lexicon/priors.h"

static void add_guesses(struct slot slot, struct bytes mark, struct batch *batch)
{
	struct buffer piece = { 0 };
	for (size_t i = 0; i < prior_count(PRIOR_TOKEN_SHAPES); i++) {
		struct bytes shape = prior_at(PRIOR_TOKEN_SHAPES, i);
		size_t count = memchr(shape.data, 'O', shape.size) ? prior_count(PRIOR_MARKS) : 1;
		for (size_t other = 0; other < count; other++) {
			piece.size = 0;
			for (size_t at = 0; at < shape.size; at++)
				buffer_append(&piece, shape.data[at] == 'M' ? mark
				                      : shape.data[at] == 'O'
				                              ? prior_at(PRIOR_MARKS, other)
				                              : bytes_slice(shape, at, at + 1));
			slot_add(slot, buffer_view(&piece), batch);
		}
	}
	buffer_finish(&piece);
}

void syntax_guess_tokens(struct syntax *syntax, size_t hole, struct bytes_list *inputs)
{
	struct terminals *terminals = syntax->terminals;
	struct batch batch = { 0 };
	struct buffer left = { 0 }, right = { 0 };
	struct slot slot =
		terminals_spell_place(terminals, &syntax->sketch->holes[hole].place, &left, &right);
	for (uint8_t mark = '!'; is_graphic(mark); mark++)
		if (!is_word_byte(mark) || strchr("_0Aa", mark))
			add_guesses(slot, (struct bytes){ &mark, 1 }, &batch);
	query_ask(terminals->query, &batch);
	for (size_t i = 0; i < batch.count; i++)
		if (batch_is_valid(&batch, i))
			bytes_list_add(inputs, batch_text(&batch, i));
	batch_finish(&batch);
	buffer_finish(&left);
	buffer_finish(&right);
}
