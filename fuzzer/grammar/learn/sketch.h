/* sketch.h: the syntax as it is learned, in terms of tokens.
 *
 * A form is a token, or a row of holes. Each hole has a set of forms that fit into it, and the root
 * is a hole too. So a sketch is a table of holes against forms, and every cell of it can be tested:
 * put the form's shortest phrase at the hole's place in a known sentence, and ask. Holes with equal
 * columns become one nonterminal in the end, so nothing is ever merged on a guess. */
#pragma once
#include "base/rng.h"
#include "grammar/learn/phrase.h"

#define SKETCH_MAX_FORMS 1024
#define SKETCH_MAX_HOLES 2048
#define SKETCH_ROOT 0
#define NO_FORM SKETCH_MAX_FORMS
#define NO_CELL ((struct cell){ SKETCH_ROOT, NO_FORM })
#define HOLE_SET_WORDS (SKETCH_MAX_HOLES / 64)

struct hole_set {
	uint64_t words[HOLE_SET_WORDS];
};

struct form {
	struct phrase phrase;        /* what it gives with the usual form in each hole */
	struct place home;           /* where that is valid; empty for a token */
	size_t first_hole, end_hole; /* it has none if it is a token, and otherwise at least 2 */
	struct hole_set fits;        /* its row of the table */
};

struct hole {
	size_t owner; /* the form that it is part of; nothing for the root */
	size_t usual; /* the form that it held in the owner's first sentence, and always takes */
	struct place place;
	uint16_t fillers[SKETCH_MAX_FORMS]; /* its column of the table */
	size_t filler_count;
	uint64_t signature; /* equal for equal columns */
};

struct cell {
	size_t hole, form;
};

/* All zeros is an empty list. Release `items` with free. */
struct cells {
	struct cell *items;
	size_t count;
	size_t capacity;
};

struct sketch {
	struct form forms[SKETCH_MAX_FORMS];
	size_t form_count;
	struct hole holes[SKETCH_MAX_HOLES];
	size_t hole_count;
	struct hole_set first_holes, last_holes; /* of their forms */
	size_t token_forms[UINT8_MAX + 1];       /* by token */
	size_t token_count;
};

static inline bool hole_set_has(const struct hole_set *set, size_t hole)
{
	return set->words[hole / 64] >> (hole % 64) & 1;
}

static inline void hole_set_add(struct hole_set *set, size_t hole)
{
	set->words[hole / 64] |= UINT64_C(1) << (hole % 64);
}

static inline bool sketch_has(const struct sketch *sketch, struct cell cell)
{
	return hole_set_has(&sketch->forms[cell.form].fits, cell.hole);
}

/* Whether the cell must stay, because the owner's own phrase is made with it. */
static inline bool sketch_is_usual(const struct sketch *sketch, struct cell cell)
{
	return cell.hole != SKETCH_ROOT && sketch->holes[cell.hole].usual == cell.form;
}

static inline bool form_is_token(const struct form *form)
{
	return form->end_hole == 0;
}

/* How many holes it fits. */
size_t form_count_holes(const struct form *form);

void cells_add(struct cells *list, struct cell cell);

/* Has only the root. Release with free. */
struct sketch *sketch_create(void);

/* Adds the form of the next token, which fits nowhere yet. False if the sketch is full. */
bool sketch_add_token(struct sketch *sketch);

/* Adds a form with a hole for each part, which fits nowhere yet. False if the sketch is full. */
bool sketch_add_form(struct sketch *sketch, const struct place *home, const size_t *parts,
                     size_t count);

void sketch_set(struct sketch *sketch, struct cell cell, bool fits);

/* The form with exactly this phrase, or NO_FORM. */
size_t sketch_find(const struct sketch *sketch, const struct phrase *phrase);

/* The phrase of a hole's owner, with `filling` in that hole, and using a cell of another. */
struct phrase sketch_fill(const struct sketch *sketch, size_t hole, const struct phrase *filling,
                          struct cell beside);

/* The shortest sentence that uses a cell. */
struct phrase sketch_sentence(const struct sketch *sketch, struct cell cell);

/* The first hole that has the same fillers. */
size_t sketch_first_alike(const struct sketch *sketch, size_t hole);

/* Cuts a phrase into the fewest known forms, preferring those that fit the most holes. */
size_t sketch_cut(const struct sketch *sketch, const struct phrase *phrase, size_t *parts);
