/* guess.c: look for kinds of token that no input has shown. */

#include "grammar/learn/syntax.h"
#include "grammar/learn/tokenise.h"
#include "lexicon/priors.h"

#define MAX_WORDS 1000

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

/* Tries one or two marks as the opener of a comment, with each likely closer. */
static void add_comments(struct slot gap, struct bytes mark, struct batch *batch)
{
	for (size_t second = 0; second <= prior_count(PRIOR_MARKS); second++) {
		struct snippet opener = snippet_of(bytes_of_string(" "));
		struct bytes_list closers = { 0 };
		snippet_append(&opener, mark);
		snippet_append(&opener, second ? prior_at(PRIOR_MARKS, second - 1) : NO_BYTES);
		snippet_append_byte(&opener, ' ');
		list_closers(snippet_view(&opener), &closers);
		for (size_t i = 0; i < closers.count; i++) {
			batch_write(batch, gap.before);
			batch_add(batch, snippet_view(&opener), closers.items[i], gap.after, 0);
		}
		bytes_list_finish(&closers);
	}
}

void syntax_guess_tokens(struct syntax *syntax, size_t hole, const struct bytes_list *tokens,
                         struct bytes_list *inputs)
{
	struct terminals *terminals = syntax->terminals;
	struct batch batch = { 0 };
	struct slot slot = terminals_spell_place(terminals, &syntax->sketch->holes[hole].place);
	for (size_t i = 0; i < tokens->count; i++)
		slot_add(slot, tokens->items[i], &batch);
	for (uint8_t mark = '!'; is_graphic(mark); mark++) {
		if (!is_word_byte(mark) || strchr("_0Aa", mark))
			add_guesses(slot, (struct bytes){ &mark, 1 }, &batch);
		if (!is_word_byte(mark) && hole == SKETCH_ROOT && terminals->spacing.gap_count > 0)
			add_comments(terminals->spacing.gaps[0], (struct bytes){ &mark, 1 },
			             &batch);
	}
	query_ask(terminals->query, &batch);
	for (size_t i = 0; i < batch.count; i++)
		if (batch_is_valid(&batch, i))
			bytes_list_add(inputs, batch_text(&batch, i));
	batch_finish(&batch);
}

void syntax_guess_keywords(struct syntax *syntax, size_t form, const struct bytes_list *words)
{
	struct terminals *terminals = syntax->terminals;
	const struct form *own = &syntax->sketch->forms[form];
	struct place end = { .left = own->home.left };
	phrase_append(&end.left, &own->phrase);
	struct slot slot = { terminals_spell_place(terminals, &end).before, bytes_of_string(" ") };
	struct batch batch = { 0 };
	bool tells = !is_viable(query_ask_one(terminals->query, slot.before, NONSENSE, slot.after));
	for (size_t i = 0, token; tells && i < size_min(words->count, MAX_WORDS); i++)
		if (terminals_match(terminals, words->items[i], &token) < words->items[i].size)
			slot_add(slot, words->items[i], &batch);
	query_ask(terminals->query, &batch);
	for (size_t i = 0; i < batch.count; i++)
		if (is_viable(batch_answer(&batch, i)))
			tokenise_adopt(terminals, slot_piece(slot, &batch, i));
	batch_finish(&batch);
}
