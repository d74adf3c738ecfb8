/* token_class.h: a kind of token with many spellings, such as names, numbers or strings. It is
 * learned by trying spellings at one place in a valid input. */
#pragma once
#include "grammar/learn/automaton.h"
#include "grammar/learn/spacing.h"

enum class_family {
	CLASS_NAME,   /* starts with a letter */
	CLASS_NUMBER, /* starts with a digit, or with a sign or a point and has a digit */
	CLASS_MARKED, /* starts with its opener, as $name does */
	CLASS_QUOTED, /* starts with its opener, and takes junk after that */
};

/* One token of a valid input. */
struct sighting {
	struct slot around;
	struct bytes text;
	/* If it takes junk, the part of it before the first such place, and after the last. */
	struct bytes opener, closer;
};

struct token_class {
	struct automaton automaton;
	enum class_family family;
	struct buffer opener, left, right;
	struct bytes_list endings;
	struct query *query;
	bool spaced;                     /* as spacing's `free` */
	const struct token_class *whole; /* the class that it is a part of, or NULL */
};

/* NULL if nothing like the sighting could be learned. Given a whole class, it is the part of that
 * which the sighting's place takes. Borrows the query and the whole. */
struct token_class *token_class_create(struct query *query, bool spaced,
                                       const struct token_class *whole,
                                       const struct sighting *sighting, struct rng *rng);

/* Accepts NULL. */
void token_class_destroy(struct token_class *kind);

/* Learns the class again so that it has this spelling too. False if that belongs elsewhere. */
bool token_class_widen(struct token_class *kind, const struct sighting *sighting, struct rng *rng);

/* The place where the class was learned. */
static inline struct slot token_class_home(const struct token_class *kind)
{
	return (struct slot){ buffer_view(&kind->left), buffer_view(&kind->right) };
}
