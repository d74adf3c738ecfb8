/* lexicon.h: the tokens of a language, and the way between texts and sentences of tokens. */
#pragma once
#include "grammar/learn/phrase.h"
#include "grammar/learn/token_class.h"

#define LEXICON_MAX_TOKENS 255 /* so a set of tokens is a byte_set, with one to spare */
#define LEXICON_MAX_COMMENTS 6

struct lexeme {
	struct buffer text;       /* the spelling that stands for it in every question */
	struct token_class *kind; /* NULL if it has no other */
	struct buffer initials;   /* for a name: other first bytes that its text may have */
	bool any_case;            /* for a keyword */
};

/* Set the first three members and leave the rest zero. Tokens are numbered as they come. */
struct lexicon {
	struct questions *questions;
	struct rng *rng;
	struct spacing spacing;
	/* A sentence has one name throughout, as a language needs that makes names match or be
	 * declared. Otherwise its names differ, so that none is ever declared twice. */
	bool names_agree;
	struct bytes_list gaps; /* see spacing_learn */
	struct lexeme tokens[LEXICON_MAX_TOKENS];
	size_t count;
	struct token_class *comments[LEXICON_MAX_COMMENTS];
	size_t comment_count;
	struct buffer scratch;
	struct buffer answers;
};

void lexicon_finish(struct lexicon *lexicon);

/* Takes over the class, which may be NULL. False if the lexicon is full. */
bool lexicon_add(struct lexicon *lexicon, struct bytes text, struct token_class *kind);

/* The size of the longest token that starts the text, or 0. A keyword wins a tie, then a part
 * of a class, and then the earlier class. */
size_t lexicon_match(const struct lexicon *lexicon, struct bytes text, size_t *token);

/* The size of the blank or the comment that starts the text, or 0. */
size_t lexicon_match_blank(const struct lexicon *lexicon, struct bytes text);

/* False if some part of the text is no token. The sentence may turn out too long. */
bool lexicon_split(const struct lexicon *lexicon, struct bytes text, struct phrase *sentence);

/* Appends the tokens as they stand in questions, with a space between them if that is free.
 * One comes first too if it may, since some texts are special at the very start. */
void lexicon_spell(const struct lexicon *lexicon, const struct phrase *phrase, struct buffer *text);

/* Appends any one spelling of a token. */
void lexicon_spell_randomly(const struct lexicon *lexicon, size_t token, struct buffer *text);

/* Answers for each sentence, as questions_ask. One that the target accepts only because it ignores
 * the last token gets a no. Valid until the next call. */
const uint8_t *lexicon_ask(struct lexicon *lexicon, const struct phrases *sentences);

/* The same for one, leaving those answers alone. */
bool lexicon_accepts(struct lexicon *lexicon, const struct phrase *sentence);
