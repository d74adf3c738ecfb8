/* priors.h: what many text languages have in common. These are only guesses, which the target has
 * to confirm; no other file of the search or the lexicon holds any syntax. */
#pragma once
#include "base/bytes.h"
#include "base/rng.h"

/* Text that no grammar accepts, so a target that does is not parsing it. */
#define JUNK bytes_of_string(" )))) ] ] ,,=;")
/* Likewise, even in a comment or a string that is left open. */
#define CLOSING_JUNK bytes_of_string("\n ) \" ) ' ] , ; ) ")
/* A word that means nothing in any language. */
#define NONSENSE bytes_of_string("qzjq")
#define SURE_BRACKETS 3 /* the first of PRIOR_BRACKETS, which are never operators or quotes */
#define USUAL_ESCAPE '\\'

enum prior {
	PRIOR_MARKS,       /* punctuation, in order of how often operators hold it */
	PRIOR_QUOTES,      /* that open and close a string, until the target shows otherwise */
	PRIOR_OPERATORS,   /* common ones, which are tried before all others */
	PRIOR_WORDS,       /* likewise: short words that join the parts of a construct */
	PRIOR_ENDINGS,     /* what may follow a keyword to make a statement of it */
	PRIOR_OPERANDS,    /* likewise, where T stands for a word that cannot start one */
	PRIOR_CLOSING,     /* tokens that mostly bring an input nearer its end */
	PRIOR_OPENING,     /* tokens that mostly do not, but that constructs often need */
	PRIOR_SEPARATORS,  /* of statements */
	PRIOR_LIST_JOINTS, /* between the names of a list */
	PRIOR_BRACKETS,    /* an opener and a closer, a byte each */
	PRIOR_PHRASES,     /* N stands for a name, V for a value, and T for any token */
	PRIOR_VALUES,
	PRIOR_NUMBERS,
	PRIOR_BOUNDARIES,   /* numbers at the edge of a type's range */
	PRIOR_NUMBER_MARKS, /* between or after digits */
	PRIOR_ESCAPES,      /* what may follow an escape byte */
	PRIOR_CHARACTERS,   /* that are special in text */
	PRIOR_FILE_MARKS,   /* that are special at the very start */
	PRIOR_TOKEN_SHAPES, /* M stands for any mark, and O for another */
	PRIOR_WORD_ENDS,    /* what may be missing from a name or a number */
	PRIOR_ESCAPE_ENDS,  /* and from an escape, or from a character in UTF-8 */
	PRIORS,
};

size_t prior_count(enum prior prior);
struct bytes prior_at(enum prior prior, size_t index);

bool prior_holds(enum prior prior, struct bytes text);

static inline struct bytes prior_pick(enum prior prior, struct rng *rng)
{
	return prior_at(prior, rng_below(rng, prior_count(prior)));
}

/* Whether the byte is one of the SURE_BRACKETS, on that side: 0 for an opener, 1 for a closer. */
bool is_bracket(uint8_t byte, size_t side);

/* The closing bracket for an opening one. Any other byte is its own mirror image. */
uint8_t mirror_byte(uint8_t byte);
