/* token_class.h: a kind of token with many spellings, such as names, numbers or strings. It is
 * learned by trying spellings at one place in a valid input. */
#pragma once
#include "grammar/learn/automaton.h"
#include "grammar/learn/spacing.h"

enum class_family {
	CLASS_NAME,   /* starts with a letter */
	CLASS_NUMBER, /* starts with a digit, or with a sign or a point and has a digit */
	CLASS_MARKED, /* starts with its opener, as $name does */
	CLASS_QUOTED, /* starts with its opener, and takes garbage after that */
};

/* One token of a valid input. */
struct sighting {
	struct surroundings around;
	struct bytes text;
	/* If it takes garbage, the part of it before the first such place, and after the last. */
	struct bytes opener, closer;
};

struct token_class {
	struct automaton automaton;
	enum class_family family;
	struct buffer opener, left, right;
	struct bytes_list endings;
	struct questions *questions;
	bool spaced;                   /* as spacing's `free` */
	bool is_part;                  /* of another class */
	const struct automaton *bound; /* while it is learned, what it has to stay within */
};

/* NULL if nothing like the sighting could be learned. Borrows the questions. */
struct token_class *token_class_create(struct questions *questions, bool spaced,
                                       const struct sighting *sighting, struct rng *rng);

/* The part of a class that is accepted at a stricter place, where `sighting` is one of it. */
struct token_class *token_class_create_part(const struct token_class *whole,
                                            const struct sighting *sighting, struct rng *rng);

/* Accepts NULL. */
void token_class_destroy(struct token_class *kind);

/* Learns the class again so that it has this spelling too. False if that belongs elsewhere. */
bool token_class_widen(struct token_class *kind, const struct sighting *sighting, struct rng *rng);

/* Whether the target accepts a text at the place where the class was learned. */
bool token_class_admits(const struct token_class *kind, struct bytes text);
