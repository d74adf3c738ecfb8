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

void syntax_guess_tokens(struct syntax *syntax, size_t hole, const struct bytes_list *tokens,
                         struct bytes_list *inputs)
{
	struct terminals *terminals = syntax->terminals;
	struct batch batch = { 0 };
	const struct hole *own = &syntax->sketch->holes[hole];
	struct place before = { own->place.left, syntax->sketch->forms[own->usual].phrase };
	phrase_append(&before.right, &own->place.right);
	struct slot slot = terminals_spell_place(terminals, &before);
	for (size_t i = 0; i < prior_count(PRIOR_MARKS); i++)
		slot_add(slot, prior_at(PRIOR_MARKS, i), &batch);
	slot = terminals_spell_place(terminals, &own->place);
	for (size_t i = 0; i < tokens->count; i++)
		slot_add(slot, tokens->items[i], &batch);
	bool is_new_kind = sketch_first_alike(syntax->sketch, hole) == hole;
	for (uint8_t mark = '!'; is_new_kind && is_graphic(mark); mark++)
		if (!is_word_byte(mark) || strchr("_0Aa", mark))
			add_guesses(slot, (struct bytes){ &mark, 1 }, &batch);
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
	bool tells = !query_is_viable(terminals->query, slot.before, NONSENSE, slot.after);
	for (size_t i = 0, token; tells && i < size_min(words->count, MAX_WORDS); i++)
		if (terminals_match(terminals, words->items[i], &token) < words->items[i].size)
			slot_add(slot, words->items[i], &batch);
	query_ask(terminals->query, &batch);
	for (size_t i = 0; i < batch.count; i++)
		if (is_viable(batch_answer(&batch, i)))
			tokenise_adopt(terminals, slot_piece(slot, &batch, i));
	batch_finish(&batch);
}
