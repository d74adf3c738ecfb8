#include "search/lead.h"

#include "lexicon/lexer.h"

/* A word that is valid as it stands, or that fares as a name does so far, may well be a name. */
static bool uses_keyword(const struct stage_context *context, struct bytes start, struct bytes text)
{
	struct lexeme word = last_lexeme(context->lexicon, start);
	struct snippet misspelled = misspell(context->lexicon, lexeme_text(start, word), 0);
	struct slot slot = slot_around(text, word.start, word.end);
	return text.size == start.size ||
	       test_essential(context->query, context->lexicon, slot, word.token) ||
	       answers_alike(query_ask_one(context->query, slot.before, snippet_view(&misspelled),
	                                   NO_BYTES),
	                     query_ask_text(context->query, start));
}

bool lead_is_finished(const struct stage_context *context, const struct lead *lead,
                      struct bytes text)
{
	return query_accepts(context->query, text) &&
	       (!lead->needs_keyword || uses_keyword(context, lead->slot.before, text));
}

bool lead_try(const struct stage_context *context, const struct lead *lead, struct batch *batch,
              struct buffer *completion)
{
	query_seek_valid(context->query, batch);
	for (size_t i = 0; i < batch->count; i++) {
		struct bytes text = batch_text(batch, i);
		if (batch_is_valid(batch, i) && lead_is_finished(context, lead, text)) {
			buffer_append(completion, bytes_from(text, lead->slot.before.size));
			return true;
		}
	}
	return false;
}
