#include "search/plain.h"

#include "lexicon/lexer.h"
#include "lexicon/priors.h"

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

/* A keyword that stands for a name leaves the response to the prefix as it was. */
static bool is_only_name(struct query *query, struct bytes prefix, struct lexeme word)
{
	struct bytes before = bytes_slice(prefix, 0, word.start);
	return answers_alike(query_ask_one(query, before, lexeme_text(prefix, word), NO_BYTES),
	                     query_ask_one(query, before, NONSENSE, NO_BYTES));
}

void make_plain(struct query *query, const struct lexicon *lexicon, struct buffer *prefix,
                struct buffer *completion)
{
	struct lexeme lexemes[MAX_LEXEMES];
	for (size_t i = 0, count = lex(lexicon, buffer_view(prefix), lexemes); i < count; i++) {
		size_t token = lexemes[i].token;
		bool is_word = lexicon->tokens[token].kind == TOKEN_IS_WORD;
		struct bytes old = lexeme_text(buffer_view(prefix), lexemes[i]);
		struct bytes plain =
			token_text(lexicon, is_word || is_name(token) ? TOKEN_NAME : TOKEN_NUMBER);
		if (is_word ? !is_only_name(query, buffer_view(prefix), lexemes[i])
		            : (token > TOKEN_NUMBER &&
		               lexicon->tokens[token].kind != TOKEN_IS_QUOTED) ||
		                      bytes_equal(old, plain))
			continue;
		struct buffer changed[2] = { 0 };
		replace_all(lexicon, buffer_view(prefix), old, plain, &changed[0]);
		buffer_append(&changed[1], buffer_view(&changed[0]));
		replace_all(lexicon, buffer_view(completion), old, plain, &changed[1]);
		if (query_accepts(query, buffer_view(&changed[1]))) {
			buffer_set(prefix, buffer_view(&changed[0]));
			buffer_set(completion, bytes_from(buffer_view(&changed[1]), prefix->size));
			count = lex(lexicon, buffer_view(prefix), lexemes);
		}
		buffer_finish(&changed[0]);
		buffer_finish(&changed[1]);
	}
}
