#include "search/plain.h"

#include "lexicon/lexer.h"

static void replace_all(const struct lexicon *lexicon, struct bytes text, struct bytes old,
                        struct bytes new, struct buffer *changed)
{
	for (size_t at = 0; at < text.size;) {
		struct bytes lexeme = lexeme_text(text, lex_one(lexicon, text, at));
		if (bytes_equal(lexeme, old))
			lexicon_join(lexicon, changed, 0, new);
		else
			buffer_append(changed, lexeme);
		at += lexeme.size;
	}
}

void make_plain(struct query *query, const struct lexicon *lexicon, struct buffer *prefix,
                struct buffer *completion, bool changes_prefix)
{
	struct lexeme lexemes[MAX_LEXEMES];
	const struct buffer *read = changes_prefix ? prefix : completion;
	for (size_t i = 0; i < lex(lexicon, buffer_view(read), lexemes); i++) {
		size_t token = lexemes[i].token;
		struct bytes old = lexeme_text(buffer_view(read), lexemes[i]);
		struct bytes plain =
			token_text(lexicon, is_name(token) ? TOKEN_NAME : TOKEN_NUMBER);
		if ((token > TOKEN_NUMBER && lexicon->tokens[token].kind != TOKEN_IS_QUOTED) ||
		    bytes_equal(old, plain))
			continue;
		struct buffer changed[2] = { 0 };
		replace_all(lexicon, buffer_view(prefix), changes_prefix ? old : NO_BYTES, plain,
		            &changed[0]);
		buffer_append(&changed[1], buffer_view(&changed[0]));
		replace_all(lexicon, buffer_view(completion), old, plain, &changed[1]);
		if (is_valid(query_ask_one(query, buffer_view(&changed[1]), NO_BYTES, NO_BYTES))) {
			prefix->size = completion->size = 0;
			buffer_append(prefix, buffer_view(&changed[0]));
			buffer_append(completion, bytes_slice(buffer_view(&changed[1]),
			                                      prefix->size, changed[1].size));
		}
		buffer_finish(&changed[0]);
		buffer_finish(&changed[1]);
	}
}
