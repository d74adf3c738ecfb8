/* speller.h: the rules that spell tokens and blanks, made as they are first needed. */
#pragma once
#include "grammar/cfg/grammar.h"
#include "grammar/learn/terminals.h"

/* Set the first three members and leave the rest zero. The grammar needs its root already. */
struct token_rules {
	const struct terminals *terminals;
	struct grammar *grammar;
	bool comment_may_lead; /* one may follow a token with no blank byte between them */
	struct symbol tokens[TERMINALS_MAX_TOKENS];
	struct symbol optional_blank, required_blank;
};

struct symbol speller_token(struct token_rules *speller, size_t token);

/* A run of blank bytes and comments. Needs free spacing. */
struct symbol speller_blank(struct token_rules *speller, bool required);
