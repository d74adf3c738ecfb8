#include "search/declarations.h"

#include "lexicon/lexer.h"
#include "lexicon/priors.h"

/* The text with a name that nothing declares in place of each of its own. */
static void write_renamed(const struct lexicon *lexicon, struct bytes text, struct buffer *renamed)
{
	for (size_t at = 0; at < text.size;) {
		struct lexeme lexeme = lex_one(lexicon, text, at);
		buffer_append(renamed,
		              is_name(lexeme.token) ? NONSENSE : lexeme_text(text, lexeme));
		at = lexeme.end;
	}
}

/* A valid input and a separator, or the part of one before a place where the text could start. */
static void write_front(const struct stage_context *context, struct bytes text, struct batch *batch)
{
	const struct seed_list *valid = &context->corpus->valid;
	struct bytes donor =
		buffer_view(&valid->items[rng_below(context->rng, valid->count)]->text);
	donor.size = donor.size < SNIPPET_MAX ? donor.size : 0;
	const uint8_t *start = donor.size ? memrchr(donor.data, text.data[0], donor.size) : NULL;
	if (start && start > donor.data && !is_word_byte(start[-1]) &&
	    rng_one_in(context->rng, 2)) {
		batch_write(batch, bytes_slice(donor, 0, (size_t)(start - donor.data)));
	} else if (donor.size > 0) {
		batch_write(batch, donor);
		lexicon_join(context->lexicon, &batch->text, batch->open,
		             prior_pick(PRIOR_SEPARATORS, context->rng));
	}
}

void seek_declaration(const struct stage_context *context, struct bytes text, size_t tries,
                      struct stage_results *results)
{
	struct batch batch = { 0 };
	struct buffer renamed = { 0 };
	write_renamed(context->lexicon, text, &renamed);
	struct answer own = query_ask_text(context->query, text);
	while (batch.count < tries && context->corpus->valid.count > 0 &&
	       !bytes_equal(text, buffer_view(&renamed))) {
		write_front(context, text, &batch);
		batch_add_text(&batch, text, 0);
	}
	query_explore(context->query, &batch);
	for (size_t i = 0; i < batch.count; i++) {
		struct answer answer = batch_answer(&batch, i);
		struct bytes whole = batch_text(&batch, i);
		struct bytes front = bytes_slice(whole, 0, whole.size - text.size);
		if (!is_viable(answer) || answer.signature == own.signature ||
		    !answers_alike(own, query_ask_one(context->query, front, buffer_view(&renamed),
		                                      NO_BYTES)))
			continue;
		ADD_RESULT(results, RESULT_ENDING, front, .key = ending_key(ENDING_IN_FRONT, 0));
		ADD_RESULT(results, RESULT_LEAD, whole, .is_strong = true);
	}
	buffer_finish(&renamed);
	batch_finish(&batch);
}
