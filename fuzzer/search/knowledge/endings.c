#include "search/knowledge/endings.h"

#include "base/alloc.h"

#define MAX_PIECES 8

void endings_learn(struct knowledge *knowledge, const struct model_view *view,
                   const struct sample *sample, size_t at)
{
	size_t end = at;
	for (int depth = 0; end < sample->count; end++) {
		depth += bracket_step(&knowledge->vocabulary, sample->tokens[end].symbol);
		if (depth < 0)
			break;
	}
	size_t start = at < end ? sample->tokens[at].start : 0;
	struct bytes tail =
		bytes_slice(sample->text, start, at < end ? sample->tokens[end - 1].end : 0);
	model_note_tail(view, tail, &knowledge->rng);
}

static struct bytes pick_tail(struct knowledge *knowledge, const struct model_view *view)
{
	static const char *const commonplaces[] = { "", "a", "1", "()", "(a)", "{}", ";", "\n" };
	struct rng *rng = &knowledge->rng;
	const struct snippet *tail = rng_one_in(rng, 5) ? NULL : model_pick_tail(view, rng);
	if (tail)
		return snippet_view(tail);
	/* What is missing may be a whole statement, or the end of one. */
	const struct corpus *corpus = &knowledge->corpus;
	if (corpus->exemplar_count > 0 && rng_one_in(rng, 2)) {
		const struct sample *sample = corpus_pick_exemplar(corpus, rng);
		return sample_rest(sample,
		                   rng_one_in(rng, 2) ? 0 : rng_below(rng, sample->count + 1));
	}
	return bytes_of_string(commonplaces[rng_below(rng, COUNT_OF(commonplaces))]);
}

static void write_piece(struct knowledge *knowledge, struct slate *slate, struct context *context,
                        struct bytes piece)
{
	struct token tokens[MAX_TOKENS];
	size_t count = lex(&knowledge->vocabulary, piece, tokens);
	for (size_t i = 0; i < count; i++)
		context_advance(context, &knowledge->vocabulary, tokens[i].symbol);
	vocabulary_join(&knowledge->vocabulary, slate, piece);
}

void endings_write(struct knowledge *knowledge, struct slate *slate, struct context context,
                   const struct model_view *view, const char *first_tail)
{
	struct model_view later;
	for (size_t piece = 0; piece < MAX_PIECES; piece++) {
		if (!first_tail && rng_one_in(&knowledge->rng, 24)) {
			write_piece(knowledge, slate, &context, bytes_of_string("("));
			write_piece(knowledge, slate, &context,
			            corpus_pick(&knowledge->corpus, &knowledge->vocabulary,
			                        &knowledge->rng)
			                    ->text);
			write_piece(knowledge, slate, &context, bytes_of_string(")"));
		} else
			write_piece(knowledge, slate, &context,
			            piece == 0 && first_tail ? bytes_of_string(first_tail)
			                                     : pick_tail(knowledge, view));
		/* A construct that is new may want two tails that are known. */
		if (first_tail || !rng_one_in(&knowledge->rng, 4)) {
			struct bytes opener =
				symbol_text(&knowledge->vocabulary, context.brackets[0].symbol);
			if (opener.size == 0)
				return;
			uint8_t closer = mirror_byte(opener.data[opener.size - 1]);
			write_piece(knowledge, slate, &context, (struct bytes){ &closer, 1 });
		}
		later = model_view(&knowledge->model, &context, 0);
		view = &later;
	}
}
