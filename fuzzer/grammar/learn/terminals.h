/* terminals.h: the tokens of a language, and the way between texts and sentences of tokens. */
#pragma once
#include "grammar/learn/phrase.h"
#include "grammar/learn/token_class.h"

#define TERMINALS_MAX_TOKENS 255 /* so a set of tokens is a byte_set, with one to spare */
#define TERMINALS_MAX_COMMENTS 6

struct terminal {
	struct buffer text;       /* the spelling that stands for it in every question */
	struct token_class *kind; /* NULL if it has no other */
	bool any_case;            /* for a keyword */
	/* The token that is to stand for it wherever that is valid too; mostly itself. For a
	 * keyword that is not reserved, it is the name. See also scope.c. */
	uint8_t twin;
};

/* Set the first three members and leave the rest zero. Tokens are numbered as they come. */
struct terminals {
	struct query *query;
	struct rng *rng;
	struct spacing spacing;
	struct terminal tokens[TERMINALS_MAX_TOKENS];
	size_t count;
	struct token_class *comments[TERMINALS_MAX_COMMENTS];
	size_t comment_count;
	struct batch batch;
	struct buffer left, right; /* see terminals_spell_place */
};

void terminals_finish(struct terminals *terminals);

/* Takes over the class, which may be NULL. False if there is no room. */
bool terminals_add(struct terminals *terminals, struct bytes text, struct token_class *kind);

/* The size of the longest token that starts the text, or 0. A keyword wins a tie, then a part
 * of a class, and then the earlier class. */
size_t terminals_match(const struct terminals *terminals, struct bytes text, size_t *token);

/* The size of the blank or the comment that starts the text, or 0. */
size_t terminals_match_blank(const struct terminals *terminals, struct bytes text);

/* False if some part of the text is no token. The sentence may turn out too long. */
bool terminals_split(const struct terminals *terminals, struct bytes text, struct phrase *sentence);

/* Appends the tokens as they stand in questions, with a space between them if that is free. One
 * comes first too if it may, since some texts are special at the very start. Names differ, so that
 * none is declared twice. */
void terminals_spell(const struct terminals *terminals, const struct phrase *phrase,
                     struct buffer *text);

/* The text around a place, with the blanks that part it from what goes there. Valid until the next
 * call. */
struct slot terminals_spell_place(struct terminals *terminals, const struct place *place);

/* Empties each sentence that is too long or is rejected, and returns how many are rejected. One
 * that the target accepts only because it ignores the last token is among those. */
size_t terminals_test(struct terminals *terminals, struct phrases *sentences);

/* The share that is not rejected, rounded down. Frees the items of the list. */
size_t terminals_percent_valid(struct terminals *terminals, struct phrases *sentences);

bool terminals_accepts(struct terminals *terminals, const struct phrase *sentence);

/* Gives the token a class for its twin, if it is one of that class in nearly all the sentences. */
void terminals_find_twin(struct terminals *terminals, size_t token,
                         const struct phrases *sentences);

/* Puts twins for tokens wherever the sentence stays valid. True if it did anywhere. */
bool terminals_use_twins(struct terminals *terminals, struct phrase *sentence);
