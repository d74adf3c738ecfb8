/* scope.c: a scoped token is valid in some holes only because of something far above them, as
 * `this` needs a method. To learn that by counter-examples takes a copy of nearly every form. So
 * the sketch is learned with an ordinary twin for the token, and the copies are made at the end. */
#include <stdlib.h>

#include "base/alloc.h"
#include "grammar/learn/syntax.h"
#include "grammar/learn/tree.h"

#define DROPS_OF_A_SCOPED_TOKEN 5 /* from holes of different forms */
#define SAMPLES_PER_HOLE 48

/* Of the keywords that fit wherever this one does and in one more hole, that which fits least. */
static size_t find_twin(const struct syntax *syntax, size_t token, size_t hole)
{
	const struct sketch *sketch = syntax->sketch;
	const struct form *own = &sketch->forms[sketch->token_forms[token]];
	size_t twin = token, least = SIZE_MAX;
	for (size_t other = 0; other < sketch->token_count; other++) {
		const struct form *form = &sketch->forms[sketch->token_forms[other]];
		size_t missed = 0;
		for (size_t i = 0; i < HOLE_SET_WORDS; i++)
			missed += (size_t)__builtin_popcountll(own->fits.words[i] &
			                                       ~form->fits.words[i]);
		size_t distance = missed * SKETCH_MAX_HOLES + form_count_holes(form);
		if (other != token && hole_set_has(&form->fits, hole) && missed <= 2 &&
		    distance < least) {
			twin = other;
			least = distance;
		}
	}
	return twin;
}

void syntax_note_blame(struct syntax *syntax, struct cell cell)
{
	const struct form *form = &syntax->sketch->forms[cell.form];
	size_t token = form->phrase.tokens[0], owner = syntax->sketch->holes[cell.hole].owner;
	if (form->hole_count > 0 || syntax->terminals->tokens[token].kind ||
	    syntax->scope.is_known ||
	    !hash_map_add(&syntax->blames, mix_bits((owner + 1) << 8 | token)) ||
	    ++*hash_map_at(&syntax->blames, mix_bits(token)) < DROPS_OF_A_SCOPED_TOKEN)
		return;
	size_t twin = find_twin(syntax, token, cell.hole);
	if (twin != token) {
		syntax->scope = (struct scope){ true, (uint8_t)token, (uint8_t)twin };
		syntax->terminals->tokens[token].twin = (uint8_t)twin;
		syntax->is_stale = true;
	}
}

/* Whether the token is mostly accepted where its twin may stand, at or below a hole. */
static bool is_open(struct syntax *syntax, const struct sketch *sketch, size_t hole)
{
	struct phrases sentences = { 0 };
	size_t token = sketch->token_forms[syntax->scope.token];
	size_t twin = sketch->token_forms[syntax->scope.twin];
	for (size_t i = 0; i < SAMPLES_PER_HOLE; i++) {
		struct tree tree = tree_sample_below(sketch, hole, syntax->rng), trial;
		size_t node = 0;
		while (node < tree.count &&
		       !sketch_has(sketch, (struct cell){ tree.nodes[node].hole, twin }))
			node++;
		struct tree leaf = tree_of_cell(sketch, (struct cell){ hole, token });
		if (node < tree.count && tree_graft(sketch, &tree, node, &leaf, &trial))
			phrases_add(&sentences, tree_sentence(sketch, &trial));
	}
	return terminals_count_valid(syntax->terminals, &sentences) * 2 > sentences.count;
}

/* Below an open hole go the copies, and the token next to its twin. */
static void fill_copy(const struct syntax *syntax, struct sketch *sketch, size_t from, size_t to,
                      const size_t *copies)
{
	struct hole source = sketch->holes[from];
	for (size_t i = 0; i < source.filler_count; i++)
		sketch_set(sketch, (struct cell){ to, source.fillers[i] }, false);
	for (size_t i = 0; i < source.filler_count; i++) {
		size_t filler = source.fillers[i];
		sketch_set(sketch, (struct cell){ to, copies ? copies[filler] : filler }, true);
		if (copies && filler == sketch->token_forms[syntax->scope.twin])
			sketch_set(sketch,
			           (struct cell){ to, sketch->token_forms[syntax->scope.token] },
			           true);
	}
}

static size_t copy_form(struct sketch *sketch, size_t number)
{
	const struct form *form = &sketch->forms[number];
	size_t parts[PHRASE_MAX_TOKENS];
	for (size_t i = 0; i < form->hole_count; i++)
		parts[i] = sketch->holes[form->first_hole + i].usual;
	bool copied = form->hole_count > 0 &&
	              sketch_add_form(sketch, &form->home, parts, form->hole_count);
	return copied ? sketch->form_count - 1 : number;
}

void syntax_restore_scoped(struct syntax *syntax, struct sketch *sketch)
{
	if (!syntax->scope.is_known)
		return;
	size_t form_count = sketch->form_count, copies[SKETCH_MAX_FORMS];
	struct hole_set open = { 0 };
	for (size_t hole = 0; hole < sketch->hole_count; hole++)
		if (is_open(syntax, sketch, hole))
			hole_set_add(&open, hole);
	for (size_t form = 0; form < form_count; form++)
		copies[form] = copy_form(sketch, form);
	for (size_t number = 0; number < form_count; number++) {
		const struct form *form = &sketch->forms[number];
		for (size_t i = 0; copies[number] != number && i < form->hole_count; i++)
			fill_copy(syntax, sketch, form->first_hole + i,
			          sketch->forms[copies[number]].first_hole + i,
			          hole_set_has(&open, form->first_hole + i) ? copies : NULL);
	}
	if (hole_set_has(&open, SKETCH_ROOT))
		fill_copy(syntax, sketch, SKETCH_ROOT, SKETCH_ROOT, copies);
}
