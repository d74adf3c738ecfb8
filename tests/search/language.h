/* language.h: a parser for any small language, given its grammar. */
#pragma once
#include "base/verdict.h"

#define LANGUAGE_MAX_RULES 26
#define LANGUAGE_MAX_ITEMS 256

enum feedback {
	TELLS_POSITION,  /* the start of the wrong token, and what it expected, as a signature */
	TELLS_VIABILITY, /* incomplete or incorrect, and no more */
	TELLS_NOTHING,   /* every rejection looks incomplete */
};

/* Half a keyword is a name, and so usually incorrect, as in most real parsers. */
struct language {
	enum feedback feedback;
	const char *comment_opener; /* these two may be NULL */
	const char *comment_closer;
	const char *name_marks; /* punctuation that may go on a name; may be NULL */
	bool needs_spaces;      /* between any two tokens */
	char quote;             /* 0 if there are no strings */
	char escape;            /* followed by n, the quote, or u and four digits */
	/* A valid input with these three nested in this order crashes, if the first is not NULL. */
	const char *crash_path[3];
	const char *hang_word; /* a valid input with it hangs; may be NULL */

	char items[LANGUAGE_MAX_ITEMS][16];
	size_t item_count;
	/* The tokens that start with a byte are chained, each as its index plus one. */
	uint16_t first_token[256];
	uint16_t next_token[LANGUAGE_MAX_ITEMS];
	size_t rule_starts[LANGUAGE_MAX_RULES];
};

/* Rules end in a newline, and their items have spaces between them: "S = go N | stop\n". A capital
 * letter is a rule, with * or ? after it if wanted; S is the start. NAME, NUMBER and STRING are
 * what they say, and anything else is a token. The first alternative that matches is taken. */
void language_compile(struct language *language, const char *grammar);

/* For struct trial. */
struct verdict language_judge(const void *context, struct bytes input);

/* Whether the input holds the item's token outside strings and comments. */
bool language_uses(const struct language *language, struct bytes input, const char *token);

bool language_is_token(const char *item);
